"""KITTI's text format for labels and results: one object a line."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from testbed.errors import InputError

MAX_FILE_BYTES = 16 * 2**20  # KITTI's longest tracking sequence has under 2 MB of labels
MAX_OBJECTS = 2000  # in one frame
MAX_MAGNITUDE = 1e9
COLUMNS = (
    *("type", "truncation", "occlusion", "alpha", "left", "top", "right", "bottom"),
    *("height", "width", "length", "x", "y", "z", "rotation", "score"),
)


class Label(NamedTuple):
    """One labelled or detected object. `kind` is KITTI's type in lower case, and the box is in pixels."""

    kind: str
    truncation: float
    occlusion: float
    left: float
    top: float
    right: float
    bottom: float
    score: float = 1.0


def read_labels(path: str, *, scored: bool = False) -> list[Label]:
    """The objects of one frame. With `scored`, each line must have the 16th column."""
    labels = [_label(fields, path, line, scored) for line, fields in _rows(path, skip=0)]
    _check_count(labels, path)
    return labels


def read_sequence(path: str, *, scored: bool = False) -> dict[int, list[Label]]:
    """The objects of a tracking sequence by frame number. Each line starts with the frame and a track."""
    frames: dict[int, list[Label]] = defaultdict(list)
    for line, fields in _rows(path, skip=2):
        frame = _number(fields[0], "frame", path, line)
        if frame < 0 or not frame.is_integer():
            raise InputError(f"{path}:{line}: frame is {frame:g}; it must be a whole number, 0 or more")
        labels = frames[int(frame)]
        labels.append(_label(fields[2:], path, line, scored))
        _check_count(labels, path)
    return dict(frames)


def is_sequence(path: str) -> bool | None:
    """Whether the file is in the tracking format, which has two more columns. None for an empty file."""
    for _, fields in _lines(path):
        return len(fields) > len(COLUMNS) and fields[0][0].isdigit()
    return None


def as_labels(detections: NDArray[np.float32]) -> list[Label]:
    """A workload's rows (x1, y1, x2, y2, score) as cars."""
    return [Label("car", -1, -1, *row) for row in detections.tolist()]


def format_results(cars: Sequence[Label], prefix: str = "") -> str:
    """Result lines, with KITTI's placeholders in the columns that a 2D detector does not know."""
    return "".join(
        f"{prefix}Car -1 -1 -10 {car.left:.2f} {car.top:.2f} {car.right:.2f} {car.bottom:.2f} "
        f"-1 -1 -1 -1000 -1000 -1000 -10 {car.score:.6f}\n"
        for car in cars
    )


def _lines(path: str) -> Iterator[tuple[int, list[str]]]:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much as reading the file)
            if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB for a label file")
            text = file.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    for line, content in enumerate(text.splitlines(), start=1):
        if fields := content.split():
            yield line, fields


def _rows(path: str, skip: int) -> Iterator[tuple[int, list[str]]]:
    least = skip + len(COLUMNS) - 1
    for line, fields in _lines(path):
        if len(fields) not in (least, least + 1):
            raise InputError(
                f"{path}:{line}: {len(fields)} columns; a KITTI {'tracking ' if skip else ''}line has "
                f"{least}, or {least + 1} with a score, separated by spaces and with no header"
            )
        yield line, fields


def _label(fields: list[str], path: str, line: int, scored: bool) -> Label:
    try:
        values = list(map(float, fields[1:]))
    except ValueError:
        values = [math.nan]
    if not math.hypot(*values) < MAX_MAGNITUDE:  # one quick test for the line, then find the column to blame
        values = [_number(text, name, path, line) for text, name in zip(fields[1:], COLUMNS[1:], strict=False)]
    if scored and len(fields) < len(COLUMNS):
        raise InputError(f"{path}:{line}: no score in the last column; give the labels first and the results second")
    kind = fields[0].strip("\"'").lower()
    if not kind[:1].isalpha():  # an index column would otherwise shift every value without a sign
        raise InputError(f"{path}:{line}: type is {fields[0][:24]!r}; it must be a name such as Car")
    label = Label(kind, values[0], values[1], *values[3:7], *values[14:])
    if label.right < label.left or label.bottom < label.top:
        raise InputError(
            f"{path}:{line}: the box ends before it starts; columns are left, top, right, bottom in pixels"
        )
    return label


def _number(text: str, column: str, path: str, line: int) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not abs(value) < MAX_MAGNITUDE:
        raise InputError(
            f"{path}:{line}: {column} is {text[:24]!r}; it must be a finite number such as 12.5, "
            f"smaller than {MAX_MAGNITUDE:g}"
        )
    return value


def _check_count(labels: list[Label], path: str) -> None:
    if len(labels) > MAX_OBJECTS:
        raise InputError(f"{path}: more than the limit of {MAX_OBJECTS} objects in a frame; keep the best")
