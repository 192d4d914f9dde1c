"""Reading the JSON file that heads a stored folder."""

from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from testbed.errors import InputError

S = TypeVar("S", bound=Struct)
BAD_JSON = (msgspec.DecodeError, RecursionError)


class _Versioned(Struct):
    version: int


def read_versioned(path: Path, kind: type[S], version: int, what: str) -> S:
    """`what` is the kind of folder, as in "not a run folder"."""
    try:
        content = path.read_bytes()
        found = msgspec.json.decode(content, type=_Versioned).version
        if found != version:
            raise InputError(f"{path.parent}: results of format {found} need a newer testbed; this one reads {version}")
        return msgspec.json.decode(content, type=kind)
    except OSError as error:
        raise InputError(f"{path.parent}: not {what} ({path.name}: {error.strerror})") from None
    except BAD_JSON as error:
        raise InputError(f"{path}: {error}") from None
