"""KITTI's 2D average precision for cars over 40 recall points, with the rules of its development kit."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from testbed.data.labels import Label

Array = NDArray[Any]
Pair = tuple[list[Label], list[Label]]  # one frame's labels and results
RECALL_STEPS = 40


class Difficulty(NamedTuple):
    min_height_px: float
    max_occlusion: int
    max_truncation: float


DIFFICULTIES = {
    "easy": Difficulty(40, 0, 0.15),
    "moderate": Difficulty(25, 1, 0.3),
    "hard": Difficulty(25, 2, 0.5),
}


class Score(NamedTuple):
    ap: float  # in percent
    cars: int  # that count at this difficulty
    precision: list[float]  # at recall 0, 1/40 ... 1


class _Objects:
    """The objects of all frames as columns, from flat rows of: frame, is a car, and a label's numbers."""

    def __init__(self, rows: "array[float]") -> None:
        table = np.asarray(rows).reshape(-1, 9)
        self.frame, self.is_car = table[:, 0].astype(np.intp), table[:, 1] > 0
        self.truncation, self.occlusion = table[:, 2], table[:, 3]
        self.box, self.score = table[:, 4:8], table[:, 8]
        self.height = self.box[:, 3] - self.box[:, 1]
        self.area = self.height * (self.box[:, 2] - self.box[:, 0])


class Evaluation:
    """Each frame's labels and results, read once and then scored at any difficulty.

    A frame of weight `w` counts exactly as `w` copies of it would.
    """

    def __init__(self, frames: Iterable[Pair], iou: float, weights: Sequence[int] | None = None) -> None:
        truth, regions, found = array("d"), array("d"), array("d")
        by_kind = {"car": truth, "van": truth, "dontcare": regions}
        self.frames = 0
        for labels, results in frames:
            for o in labels:
                if o.kind in by_kind:
                    by_kind[o.kind].fromlist([self.frames, o.kind == "car", *o[1:]])
            for o in results:
                found.fromlist([self.frames, o.kind == "car", *o[1:]])
            self.frames += 1
        self._weights = np.ones(self.frames, np.int64) if weights is None else np.array(weights, np.int64)
        self._truth, self._found = _Objects(truth), _Objects(found)
        self.detected_cars = int(self._found.is_car.sum())
        self._pairs = _overlaps(self._truth, self._found, iou, over_union=True)
        self._excused = np.zeros(len(self._found.frame), bool)
        self._excused[_overlaps(_Objects(regions), self._found, iou, over_union=False)[1]] = True

    def score(self, difficulty: str) -> Score:
        limits, truth, found = DIFFICULTIES[difficulty], self._truth, self._found
        # Vans and cars too hard for this difficulty take a detection, but are neither hits nor misses.
        wanted = (
            truth.is_car
            & (truth.height > limits.min_height_px)
            & (truth.occlusion <= limits.max_occlusion)
            & (truth.truncation <= limits.max_truncation)
        )
        small = found.height < limits.min_height_px
        cars, detections, overlap = (part[(found.is_car | small)[self._pairs[1]]] for part in self._pairs)
        counts = wanted[cars] & ~small[detections]
        weight = self._weights[found.frame]
        total = int(self._weights[truth.frame[wanted]].sum())

        # First each car takes its most confident detection, which tells the scores at which recall steps up.
        order = np.lexsort((detections, -found.score[detections], cars))
        taken, _ = _match(cars, detections, order, np.ones(len(weight), np.int64))
        hits = detections[counts & (taken > 0)]
        thresholds = _thresholds(found.score[hits], weight[hits], total)

        # Then, at each of those scores, it takes the one that fits best, and a small one only failing that.
        bits = 1 << np.arange(len(thresholds), dtype=np.int64)
        active = bits.sum() + 1 - (1 << np.searchsorted(-thresholds, -found.score))
        order = np.lexsort((detections, np.where(small[detections], 0, -overlap), cars))
        taken, spare = _match(cars, detections, order, active)
        taken, hit_weight = taken[counts], weight[detections[counts]]
        spare[small | ~found.is_car | self._excused] = 0
        precision = np.zeros(RECALL_STEPS + 1)
        for step, bit in enumerate(bits):
            true, false = hit_weight @ (taken & bit > 0), weight @ (spare & bit > 0)
            precision[step] = true / max(true + false, 1)
        precision = np.maximum.accumulate(precision[::-1])[::-1]
        return Score(float(100 * precision[1:].mean()), total, precision.tolist())


def _overlaps(truth: _Objects, found: _Objects, least: float, *, over_union: bool) -> tuple[Array, ...]:
    """Each object and detection of one frame that overlap by more than `least`, and by how much."""
    detections = np.arange(len(found.frame))
    objects, end = (
        np.searchsorted(truth.frame, found.frame),
        np.searchsorted(truth.frame, found.frame, "right"),
    )
    pairs = [(objects[:0], detections[:0], np.zeros(0))]
    while (more := objects < end).any():  # every detection against its frame's first object, its second...
        objects, detections, end = objects[more], detections[more], end[more]
        a, b = truth.box[objects], found.box[detections]
        shared = (np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).clip(0).prod(axis=1)
        whole = found.area[detections] + truth.area[objects] - shared if over_union else found.area[detections]
        overlap = np.divide(shared, whole, out=np.zeros_like(shared), where=shared > 0)
        near = overlap > least
        pairs.append((objects[near], detections[near], overlap[near]))
        objects = objects + 1
    return tuple(np.concatenate(part) for part in zip(*pairs, strict=True))


def _match(cars: Array, detections: Array, order: Array, active: Array) -> tuple[Array, Array]:
    """Greedy matching at every threshold in one pass: bit `k` of a mask stands for threshold `k`.

    Pairs are offered in `order`, car by car. Returns where each pair was taken and each detection left over.
    """
    spare, taken = active.tolist(), [0] * len(order)
    last, unmatched = -1, 0
    for pair, car, detection in zip(order.tolist(), cars[order].tolist(), detections[order].tolist(), strict=True):
        if car != last:
            last, unmatched = car, -1
        taken[pair] = both = unmatched & spare[detection]
        unmatched ^= both
        spare[detection] ^= both
    return np.array(taken, np.int64), np.array(spare, np.int64)


def _thresholds(scores: Array, weights: Array, cars: int) -> Array:
    """The score of the hit whose recall is nearest to each step, using no hit twice."""
    order = np.argsort(-scores)
    hits, recall = int(weights.sum()), 0.0
    chosen = [-1]
    while chosen[-1] + 1 < hits and len(chosen) <= RECALL_STEPS + 1:

        def reached(hit: int, recall: float = recall) -> bool:
            return (hit + 2) / cars - recall >= recall - (hit + 1) / cars

        chosen.append(bisect_left(range(hits), True, chosen[-1] + 1, hits - 1, key=reached))
        recall += 1 / RECALL_STEPS
    return scores[order][np.searchsorted(weights[order].cumsum(), chosen[1:], "right")]
