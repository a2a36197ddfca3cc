"""`cytodiag.measure`: from microscope images to a table."""

import os
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from cytodiag.api.calling import takes
from cytodiag.data.measured import Measuring
from cytodiag.errors import InputError
from cytodiag.options import ImageOptions, Resources
from cytodiag.study.runner import Progress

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
    return _measured(images, options, progress)


def _measured(
    images: Place | Iterable[Place],
    options: dict[str, Any],
    progress: Progress | None,
    like: Sequence[Measuring] = (),
) -> pd.DataFrame:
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
    return measure_images(files, settled, resources, progress, like)
