"""Reading a sweep's folder, finished or not."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import asdict

from testbed.errors import InputError
from testbed.results.summary import Summary
from testbed.results.versions import BAD_JSON, read_versioned

if TYPE_CHECKING:
    import pandas as pd

VERSION = 1


class SweepInfo(Struct, kw_only=True):
    """The contents of sweep.json."""

    version: int = VERSION
    name: str
    description: str = ""
    scenario: str
    backend: str
    policies: list[str]
    parameters: list[str]
    seeds: list[int]
    cells: int
    """How many there will be."""
    started: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    latency: str = "real"
    """Or "paper", if latency, drops and throughput follow the rail paper's formula."""
    fingerprints: dict[str, dict[str, str]] = field(default_factory=dict)
    """Hashes of what decides the results: under each policy's label, and under "" for all of them."""


class Finished(Struct):
    """One line of cells.jsonl."""

    cell: int
    """Its place in the sweep's list of cells."""
    parameters: dict[str, Any]
    summary: Summary


class Sweep:
    """A sweep's results. `table` has a row for each finished cell: its parameters, then its summary."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.info = read_versioned(self.path / "sweep.json", SweepInfo, VERSION, "a sweep's folder")
        self.name: str = self.info.name
        self.parameters: list[str] = self.info.parameters
        """The keys that vary independently. A key that changes along with one of them has only its column."""

    def __repr__(self) -> str:
        return f"Sweep({str(self.path)!r})"

    @cached_property
    def finished(self) -> list[Finished]:
        """In the sweep's own order, without the half line that a kill can leave at the end."""
        path, decode = self.path / "cells.jsonl", msgspec.json.Decoder(Finished).decode
        cells = {}
        try:
            lines = path.read_bytes().split(b"\n")[:-1]
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        for number, line in enumerate(lines, 1):
            try:
                cell = decode(line)
            except BAD_JSON as error:
                raise InputError(f"{path}: line {number}: {error}; delete the line to run its cell again") from None
            cells[cell.cell] = cell
        return [cells[index] for index in sorted(cells)]

    @property
    def complete(self) -> bool:
        return len(self.finished) == self.info.cells

    @cached_property
    def table(self) -> pd.DataFrame:
        import pandas as pd

        rows = [cell.parameters | asdict(cell.summary) for cell in self.finished]
        return pd.DataFrame(rows, columns=None if rows else [*self.parameters, *Summary.__struct_fields__])
