"""Writing a run folder. Records reach the disk as the run goes, and an earlier run is never overwritten."""

import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from testbed.errors import InputError, RunError
from testbed.results.summary import Summary
from testbed.scenario.documents import dump_yaml
from testbed.scenario.loading import FILE_SECTIONS
from testbed.scenario.schema import Scenario

VERSION = 1
TABLES = ("tasks", "jobs", "faults")
_PACKAGES = ("edge-testbed", "numpy", "grpcio", "onnxruntime", "pillow")


class RunInfo(Struct, kw_only=True):
    """The contents of run.json."""

    version: int = VERSION
    scenario: str
    duration_s: float
    backend: str
    policies: list[str]
    seed: int
    dataset: str = "none"
    """A folder, "synthetic", or "none" in the simulator."""
    workload: str = "none"
    started: str = ""
    complete: bool = False
    dilation: float = 1.0
    versions: dict[str, str] = field(default_factory=dict)
    host: dict[str, Any] = field(default_factory=dict)
    workers: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Live: each worker's node, calibration, share, quota, throttling and memory."""
    summaries: list[Summary] = field(default_factory=list)


def check_free(out: Path | None) -> None:
    if out is not None and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is already there and is never overwritten; name a new or empty folder")


def claim(out: Path | None, name: str) -> Path:
    """Make `out`, which must be new or empty, or else a new folder under ./runs."""
    check_free(out)
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-" + re.sub(r"[^\w-]+", "-", name)[:40]
    for number in count(1):
        path = out or Path("runs", stem if number == 1 else f"{stem}-{number}")
        try:
            path.mkdir(parents=True, exist_ok=out is not None)
            return path
        except OSError as error:
            if out is not None or not path.is_dir():
                raise InputError(f"cannot make the folder {path}: {error.strerror}") from None
    raise AssertionError


def replace_file(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, whole, whenever the writer dies."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class RunFolder:
    def __init__(self, out: Path | None, info: RunInfo, scenario: Scenario) -> None:
        """`out` is as for `claim`."""
        self.info = info
        info.started = datetime.now().astimezone().isoformat(timespec="seconds")
        info.versions = {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
        info.host = {"system": platform.system(), "machine": platform.machine(), "cores": os.cpu_count()}
        self._encode = msgspec.json.Encoder().encode_lines
        self.path = path = claim(out, info.scenario)
        with self._writing():
            try:  # exclusive, so that of two runs aimed at one empty folder only one goes on
                self._files = {table: (path / f"{table}.jsonl").open("x+b", buffering=0) for table in TABLES}
            except FileExistsError:
                raise InputError(f"another run is writing to {path}; name a new or empty folder") from None
            try:
                self.save()
            except RunError as error:  # without run.json it is no run folder, and would only block the next attempt
                for table, file in self._files.items():
                    file.close()
                    (path / f"{table}.jsonl").unlink()
                raise RunError(f"{str(error).rpartition(';')[0]}; make room, or name another folder") from None
            document = scenario.model_dump(mode="json", exclude_none=True)
            for section in FILE_SECTIONS:
                if source := document[section].get("file"):
                    document[section]["file"] = section + "-trace" + "".join(Path(source).suffixes[-2:])
                    shutil.copyfile(source, path / document[section]["file"])
            replace_file(path / "scenario.yaml", dump_yaml(document).encode())
            tables = [file.fileno() for file in self._files.values()]
            command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("janitor.py")), *map(str, tables)]
            self._janitor = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=tables, start_new_session=True)

    def save(self) -> None:
        with self._writing():
            replace_file(self.path / "run.json", msgspec.json.format(msgspec.json.encode(self.info)) + b"\n")

    def write(self, name: str, content: bytes) -> None:
        with self._writing():
            (self.path / name).parent.mkdir(exist_ok=True)
            replace_file(self.path / name, content)

    def keep(self, summary: Summary, files: dict[str, bytes]) -> None:
        """Save a finished policy's summary, and the files that it wants kept."""
        self.info.summaries.append(summary)
        self.save()
        for name, content in files.items():
            self.write(f"policy-{len(self.info.summaries)}/{Path(name).name}", content)

    def append(self, table: str, records: Sequence[Struct]) -> None:
        """Whole lines or nothing, so that the file opens even after the disk has filled."""
        file, rest = self._files[table], memoryview(self._encode(records))
        size = len(rest)
        try:
            while rest:
                rest = rest[file.write(rest) :]
        except OSError:
            with self._writing():
                file.truncate(file.seek(len(rest) - size, os.SEEK_CUR))
                raise

    def close(self) -> None:
        with self._janitor:
            self._janitor.kill()
        for file in self._files.values():
            file.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(f"cannot write to {self.path}: {error.strerror}; what was written so far is kept") from None
