"""Writing a sweep's folder. Each finished cell is one appended line, so a kill at any moment loses none."""

import fcntl
import platform
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Self

import msgspec

from testbed.errors import InputError, RunError
from testbed.policy.loading import Recipe
from testbed.results.folder import replace_file
from testbed.sweeps.inputs import IN_MEMORY, files_of, fingerprints, hash_of, pack
from testbed.sweeps.plan import Plan
from testbed.sweeps.results import Finished, Sweep, SweepInfo
from testbed.sweeps.training import discard_unfinished


class Store:
    """A new sweep's folder, or an unfinished one of the same sweep, locked until it is closed.

    `inputs` is the self-contained folder for `run_shard`, and `done` holds the finished cells by number.
    """

    def __init__(self, path: Path, plan: Plan, recipes: Mapping[int, Recipe]) -> None:
        self.path, self.plan, self.cells, self.inputs = path, plan, plan.cells(), path / "inputs"
        self._files = files_of(plan, recipes)
        self._stamps = {file: _stamp(file) for own in self._files.values() for file in own.values()}
        self.fingerprints = fingerprints(plan, self._files)
        self.done: dict[int, Finished] = {}
        self._claim()
        try:
            with self._writing():
                self._begin(recipes)
        except BaseException:
            self._log.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._log.close()

    @property
    def pending(self) -> list[int]:
        return [index for index in range(len(self.cells)) if index not in self.done]

    def add(self, line: bytes | str) -> None:
        """Keep a finished cell, given as JSON. One that is already there is ignored."""
        cell = msgspec.json.decode(line, type=Finished)
        if cell.cell in self.done:
            return
        planned = self.cells[cell.cell] if 0 <= cell.cell < len(self.cells) else None
        found = (cell.summary.seed, cell.summary.policy)
        if planned is None or found != (planned.seed, self.plan.policies[planned.policy].label):
            raise RunError(f"the result for cell {cell.cell} belongs to another sweep than {self.path}")
        self._check_unedited()
        rest = memoryview(msgspec.json.encode(cell) + b"\n")
        with self._writing():
            while rest:
                rest = rest[self._log.write(rest) :]
        self.done[cell.cell] = cell

    def _claim(self) -> None:
        path = self.path
        try:
            path.mkdir(parents=True, exist_ok=True)
            names = {entry.name for entry in path.iterdir() if not entry.name.startswith(".sweep.json.")}
            if "sweep.json" not in names and names and (names != {"cells.jsonl"} or _stamp(path / "cells.jsonl")[0]):
                raise InputError(f"{path} holds something other than a sweep; name a new or empty folder")
            self._log = (path / "cells.jsonl").open("a+b", buffering=0)
        except OSError as error:
            raise InputError(f"cannot use the folder {path}: {error.strerror}") from None
        try:
            fcntl.flock(self._log, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._log.close()
            raise InputError(f"another sweep is writing to {path}; wait for it, or name another folder") from None

    def _begin(self, recipes: Mapping[int, Recipe]) -> None:
        plan, started = self.plan, datetime.now().astimezone().isoformat(timespec="seconds")
        if (self.path / "sweep.json").exists():
            earlier = Sweep(self.path)
            self._check_unchanged(earlier)
            self.done, started = {cell.cell: cell for cell in earlier.finished}, earlier.info.started
            self._log.truncate((self.path / "cells.jsonl").read_bytes().rfind(b"\n") + 1)  # a kill's half line
            discard_unfinished(self.path, self.done)
        info = SweepInfo(
            name=plan.name,
            description=plan.description,
            scenario=", ".join(dict.fromkeys(point.scenario["name"] for point in plan.points)),
            backend=plan.backend,
            policies=[contender.label for contender in plan.policies],
            parameters=plan.parameters,
            seeds=plan.seeds,
            cells=len(self.cells),
            started=started,
            versions={"python": platform.python_version()} | {n: version(n) for n in ("edge-testbed", "numpy")},
            latency=plan.latency,
            fingerprints=self.fingerprints,
        )
        replace_file(self.path / "sweep.json", msgspec.json.format(msgspec.json.encode(info)) + b"\n")
        pack(plan, recipes, self.inputs)

    def _check_unchanged(self, earlier: Sweep) -> None:
        """What has no results yet may change, such as a policy that raised in its first cell."""
        labels = {cell.summary.policy for cell in earlier.finished}
        for label in ["", *labels] if labels else []:
            before = earlier.info.fingerprints.get(label, {})
            for name, now in self.fingerprints.get(label, {}).items():
                if before.get(name, now) != now:
                    raise InputError(
                        f"cannot resume {self.path}: {name if name == IN_MEMORY else name + ' has'} changed since its "
                        f"{len(earlier.finished)} finished cells ran; name another folder with --out, or delete it"
                    )

    def _check_unedited(self) -> None:
        for label, own in self._files.items():
            for name, file in own.items():
                if (stamp := _stamp(file)) != self._stamps[file] and hash_of(file) != self.fingerprints[label][name]:
                    raise RunError(f"{file} was changed while the sweep ran; undo that and run it again to resume")
                self._stamps[file] = stamp

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(f"cannot write to {self.path}: {error.strerror}; run the sweep again to resume") from None


def _stamp(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError:
        return -1, -1
    return status.st_size, status.st_mtime_ns
