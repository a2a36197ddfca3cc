import io
import tempfile
from dataclasses import replace
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from cytodiag.model.file import model_bytes
from cytodiag.tables import limits
from cytodiag.web import guard, image_routes, image_sets
from cytodiag.web.image_sets import ImageSet
from cytodiag.web.uploads import Upload


def zipped(files):
    with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def send(client, content):
    return client.post("/api/images", files={"file": ("set.zip", content)})


def test_an_archive_is_unpacked_into_one_folder_without_its_clutter(tmp_path):
    files = {
        "/up.png": "a",
        "../out.png": "",
        "x/y/Case #1.png": "b",
        "__MACOSX/x/._a.png": "c",
        "x/.DS_Store": "",
    }
    ImageSet.of([Upload("set.zip", zipped(files)), Upload("c.png", b"d")]).write(tmp_path / "in")
    written = {str(p.relative_to(tmp_path)): p.read_text() for p in tmp_path.rglob("*.*")}
    assert written == {"in/up.png": "a", "in/Case #1.png": "b", "in/c.png": "d"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a/1.png": "", "b/1.PNG": ""}), "Several files are called 1.PNG"),
        (zipped({f"{n}.png": "" for n in range(4)}), "The limit is 3 files"),
        (zipped({"1.png": "0" * 600, "2.png": "0" * 600}), "1,000 bytes when unpacked"),
        (zipped({"1.png": "0"})[:-30], "Cannot unpack set.zip"),
    ],
    ids=["twice", "many", "large", "cut"],
)
def test_an_archive_is_refused_before_it_is_unpacked(client, monkeypatch, content, cause):
    monkeypatch.setattr(image_sets, "MOST_FILES", 3)
    monkeypatch.setitem(limits.MOST, "bytes when unpacked", 1000)
    assert cause in send(client, content).json()["detail"]


def test_images_have_the_limit_of_any_upload(client, monkeypatch):
    monkeypatch.setattr(guard, "MOST_UPLOAD_BYTES", 1000)
    assert send(client, b"0" * 1001).status_code == 413


@pytest.mark.parametrize("option", ["labels", "masks", "outlines", "embed"])
def test_no_client_names_a_path_or_a_download(client, option):
    path = f"/api/images/{send(client, zipped({'1.png': ''})).json()['id']}/measure"
    assert client.post(path, json={option: "private"}).json()["field"] == option


def test_a_model_file_cannot_make_the_server_load_an_embedding(client, model, monkeypatch):
    monkeypatch.setattr(image_routes, "start_job", lambda *_: pytest.fail("it started"))
    schema = replace(model.model.schema, measured=("segmenter=masks embed=no-such-folder@ab",))
    saved = model_bytes(replace(model.model, schema=schema))
    chosen = {"model": client.post("/api/models", files={"file": saved}).json()["id"]}
    path = f"/api/images/{send(client, zipped({'1.png': ''})).json()['id']}/measure"
    assert "does not load" in client.post(path, params=chosen, json={}).json()["detail"]


def test_a_failed_job_names_no_folder_and_leaves_no_file(client, wait_for, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    images = send(client, zipped({"notes.pdf": "%PDF"})).json()["id"]
    error = wait_for(client.post(f"/api/images/{images}/measure", json={}).json())["error"]
    assert (error.startswith("Images holds no .jpg"), list(tmp_path.iterdir())) == (True, [])
