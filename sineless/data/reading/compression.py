"""gzip and zip, never expanded past the limit on a request's body."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from sineless.data.reading.upload import Upload, listed
from sineless.errors import InvalidError, TooLargeError

ZIP = b"PK\x03\x04"
_PIECE = 1 << 20


def decompress(content: bytes, upload: Upload) -> bytes:
    """The file inside, if there is one. A workbook stays the zip that it is."""
    with refusing_damage():
        if content.startswith(b"\x1f\x8b"):
            upload.reading.compression = "gzip"
            content = _gunzip(content, upload)
        if not content.startswith(ZIP):
            return content
        archive = zipfile.ZipFile(io.BytesIO(content))
        check_expanded(sum(entry.file_size for entry in archive.filelist), upload)
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if "[Content_Types].xml" in names:
            return content
        if len(names) != 1:
            raise InvalidError("file", f"is a zip of {listed(names)}. Send one table alone.")
        upload.reading.compression = "zip"
        with archive.open(names[0]) as entry:
            inner = entry.read(archive.getinfo(names[0]).file_size)
        if inner.startswith(ZIP):
            entries = zipfile.ZipFile(io.BytesIO(inner)).filelist
            check_expanded(sum(entry.file_size for entry in entries), upload)
        return inner


def _gunzip(content: bytes, upload: Upload) -> bytes:
    # The trailer gives the size, so an honest file that is too large is refused at once.
    declared = int.from_bytes(content[-4:], "little")
    if 100 * len(content) < declared < 1100 * len(content):  # else it may be a cut-off file's tail
        check_expanded(declared, upload)
    stream, size = gzip.GzipFile(fileobj=io.BytesIO(content)), 0
    kept = io.BytesIO()
    while piece := stream.read(_PIECE):
        check_expanded(size := size + len(piece), upload)
        if size <= 30 * len(content):  # past that, make sure that it fits before holding it
            kept.write(piece)
    return kept.getvalue() if kept.tell() == size else gzip.decompress(content)


def check_expanded(size: int, upload: Upload) -> None:
    if size > (limit := upload.limits.max_body_bytes):
        raise TooLargeError(
            f"Decompressed, the file is over the limit of {limit:,} bytes. Send less, or have the "
            "operator raise SINELESS_MAX_BODY_BYTES."
        )


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise InvalidError("file", f"is damaged or cut off ({error}). Save it again.") from None
