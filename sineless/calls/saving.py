"""A result as one file: a NumPy .npz archive of plain arrays and JSON, with no pickle in it."""

import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

import numpy as np
from pydantic_core import from_json

from sineless.data import archive
from sineless.data.blobs import Arrays
from sineless.errors import InvalidError
from sineless.registry import KINDS
from sineless.task import Finished, JobStamp

FORMAT_VERSION = 1
_SOURCE = "source/"


def save(finished: Finished[Any], path: Path) -> None:
    arrays = _to_arrays(finished)
    if finished.source:
        arrays |= _under(_SOURCE, _to_arrays(finished.source))
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the path's place only once it is whole. A stream is just written to."""
    draft = None
    try:
        # /dev/stdout may lead to a file that holds other output.
        if str(path.parent) in ("/dev", "/dev/fd") or (path.exists() and not path.is_file()):
            with path.open("ab") as file:
                yield file
            return
        target = path.resolve()
        draft = target.with_name(f".{uuid.uuid4().hex}.part")
        with draft.open("wb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    except OSError as error:
        raise InvalidError("path", f"{str(path)!r} cannot be written: {error.strerror}.") from None
    finally:
        if draft and draft.exists():
            draft.unlink()


def load(path: Path) -> Finished[Any]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as opened:
            arrays = dict(opened)
        source = _within(_SOURCE, arrays)
        return _from_arrays(arrays, _from_arrays(source, None) if source else None)
    except InvalidError:
        raise
    except OSError as error:
        raise InvalidError("path", f"{str(path)!r} cannot be read: {error.strerror}.") from None
    except (*archive.DAMAGE, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        message = f"{str(path)!r} is not a saved result, or is damaged. Save it again."
        raise InvalidError("path", message) from error


def _to_arrays(finished: Finished[Any]) -> Arrays:
    about = {
        "version": FORMAT_VERSION,
        "kind": finished.kind.name,
        "request": finished.request,
        "result": finished.result.to_dict(),
        "job": finished.job and finished.job._asdict(),
        "frame_library": finished.dataset.frame_library,
    }
    data = archive.to_arrays(finished.dataset) if finished.kind.data else {}
    return (
        {"about": archive.as_bytes(about)}
        | _under("data/", data)
        | _under("members/", finished.members)
    )


def _from_arrays(arrays: Arrays, source: Finished[Any] | None) -> Finished[Any]:
    about = from_json(arrays["about"].tobytes())
    if about["version"] > FORMAT_VERSION or about["kind"] not in KINDS:
        raise InvalidError("path", "was saved by a later release. Upgrade Sineless to open it.")
    kind, job = KINDS[about["kind"]], about["job"]
    dataset = (
        source.dataset
        if source and not kind.data
        else archive.from_arrays(_within("data/", arrays))
    )
    if (library := about["frame_library"]) in ("pandas", "pyarrow") and find_spec(library):
        dataset = replace(dataset, frame_library=library)
    return Finished(
        kind,
        about["request"],
        kind.result.model_validate(about["result"]),
        dataset,
        _within("members/", arrays),
        source,
        job and JobStamp.of(job),
    )


def _under(folder: str, arrays: Arrays) -> Arrays:
    return {folder + name: array for name, array in arrays.items()}


def _within(folder: str, arrays: Arrays) -> Arrays:
    return {
        name.removeprefix(folder): one for name, one in arrays.items() if name.startswith(folder)
    }
