"""A file's bytes to a dataset. The content says what format it is."""

from dataclasses import replace

from sineless.data.dataset import Dataset
from sineless.data.reading import layouts, npy, parquet, text, ts, workbook
from sineless.data.reading.compression import ZIP, decompress
from sineless.data.reading.schemas import Choices, Reading
from sineless.data.reading.upload import Upload
from sineless.errors import InvalidError, MediaTypeError
from sineless.limits import Limits

_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"\x80\x03": "a pickle, which could run code",
    b"\x80\x04": "a pickle, which could run code",
    b"\x80\x05": "a pickle, which could run code",
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x89HDF": "HDF5 or NetCDF",
    b"MATLAB ": "a MATLAB file",
    b"\xfd7zXZ": "compressed with xz",
    b"BZh9": "compressed with bzip2",
}
_TEXT_OPTIONS = {"encoding", "delimiter", "decimal", "header_row"}
_UNUSED_OPTIONS = {
    "text": {"sheet"},
    "xlsx": {"encoding", "delimiter"},
    "parquet": _TEXT_OPTIONS - {"decimal"} | {"sheet"},
    "frame": _TEXT_OPTIONS - {"decimal"} | {"sheet"},
    "npy": set(Choices.model_fields) - {"layout", "missing", "channels"},
    "ts": set(Choices.model_fields) - {"encoding", "missing"},
}


def read_file(content: bytes, asked: Choices, limits: Limits) -> Dataset:
    upload = Upload(asked, limits, Reading(**asked.model_dump()))
    return finish(_read(decompress(content, upload), upload), upload)


def finish(dataset: Dataset, upload: Upload) -> Dataset:
    """The dataset with its account, once no choice has gone unheeded."""
    asked = upload.asked
    unused = _UNUSED_OPTIONS[upload.reading.format] & asked.model_dump(exclude_defaults=True).keys()
    for option in sorted(unused):
        raise InvalidError(
            option, f"does not apply to {upload.reading.format} files. Leave it out."
        )
    return replace(dataset, reading=upload.reading.model_dump())


def _read(content: bytes, upload: Upload) -> Dataset:
    for start, what in _FOREIGN.items():
        if content.startswith(start):
            raise MediaTypeError(f"The file is {what}. Send CSV, .xlsx, .npy, .ts or Parquet.")
    if content.startswith(b"\x93NUMPY"):
        upload.reading.format = "npy"
        return npy.read(content, upload)
    if content.startswith(b"PAR1"):
        upload.reading.format = "parquet"
        return layouts.read(parquet.read(content, upload), upload)
    if content.startswith(ZIP):
        upload.reading.format = "xlsx"
        return layouts.read(workbook.read(content, upload), upload)
    text.check_lines(content, upload)
    content = text.as_utf8(content, upload)
    if ts.is_ts(content):
        upload.reading.format = "ts"
        return ts.read(content, upload)
    return layouts.read(text.read(content, upload), upload)
