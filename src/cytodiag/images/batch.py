"""A batch of images becomes a table with one row for each."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cytodiag.data.measured import COLOUR, COUNTS, FLAGS, IMAGE, MASKS, NUCLEAR, RECORD, Measuring
from cytodiag.errors import InputError
from cytodiag.images.fields import Bench, FieldOfView
from cytodiag.images.labels import read_labels
from cytodiag.images.masks import find_masks
from cytodiag.images.page import PAGE, outlines_page, preview_side
from cytodiag.images.reading import ImageHeader, Unreadable, read_header, read_image
from cytodiag.images.segmentation import segmenter
from cytodiag.options import ImageOptions, Resources
from cytodiag.phrases import counted, listing
from cytodiag.report.folder import check_folder, write_folder
from cytodiag.study.runner import Progress
from cytodiag.study.workers import workers

NUCLEUS_MICRONS = 5.5
USUAL_DIAMETER = 22.0  # pixels, at 40x
LARGE = 16_000_000  # pixels; from here on the cores share one image, which bounds the memory
LEAST_DIAMETER = 4


def measure_images(
    files: Sequence[Path],
    options: ImageOptions,
    resources: Resources,
    progress: Progress | None = None,
    like: Sequence[Measuring] = (),
) -> pd.DataFrame:
    """`like` is how a model's images were measured. It settles what `options` leave open."""
    notes: list[str] = []
    views = [FieldOfView(path) for path in files]
    _check_names(views, by_stem=bool(options.outlines or options.masks))
    headers = _headers(views)
    carried = pd.DataFrame()
    if options.labels is not None:
        carried = read_labels(options.labels, [view.name for view in views], notes)
    if options.outlines:
        check_folder(options.outlines, "measure", ("*.png", "*.tif", PAGE))
    scales = _scales(headers, options, like, notes)
    if not (options.preparation or options.masks or like):
        small = [files[at] for at in headers if headers[at].pixels < LARGE]
        options = replace(options, preparation=_preparation(small or [files[min(headers)]], notes))
    bench, tools = _bench(files, options, like)
    for at, (size, diameter) in scales.items():
        views[at].measuring = replace(tools, pixel_size=size, diameter=diameter)

    _run(bench, [(views[at], headers[at]) for at in headers], resources, progress)
    if not any(view.values for view in views):
        raise _nothing_read(views)
    table = _table(views, carried)
    if options.outlines:
        outlines = dict(view.label_file for view in views if view.label_file)
        page = outlines_page(table, [(view.confidence, view.preview) for view in views])
        write_folder(options.outlines, outlines | {PAGE: page.encode()}, "measure")
    table.attrs["assumptions"] = tuple(notes)
    return table


def _check_names(views: Sequence[FieldOfView], by_stem: bool) -> None:
    names = Counter(Path(view.name).stem.lower() if by_stem else view.name for view in views)
    if twice := [name for name, count in names.items() if count > 1]:
        raise InputError(f"Several images are called {listing(twice)}. Give each its own name.")


def _headers(views: Sequence[FieldOfView]) -> dict[int, ImageHeader]:
    """By each readable image's place in the batch."""
    headers, refusals = {}, []
    for at, view in enumerate(views):
        try:
            headers[at] = read_header(view.path)
        except Unreadable as error:
            view.flags.append(str(error))
        except InputError as error:
            refusals.append((view.path.name, error))
    if refusals:
        (_, first), *rest = refusals
        others = f" Also refused: {listing(name for name, _ in rest)}." * bool(rest)
        raise InputError(f"{first}{others}")
    if not headers:
        raise _nothing_read(views)
    return headers


def _nothing_read(views: Sequence[FieldOfView]) -> InputError:
    causes = listing((f"{view.path.name} ({view.flags[0]})" for view in views), 5)
    return InputError(f"No image could be measured: {causes}.")


def _scales(
    headers: dict[int, ImageHeader],
    options: ImageOptions,
    like: Sequence[Measuring],
    notes: list[str],
) -> dict[int, tuple[float | None, float | None]]:
    """Each image's pixel size and nucleus diameter. A table has microns throughout, or pixels."""
    sizes = {at: options.pixel_size or header.pixel_size for at, header in headers.items()}
    lacking, stated = [*sizes.values()].count(None), {h.pixel_size for h in headers.values()}
    if like and not like[0].pixel_size:
        sizes = dict.fromkeys(sizes, options.pixel_size)
    elif like and lacking and all(map(like[0].same_scale, like)):
        sizes = {at: size or like[0].pixel_size for at, size in sizes.items()}
        notes.append(
            f"Where a file does not say, a pixel is {like[0].pixel_size:g} microns wide, as in "
            "the model's images (--pixel-size)."
        )
    elif lacking and (like or lacking < len(sizes)):
        raise InputError(
            f"The pixel size is unknown for {lacking:,} of {counted(len(sizes), 'image')}, and "
            "microns cannot be mixed with pixels. Give it with --pixel-size."
        )
    elif lacking:
        usual = f", and a nucleus is taken to be {USUAL_DIAMETER:g} wide, as at 40x"
        usual *= not (options.diameter or options.masks)
        notes.append(f"Sizes are in pixels{usual} (--pixel-size{', --diameter' * bool(usual)}).")
    elif said := listing(sorted({f"{size:.3g}" for size in stated if size}), 4):
        overruled = f" --pixel-size {options.pixel_size} is used." * bool(options.pixel_size)
        notes.append(f"The files say that a pixel is {said} microns wide.{overruled}")

    def diameter(size: float | None) -> float | None:
        if options.masks:
            return None
        known = like[0].diameter if like else None
        if not size:
            return _rounded(options.diameter or known or USUAL_DIAMETER)
        microns = known * like[0].pixel_size if known and like[0].pixel_size else NUCLEUS_MICRONS
        if (width := options.diameter or microns / size) < LEAST_DIAMETER:
            raise InputError(
                f"At {size:g} microns a pixel, a nucleus is too small to outline. Check "
                "--pixel-size, which is about 0.25 at 40x, or use a higher magnification."
            )
        return _rounded(width)

    return {
        at: (size and _rounded(size), diameter(size and _rounded(size)))
        for at, size in sizes.items()
    }


def _rounded(value: float) -> float:
    """So that the record in the table repeats the measurement exactly."""
    return float(f"{value:.4g}")


def _preparation(files: Sequence[Path], notes: list[str]) -> str:
    """Papanicolaou's stain turns many cells blue-green, a colour that H&E never gives."""
    shares = []
    for path in files[:: 1 + len(files) // 12]:
        with suppress(Unreadable):
            pixels = read_image(path)[::6, ::6].astype(np.int16)
            red, green, blue = pixels[pixels.min(2) < 190].T
            if len(red) > pixels.size / 300:
                shares.append(np.mean((green > red + 15) & (green > blue - 20)))
    if shares and np.mean(shares) > 0.05:
        notes.append("The images are taken for smears, by their blue-green stain (--preparation).")
        return "smear"
    notes.append("The images are taken for tissue sections. For smears: --preparation smear")
    return "tissue"


def _bench(
    files: Sequence[Path], options: ImageOptions, like: Sequence[Measuring]
) -> tuple[Bench, Measuring]:
    network, masks, embedder = None, {}, None
    preparation = options.preparation or (like[0].segmenter.partition("-")[0] if like else MASKS)
    if options.masks:
        options.refuse("outlines from --masks", "preparation", "diameter")
        masks = find_masks(Path(options.masks), files)
    elif preparation == MASKS:
        raise InputError("The model was trained on your own outlines. Give these with --masks.")
    else:
        network = segmenter(preparation)
    if name := options.embed or (like and (like[0].embed or "").rpartition("@")[0]):
        from cytodiag.images.embedding import Embedder

        embedder = Embedder(name)
    side = preview_side(len(files)) if options.outlines else 0
    tools = Measuring(network.name if network else MASKS, embed=embedder.name if embedder else None)
    return Bench(network, masks, embedder, side), tools


def _run(
    bench: Bench,
    work: Sequence[tuple[FieldOfView, ImageHeader]],
    resources: Resources,
    progress: Progress | None,
) -> None:
    report = progress or (lambda done, total: None)
    small = [(view,) for view, header in work if header.pixels < LARGE]
    large = [view for view, header in work if header.pixels >= LARGE]
    with workers(bench, resources) as pool:

        def spread(function: Callable[[Any], Any], tiles: Iterable[Any]) -> Iterable[Any]:
            return pool.map(lambda _, tile: function(tile), zip(tiles))

        report(0, len(work))
        for done, _ in enumerate(pool.map(Bench.measure, small), 1):
            report(done, len(work))
        for done, view in enumerate(large, len(small) + 1):
            bench.measure(view, spread)
            report(done, len(work))


def _table(views: Sequence[FieldOfView], carried: pd.DataFrame) -> pd.DataFrame:
    values = pd.DataFrame([view.values for view in views])
    embedding = [name for name in values if name not in (*COUNTS, *NUCLEAR, *COLOUR)]
    # Six digits come through a spreadsheet unchanged.
    numbers = values[[*NUCLEAR, *COLOUR, *embedding]].map(lambda value: float(f"{value:.6g}"))
    names = [view.name for view in views]
    checks = {
        FLAGS: ["; ".join(view.flags) for view in views],
        RECORD: [str(view.measuring or "") for view in views],
    }
    parts = pd.DataFrame({IMAGE: names}), carried, values[[*COUNTS]].astype("Int64"), numbers
    return pd.concat([*parts, pd.DataFrame(checks)], axis=1)
