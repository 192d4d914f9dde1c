"""Writing a report's files. Only what an earlier report wrote, and nobody has changed since, is ever replaced."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Literal

import msgspec

from testbed.errors import InputError, RunError
from testbed.results.folder import replace_file

MANIFEST = "report.json"
_WAY_OUT = "move it away, or name another folder with --out"


class _Manifest(msgspec.Struct):
    version: Literal[1]
    files: dict[str, str]
    """Each file's SHA-256."""


def _hash(content: bytes) -> str:
    return sha256(content).hexdigest()


def _ours(out: Path) -> set[str]:
    if not (out / MANIFEST).exists():
        return set()
    try:
        hashes = msgspec.json.decode((out / MANIFEST).read_bytes(), type=_Manifest).files
    except ValueError:
        raise InputError(f"{out / MANIFEST} is not from a report and is never overwritten; {_WAY_OUT}") from None
    listed = [path for path in out.iterdir() if path.name in hashes and path.is_file()]
    return {path.name for path in listed if _hash(path.read_bytes()) == hashes[path.name]}


def check(out: Path, files: Mapping[str, bytes | None]) -> set[str]:
    """Refuse to overwrite somebody's file. Returns the names of the earlier report's. None is content not yet known."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; {_WAY_OUT}")
    try:
        ours = _ours(out)
        for name, content in files.items():
            path = out / name
            if name not in ours and path.exists() and not (path.is_file() and path.read_bytes() == content):
                raise InputError(f"{path} was edited or is not from a report, and is never overwritten; {_WAY_OUT}")
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    return ours


def write(out: Path, files: dict[str, bytes]) -> None:
    ours = check(out, files)
    try:
        out.mkdir(parents=True, exist_ok=True)
        for name in ours:  # first, so that no stale figure can pass for a current one
            (out / name).unlink()
        manifest = _Manifest(1, {name: _hash(content) for name, content in files.items()})
        replace_file(out / MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
        for name, content in files.items():
            replace_file(out / name, content)
    except OSError as error:
        raise RunError(f"cannot write the report to {out}: {error.strerror}") from None
