"""Reading and writing the files of a run, so that a fault never leaves half of one."""

import contextlib
import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from cheaptalk.engine import Array, CheaptalkError, Fields

CHECKSUM = "crc32"


class RunError(CheaptalkError):
    """A run's folder cannot be read or written."""


def write(path: Path, content: bytes) -> None:
    """Replace a file whole, or leave it as it was."""
    partial = path.with_name(path.name + ".partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise RunError(f"cannot write {path}: {error.strerror}") from None


@contextlib.contextmanager
def reading(path: Path) -> Iterator[bytes]:
    """Give a file's content, and turn any failure to make sense of it into a RunError."""
    try:
        yield path.read_bytes()
    except OSError as error:
        raise RunError(f"cannot read {path}: {error.strerror}") from None
    except (SafetensorError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise RunError(f"{path} is damaged: {error}") from None


def json_bytes(value: Any) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode()


def array_bytes(arrays: Fields) -> bytes:
    """Return a safetensors file, with one more array that holds a checksum of the rest."""
    packed = {name: np.asarray(values, order="C") for name, values in arrays.items()}
    return safetensors.numpy.save({**packed, CHECKSUM: _checksum(packed)})


def arrays_from(content: bytes) -> dict[str, Array]:
    arrays = safetensors.numpy.load(content)
    if arrays.pop(CHECKSUM) != _checksum(arrays):
        raise ValueError("its checksum does not match")
    return arrays


def read_arrays(path: Path) -> dict[str, Array]:
    with reading(path) as content:
        return arrays_from(content)


def _checksum(arrays: Fields) -> Array:
    total = 0
    for name in sorted(arrays):
        total = zlib.crc32(arrays[name].reshape(-1).data, zlib.crc32(name.encode(), total))
    return np.array([total])
