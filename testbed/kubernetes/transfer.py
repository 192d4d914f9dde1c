"""Keeping a folder in step with one in the depot. As a program, it copies one out: ADDRESS TOKEN_FILE NAME TARGET."""

import json
import os
import re
import sys
from collections.abc import Callable
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Protocol
from urllib.parse import quote

from testbed.errors import RunError

CHUNK_BYTES = 4 * 2**20
TIMEOUT_S = 15.0
_DRAFT = re.compile(r"\..+\.\d+")
"""A file about to be renamed, as `results.folder.replace_file` names them too."""
Listing = dict[str, tuple[int, int]]
"""Each file's size and time of change in whole microseconds, by its relative name."""


class DepotLost(RunError):
    """The depot did not answer, or does not know the token yet."""


class Tree(Protocol):
    def listing(self) -> Listing: ...

    def read(self, name: str, offset: int) -> bytes:
        """Up to a chunk. A file that is not there is empty."""

    def write(self, name: str, offset: int, data: bytes, stamp: int) -> None:
        """The file ends after `data`. At offset 0, readers see the old file or the new one."""


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, name: str) -> Path:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise RunError(f"{name!r} lies outside {self.root}")
        return self.root / name

    def listing(self) -> Listing:
        found = {}
        for path in self.root.rglob("*"):
            if not _DRAFT.fullmatch(path.name) and path.is_file():
                status = path.stat()
                found[path.relative_to(self.root).as_posix()] = (status.st_size, status.st_mtime_ns // 1000)
        return found

    def read(self, name: str, offset: int) -> bytes:
        if not self.path(name).is_file():
            return b""
        with self.path(name).open("rb") as file:
            file.seek(offset)
            return file.read(CHUNK_BYTES)

    def write(self, name: str, offset: int, data: bytes, stamp: int) -> None:
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        target = path if offset else path.with_name(f".{path.name}.{os.getpid()}")
        with target.open("r+b" if offset else "wb") as file:
            file.seek(offset)
            file.write(data)
            file.truncate()
        os.utime(target, ns=(1000 * stamp, 1000 * stamp))
        target.replace(path)


class Depot:
    """A connection to a depot, made anew after a failure. For one thread at a time."""

    def __init__(self, connect: Callable[[], HTTPConnection], token: str) -> None:
        self._connect, self._token = connect, token
        self._connection: HTTPConnection | None = None

    def call(self, method: str, name: str, data: bytes | None = None, **numbers: int) -> bytes:
        headers = {"Authorization": self._token} | {key: str(value) for key, value in numbers.items()}
        try:
            self._connection = self._connection or self._connect()
            self._connection.request(method, f"/{quote(name)}", data, headers)
            response = self._connection.getresponse()
            content = response.read()
        except (OSError, HTTPException) as error:
            self.close()
            raise DepotLost(f"the run's depot does not answer ({error!r})") from None
        except BaseException:  # after Ctrl-C, half of an answer may be waiting
            self.close()
            raise
        if response.status == 200:
            return content
        self.close()
        raise (DepotLost if response.status == 401 else RunError)(f"the run's depot: {content.decode()}")

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


class Shelf:
    """One folder of a depot."""

    def __init__(self, depot: Depot, folder: str) -> None:
        self.depot, self.folder = depot, folder

    def listing(self) -> Listing:
        found = json.loads(self.depot.call("GET", f"{self.folder}/"))
        return {name: (size, stamp) for name, (size, stamp) in found.items()}

    def read(self, name: str, offset: int) -> bytes:
        return self.depot.call("GET", f"{self.folder}/{name}", offset=offset)

    def write(self, name: str, offset: int, data: bytes, stamp: int) -> None:
        self.depot.call("PUT", f"{self.folder}/{name}", data, offset=offset, stamp=stamp)


def direct(address: str, token: str) -> Depot:
    return Depot(lambda: HTTPConnection(address, timeout=TIMEOUT_S), token)


def mirror(source: Tree, target: Tree) -> None:
    """Copy what is new. Tables of records only ever grow, so just their ends travel."""
    present = target.listing()
    # run.json says whether the rest is complete, so it goes last.
    for name, (size, stamp) in sorted(source.listing().items(), key=lambda file: file[0].endswith("run.json")):
        if present.get(name) == (size, stamp):
            continue
        known = present.get(name, (0, 0))[0]
        offset = known if name.endswith(".jsonl") and known <= size else 0
        while True:
            data = source.read(name, offset)
            target.write(name, offset, data, stamp)
            offset += len(data)
            if len(data) < CHUNK_BYTES:
                break


if __name__ == "__main__":
    address, token_file, folder, target = sys.argv[1:]
    mirror(Shelf(direct(address, Path(token_file).read_text()), folder), Folder(Path(target)))
