"""From microscope images to a table."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, UploadFile

from cytodiag.data.measured import Measuring
from cytodiag.errors import InputError
from cytodiag.web import work
from cytodiag.web.bodies import MeasureSettings
from cytodiag.web.image_sets import ImageSet
from cytodiag.web.job_routes import JobStatus, start_job
from cytodiag.web.storage import CurrentStorage
from cytodiag.web.uploads import Upload

router = APIRouter(prefix="/api", tags=["Images"])


@router.post("/images", status_code=201)
def upload_images(storage: CurrentStorage, file: list[UploadFile]) -> dict[str, str]:
    """Hold images, or outlines of them, and give the set's id. A zip archive is unpacked."""
    images = ImageSet.of([Upload.of(one) for one in file])
    return {"id": storage.images.put(images), "name": images.name}


@router.post("/images/{images}/measure", status_code=202)
def measure(
    storage: CurrentStorage,
    images: str,
    settings: MeasureSettings,
    labels: Annotated[str | None, Query(description="The id of a table of diagnoses.")] = None,
    masks: Annotated[str | None, Query(description="The id of a set of outlines.")] = None,
    model: Annotated[str | None, Query(description="Measure as for the model of this id.")] = None,
) -> JobStatus:
    """Start a job that outlines and measures the nuclei, and gives a `table`."""
    like = storage.model(model).trained.model.schema if model else None
    # An embedding is named by a path or a download, and a client can send any model file.
    if like and any(Measuring.parse(way).embed for way in like.measured):
        raise InputError(
            "This model needs an image embedding, which the server does not load. Measure the "
            "images on the command line, and upload that table."
        )
    task = partial(
        work.measure,
        storage.images.get(images),
        storage.uploads.get(labels) if labels else None,
        storage.images.get(masks) if masks else None,
        like,
        settings.given(),
    )
    return start_job(storage, "measure", task)
