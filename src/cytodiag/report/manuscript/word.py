"""Headings, paragraphs, tables and pictures as a Word document. All text goes in as text."""

import io
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from cytodiag.report.text import plain

WIDTH = 16.0  # centimetres of text on an A4 page
FONT = "Times New Roman"
_UNDATED = datetime(2000, 1, 1)  # so that the same study gives the same bytes
# Each style's size, and the space before and after it, in points.
_STYLES = {
    "Normal": (11, 0, 8),
    "Title": (16, 0, 12),
    "Heading 1": (14, 18, 6),
    "Heading 2": (12, 12, 4),
    "Caption": (10, 8, 6),
    "Table Text": (9, 1.5, 1.5),
    "Table Number": (9, 1.5, 1.5),
    "Note": (9, 4, 12),
    "Bibliography": (10, 0, 3),
    "Rule": (8.5, 0, 0),
}


@dataclass(frozen=True)
class Passage:
    text: str
    style: str = "Normal"


@dataclass(frozen=True)
class Tabulation:
    label: str  # such as "Table 1"
    caption: str
    rows: Sequence[Sequence[str]]  # the headings first; a line break in a cell is kept
    note: str = ""
    words: int = 1  # how many columns, from the left, hold words and not numbers


@dataclass(frozen=True)
class Illustration:
    label: str
    caption: str
    pictures: Sequence[bytes]  # PNG; two stand side by side


Block = Passage | Tabulation | Illustration


def docx_bytes(blocks: Iterable[Block]) -> bytes:
    document = _blank()
    for block in blocks:
        match block:
            case Passage(text, style):
                document.add_paragraph(plain(text), style)
            case Tabulation():
                _caption(document, block).paragraph_format.keep_with_next = True
                _table(document, block)
                document.add_paragraph(plain(block.note), "Note")
            case Illustration():
                _pictures(document, block)
                _caption(document, block).paragraph_format.space_after = Pt(14)
    dated, undated = io.BytesIO(), io.BytesIO()
    document.save(dated)
    with zipfile.ZipFile(dated) as parts, zipfile.ZipFile(undated, "w") as archive:
        for name in parts.namelist():
            packing = zipfile.ZIP_STORED if name.endswith(".png") else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), parts.read(name), packing)
    return undated.getvalue()


def _blank() -> Any:
    document: Any = docx.Document()
    about, page = document.core_properties, document.sections[0]
    about.author = about.comments = ""
    about.created = about.modified = _UNDATED
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2.5)
    styles = document.styles
    for name, (size, before, after) in _STYLES.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        for themed in style.element.xpath(".//w:rFonts | .//w:pBdr"):
            themed.getparent().remove(themed)
        style.font.name = "Courier New" if name == "Rule" else FONT
        style.font.size, style.font.color.rgb = Pt(size), RGBColor(0, 0, 0)
        style.font.bold = name.startswith(("Title", "Heading"))
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.25 if name == "Normal" else 1
    styles["Table Number"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    for name in "Note", "Caption":
        styles[name].paragraph_format.keep_together = True
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(_element("fldSimple", instr="PAGE"))
    return document


def _caption(document: Any, block: Tabulation | Illustration) -> Any:
    paragraph = document.add_paragraph(style="Caption")
    paragraph.add_run(f"{block.label}. ").bold = True
    paragraph.add_run(plain(block.caption))
    return paragraph


def _pictures(document: Any, block: Illustration) -> None:
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.keep_with_next, paragraph.paragraph_format.line_spacing = True, 1
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    for png in block.pictures:
        shape = paragraph.add_run().add_picture(io.BytesIO(png))
        scale = min(1, Cm(WIDTH / len(block.pictures) - 0.1) / shape.width, Cm(21) / shape.height)
        shape.width, shape.height = int(scale * shape.width), int(scale * shape.height)
        shape._inline.attrib.update({"distL": "0", "distR": "0"})  # or LibreOffice adds a margin
        shape._inline.docPr.set("descr", plain(block.caption))


def _table(document: Any, block: Tabulation) -> None:
    """With a journal's three rules. A short table stays on one page."""
    table = document.add_table(0, len(block.rows[0]))
    table.autofit = False
    margins = _element("tblCellMar")
    margins.extend(_element(side, w="40", type="dxa") for side in ("left", "right"))
    table._tbl.tblPr.find(qn("w:tblLayout")).addnext(margins)
    for column, width in zip(table.columns, _widths(block), strict=True):
        column.width = Cm(width)
    # Looking a style up by its name, for each cell, would take most of the time.
    words, numbers = (document.styles[name].style_id for name in ("Table Text", "Table Number"))
    for at, texts in enumerate(block.rows):
        row, last = table.add_row(), at == len(block.rows) - 1
        marks = ["cantSplit", "tblHeader"] if at == 0 else ["cantSplit"]
        row._tr.get_or_add_trPr().extend(map(_element, marks))
        for place, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = words if place < block.words else numbers
            run = paragraph.add_run("\n".join(map(plain, text.split("\n"))))
            if at == 0:
                run.bold = True
            if place == 0 and (at < 2 or last or len(block.rows) <= 25):
                paragraph.paragraph_format.keep_with_next = True
            if at == 0 or last:
                rules = _element("tcBorders")
                sides = ["top", "bottom"] if at == 0 else ["bottom"]
                rules.extend(_element(side, val="single", sz="6") for side in sides)
                cell._tc.get_or_add_tcPr().append(rules)


def _widths(block: Tabulation) -> list[float]:
    """In proportion to each column's longest line. Words may wrap, and numbers should not."""
    needs = []
    for place, (heading, *cells) in enumerate(zip(*block.rows, strict=True)):
        longest = max(len(line) for cell in ["", *cells] for line in cell.split("\n"))
        bold = 1.3 * max(map(len, heading.split()), default=0)
        needs.append(0.25 + 0.148 * min(max(longest, bold), 60 if place < block.words else 21))
    fixed = sum(needs[block.words :])
    if sum(needs) > WIDTH > fixed + 2.5:
        share = (WIDTH - fixed) / sum(needs[: block.words])
        needs[: block.words] = [share * need for need in needs[: block.words]]
    return [WIDTH * need / sum(needs) for need in needs]


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})
