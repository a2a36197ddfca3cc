"""Formats that are not read. Each is refused by its name, with the way on."""

import re

from cytodiag.errors import InputError

_SAVE = "Save the table as CSV"
_PAIR = rb"[ \t]+[1-9]\d*:[-+.\deE]+"
_FORMATS = {
    rb"7z\xbc\xaf": "a 7-Zip archive. Unpack it first",
    rb"Rar!\x1a": "a RAR archive. Unpack it first",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard. Unpack it first",
    rb"(?s).{257}ustar(\x00|  \x00)": "a tar archive. Unpack it first",
    rb"%PDF": "a PDF document. Export the table as CSV",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*": "a picture. Export the table as CSV",
    rb"(?s).{128}DICM\x02\x00": "a DICOM image. Export the measurements as CSV",
    rb"\{\\rtf": f"an RTF document. {_SAVE}",
    rb"MATLAB \d\.\d MAT-file": "a MATLAB MAT file. Save the table with writetable",
    rb"\x89HDF": f"an HDF5 file. {_SAVE}",
    rb"CDF[\x01\x02\x05]": f"a NetCDF file. {_SAVE}",
    rb"SQLite format 3\x00": f"an SQLite database. {_SAVE}",
    rb"(?s).{4}Standard (Jet|ACE) DB": f"an Access database. {_SAVE}",
    rb"\x80[\x02-\x05]": f"a Python pickle, which could run code when opened. {_SAVE}",
    rb"\x93NUMPY": f"a NumPy npy file. {_SAVE}",
    rb"Obj\x01": f"an Avro file. {_SAVE}",
    rb"ORC[\x00-\x08\x0b\x0e-\x1f]": f"an ORC file. {_SAVE}",
    rb"\*\*COMPRESSED\*\*": "a SAS CPORT file. Save the table as sas7bdat or xpt",
    rb"(?s).{40}ASCII SPSS PORT FILE": "an SPSS portable file. Save the table as sav",
    rb"%%MatrixMarket": f"a Matrix Market file. {_SAVE}",
    rb"##fileformat=VCF": "a VCF file of variants. Export the genotypes as a table",
    rb"(#.*\n)*+[-+]?[\d.]+( qid:\d+)?(%s){2,}+\s*?[\r\n#]" % _PAIR: (
        "in LIBSVM's format of index:value pairs. Save it as CSV, with a column for each feature"
    ),
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "HTML or XML. Save it as CSV or xlsx",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"': "JSON. Save it as CSV",
}
# These share their containers with workbooks, and differ by the names of their parts.
_DOCUMENTS = {
    b"word/document.xml": "a Word document",
    "WordDocument".encode("utf-16-le"): "a Word document",
    b"ppt/presentation.xml": "a PowerPoint presentation",
    b"opendocument.text": "an OpenDocument text",
    b"Index/Document.iwa": "an Apple Numbers or Pages document",
}


def refuse_foreign(name: str, raw: bytes) -> None:
    for start, advice in _FORMATS.items():
        if re.match(start, raw):
            raise InputError(f"{name} is {advice}.")


def no_workbook(name: str, raw: bytes) -> InputError:
    """The error for a file that begins like a workbook and cannot be read as one."""
    for part, kind in _DOCUMENTS.items():
        if part in raw:
            return InputError(f"{name} is {kind}. {_SAVE} or xlsx.")
    return InputError(f"Cannot read {name} as a workbook: it is damaged, or has a password.")
