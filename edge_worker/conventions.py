"""The common ways in which ONNX detectors lay out their outputs, each read as rows of cars."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge_worker.errors import WorkloadError

Array = NDArray[Any]
Size = tuple[int, int]

MIN_SCORE, MAX_OVERLAP, MAX_CARS = 0.05, 0.6, 100
IMAGENET = ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
CAR_BY_CLASS_COUNT = {1: 0, 80: 2, 91: 3}  # one class alone, and COCO's two numberings
MAX_SELECTED = 1000  # a YOLO with built-in selection gives about 300 rows, and one without gives thousands


class Convention(NamedTuple):
    read: Callable[[Sequence[Array], Size], Array]  # outputs and input size to rows in the input's pixels
    mean_and_deviation: tuple[tuple[float, ...], tuple[float, ...]] | None = None  # of pixels from 0 to 1


def recognise(outputs: Mapping[str, Array], metadata: Mapping[str, str], inputs: Sequence[str]) -> Convention:
    """The convention that a model's outputs for one frame follow."""
    names, shapes = list(outputs), {name: np.shape(output) for name, output in outputs.items()}
    first = shapes[names[0]]
    if len(shapes.get("logits", ())) == 3 and shapes.get("pred_boxes") == (*shapes["logits"][:2], 4):
        return _detr(names, shapes["logits"][2], metadata)
    if "scores" in shapes and shapes.get("boxes") == (*shapes["scores"], 4):
        # torchvision has no batch axis and 91 COCO classes; RT-DETR takes the size and has 80.
        classes = 91 if len(shapes["scores"]) == 1 else 80 if "orig_target_sizes" in inputs else None
        return _listed(names, _car_classes(metadata, classes) if "labels" in names else [])
    if len(names) == 1 and len(first) == 2 and first[1] == 5:
        return Convention(lambda outputs, _: outputs[0])
    if len(names) == 1 and len(first) == 3 and first[0] == 1:
        if first[2] == 6 and first[1] <= MAX_SELECTED:
            return _yolo_selected(_car_classes(metadata, None))
        if 5 <= first[1] < first[2] or 6 <= first[2] < first[1]:
            return _yolo_grid(first, metadata)
    found = ", ".join(f"{name} {list(shape)}" for name, shape in shapes.items())
    raise WorkloadError(
        f"its outputs ({found}) are not rows of x1, y1, x2, y2, score, DETR's logits and pred_boxes, "
        "YOLO's, or boxes, scores and labels; wrap it in a function and give FILE.py:FUNCTION"
    )


def _car_classes(metadata: Mapping[str, str], classes: int | None) -> list[int]:
    """Which class numbers mean a car. A guess would give a wrong accuracy with no sign of it."""
    if "car_classes" in metadata:
        numbers = re.findall(r"-?\d{1,9}", metadata["car_classes"])
    elif "names" in metadata:  # as Ultralytics writes them: {0: 'person', 1: 'bicycle', 2: 'car'}
        numbers = re.findall(r"(\d{1,9})\W+car['\"]", metadata["names"], re.IGNORECASE)
    else:
        numbers = [CAR_BY_CLASS_COUNT[classes]] if classes in CAR_BY_CLASS_COUNT else []
    if not numbers or min(map(int, numbers)) < 0:
        raise WorkloadError('does not say which class is a car; add the ONNX metadata car_classes, such as "2"')
    return list(map(int, numbers))


def _car_columns(metadata: Mapping[str, str], classes: int) -> list[int]:
    cars = _car_classes(metadata, classes)
    if max(cars) >= classes:
        raise WorkloadError(f"its metadata calls class {max(cars)} a car, but it has {classes} classes")
    return cars


def _detr(names: list[str], columns: int, metadata: Mapping[str, str]) -> Convention:
    """DETR's last column means no object, under a softmax. Its successors give each class a sigmoid."""
    softmax = metadata.get("activation", "sigmoid" if columns in CAR_BY_CLASS_COUNT else "softmax") == "softmax"
    cars = _car_columns(metadata, columns - softmax)

    def read(outputs: Sequence[Array], size: Size) -> Array:
        logits = outputs[names.index("logits")][0].astype(np.float64)
        total = np.logaddexp.reduce(logits, axis=1, keepdims=True) if softmax else np.logaddexp(0, logits)
        boxes = _corners(outputs[names.index("pred_boxes")][0]) * (size * 2)
        return _best(boxes, np.exp(logits - total)[:, cars].max(axis=1))

    return Convention(read, None if columns == 80 else IMAGENET)  # RT-DETR alone takes plain pixels


def _listed(names: list[str], cars: list[int]) -> Convention:
    def read(outputs: Sequence[Array], _: Size) -> Array:
        scores = outputs[names.index("scores")].ravel()
        if cars:
            scores = scores * np.isin(outputs[names.index("labels")].ravel(), cars)
        return _best(outputs[names.index("boxes")].reshape(-1, 4), scores)

    return Convention(read)


def _yolo_selected(cars: list[int]) -> Convention:
    """YOLOv10 and exports with suppression built in: rows of corners, score and class."""

    def read(outputs: Sequence[Array], _: Size) -> Array:
        rows = outputs[0][0]
        return _best(rows[:, :4], rows[:, 4] * np.isin(rows[:, 5], cars))

    return Convention(read)


def _yolo_grid(shape: tuple[int, ...], metadata: Mapping[str, str]) -> Convention:
    """YOLOv5 has a row for each cell: centre, size, objectness, classes. v8 has a column, less objectness."""
    objectness = shape[2] < shape[1]
    start = 4 + objectness
    columns = [start + car for car in _car_columns(metadata, min(shape[1:]) - start)]

    def read(outputs: Sequence[Array], _: Size) -> Array:
        cells = outputs[0][0] if objectness else outputs[0][0].T
        scores = cells[:, columns].max(axis=1) * (cells[:, 4] if objectness else 1)
        return _suppress(_best(_corners(cells), scores, MAX_SELECTED))

    return Convention(read)


def _corners(centred: Array) -> Array:
    return np.hstack([centred[:, :2] - centred[:, 2:4] / 2, centred[:, :2] + centred[:, 2:4] / 2])


def _best(boxes: Array, scores: Array, count: int = MAX_CARS) -> Array:
    (kept,) = np.nonzero(~(scores < MIN_SCORE))  # NaN stays, to be reported
    kept = kept[np.argsort(-scores[kept], kind="stable")[:count]]
    return np.column_stack([boxes[kept], scores[kept]]).astype(np.float32)


def _suppress(rows: Array) -> Array:
    """Greedy non-maximum suppression of rows that come best first."""
    kept: list[Array] = []
    while len(rows) and len(kept) < MAX_CARS:
        kept.append(rows[0])
        areas = (rows[:, 2:4] - rows[:, :2]).prod(axis=1)
        sides = np.minimum(rows[0, 2:4], rows[:, 2:4]) - np.maximum(rows[0, :2], rows[:, :2])
        shared = sides.clip(0).prod(axis=1)
        rows = rows[1:][(shared <= MAX_OVERLAP * (areas[0] + areas - shared))[1:]]
    return np.array(kept, np.float32).reshape(-1, 5)
