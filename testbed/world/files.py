"""What the readers of traces share."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from testbed.errors import InputError

T = TypeVar("T")


def read_once(parse: Callable[[Path, int], T], path: Path, terminals: int, most_bytes: int) -> T:
    """Parse each version of a file once, since every episode and every cell of a sweep makes a new engine."""
    try:
        status = path.stat()
        if status.st_size > most_bytes:
            raise InputError(f"larger than the limit of {most_bytes // 10**6} MB")
        parsed: T = _cached(parse, path.absolute(), terminals, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return parsed


@lru_cache(maxsize=8)
def _cached(parse: Callable[[Path, int], T], path: Path, terminals: int, *version: int) -> T:
    return parse(path, terminals)
