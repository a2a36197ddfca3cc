"""`cytodiag.measure`: from microscope images to a table."""

import os
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from cytodiag.api.calling import Progress, takes
from cytodiag.data.builtin import NAMES
from cytodiag.data.dataset import Schema
from cytodiag.data.image_tables import NO_TRANSFER
from cytodiag.data.measured import Measuring
from cytodiag.errors import InputError
from cytodiag.options import FileOptions, ImageOptions, Resources
from cytodiag.phrases import listing
from cytodiag.tables.frames import from_python

IMAGES_EXTRA = ("cv2", "imagecodecs", "onnxruntime", "skimage", "tifffile")

Place = str | os.PathLike[str]


@takes("measure")
def measure(
    images: Place | Iterable[Place], *, progress: Progress | None = None, **options: Any
) -> pd.DataFrame:
    """Find and measure the nuclei in microscope images.

    Parameters
    ----------
    images : path or list of paths
        A folder of JPEG, PNG or TIFF images, or the files themselves.
    {progress}
    {options}

    Returns
    -------
    DataFrame
        One row for each image, which `compare`, `train`, `predict` and `validate` take. Its
        `attrs["assumptions"]` say what was assumed.

    Notes
    -----
    `labels` may be a DataFrame. The page in the folder `outlines` is called outlines.html.
    """
    return measure_like(images, options, progress)


def as_table(
    data: Any,
    schema: Schema,
    options: dict[str, Any],
    progress: Progress | None,
    needs_labels: bool = False,
) -> Any:
    """A folder of images is measured as a model's own were. Other data stay as they are."""
    is_path = isinstance(data, str | os.PathLike) and data not in NAMES
    if not (is_path and (folder := Path(os.path.expanduser(data))).is_dir()):  # noqa: PTH111
        if given := [
            o.flag for n, o in ImageOptions.declared().items() if options.get(n) is not None
        ]:
            raise InputError(f"{listing(given)} applies only to a folder of images.")
        return data
    if not schema.measured:
        raise InputError(f"{data} is a folder, which only a model of images takes. {NO_TRANSFER}")
    if needs_labels and options.get("labels") is None:
        raise InputError("Give the images' diagnoses with --labels.")
    FileOptions.of(**options).refuse("a folder of images", *FileOptions.declared())
    frame = measure_like(folder, options, progress, schema)
    return from_python(frame, folder.resolve().name).noting(*frame.attrs["assumptions"])


def measure_like(
    images: Place | Iterable[Place],
    options: dict[str, Any],
    progress: Progress | None,
    schema: Schema | None = None,
) -> pd.DataFrame:
    """With a model's `schema`, as its own images were measured."""
    if schema and not schema.measured:
        raise InputError(NO_TRANSFER)
    if not all(map(find_spec, IMAGES_EXTRA)):
        raise InputError(
            'Images need the images extra. In cytodiag\'s folder, run: pip install ".[images]"'
        )
    from cytodiag.images.batch import measure_images
    from cytodiag.images.reading import image_files

    settled, resources = ImageOptions.of(**options), Resources.of(**options)
    places = [images] if isinstance(images, str | os.PathLike) else list(images)
    if not places or not all(isinstance(place, str | os.PathLike) for place in places):
        raise InputError("Give a folder of images, or a list of their files.")
    files = image_files(Path(os.path.expanduser(place)) for place in places)  # noqa: PTH111
    like = [*map(Measuring.parse, schema.measured)] if schema else []
    return measure_images(files, settled, resources, progress, like)
