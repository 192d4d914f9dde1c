"""Which of the pool's frames each part carries, and what came back for them."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from edge_worker.limits import MAX_HELD_BYTES
from testbed.data.accuracy import on_time_ap
from testbed.data.pool import Frame
from testbed.engine.ledger import Part
from testbed.results.records import JobRecord

_STRIDE = 7
_ROW_BYTES = 20
_SAMPLES = 8
_PART_BYTES = MAX_HELD_BYTES // 8
"""A lane has two parts on their way, however large, and a worker may have several lanes."""


def frame_count(items: float) -> int:
    """A part of continuous size runs the nearest whole number of frames, and is paced for its true size."""
    return max(1, round(items))


def oversize(frames: int, frame_bytes: int) -> str | None:
    """Why a part cannot be sent, if it cannot."""
    if frames * frame_bytes <= _PART_BYTES:
        return None
    return (
        f"{frames} frames for one server are over the limit of {_PART_BYTES >> 20} MB for a part;"
        " lower jobs.size_mbit or background.share, or use --backend sim"
    )


class Frames:
    """A job's frames are consecutive ones of the pool, whatever the policy, so accuracy is paired too."""

    def __init__(self, pool: Sequence[Frame]) -> None:
        self.pool = pool
        self.data = [frame.data for frame in pool]
        self.largest_bytes = max(map(len, self.data))
        self.detections: dict[int, NDArray[np.float32]] = {}
        self._on_time = np.zeros(len(pool), np.int64)
        self._missed = np.zeros(len(pool), np.int64)

    def first_of(self, part: Part) -> int:
        task = part.task
        if task is None:
            return 0
        before = sum(task.job.items[: task.stage.index]) + task.items * sum(task.executed[: part.slot])
        return task.job.id * _STRIDE + round(before)

    def payload(self, first: int, count: int) -> list[bytes]:
        return [self.data[index % len(self.data)] for index in range(first, first + count)]

    def receive(self, first: int, results: Sequence[bytes]) -> int:
        """Keep each frame's first result, and count the detections."""
        if len(self.detections) < len(self.pool):
            for index, result in enumerate(results, first):
                self.detections.setdefault(index % len(self.pool), np.frombuffer(result, "<f4").reshape(-1, 5))
        return sum(map(len, results)) // _ROW_BYTES

    def count(self, jobs: Sequence[JobRecord]) -> None:
        for job in jobs:
            uses = (job.job * _STRIDE + np.arange(frame_count(job.items))) % len(self.pool)
            np.add.at(self._on_time if job.outcome == "on_time" else self._missed, uses, 1)

    def on_time_ap(self) -> float | None:
        seen = [index in self.detections for index in range(len(self.pool))]
        return on_time_ap(self.pool, self.detections, (self._on_time * seen).tolist(), self._missed.tolist())

    def samples(self) -> dict[str, bytes]:
        """Files for the run folder: some frames as they were sent, and the boxes that workers found in them."""
        chosen = {f"{index:06}.jpg": index for index in sorted(self.detections)[:_SAMPLES]}
        boxes = {name: self.detections[index].tolist() for name, index in chosen.items()}
        files = {f"samples/{name}": self.data[index] for name, index in chosen.items()}
        return files | {"samples/detections.json": msgspec.json.encode(boxes)}
