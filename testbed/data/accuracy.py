"""Accuracy under deadlines: a frame that is not back in time shows as missed cars."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from testbed.data.labels import as_labels
from testbed.data.pool import Frame
from testbed.data.scoring import Evaluation, Pair

IOU = 0.5


def on_time_ap(
    pool: Sequence[Frame],
    detections: Mapping[int, NDArray[np.float32]],
    on_time: Sequence[int],
    missed: Sequence[int],
) -> float | None:
    """KITTI's Moderate AP at IoU 0.5, in percent, over every use of the pool's labelled frames.

    Frame `i` came back in time `on_time[i]` times, with `detections[i]` in its JPEG's pixels, and did not
    `missed[i]` times. None when no frame that was used has a labelled car of that difficulty.
    """
    frames: list[Pair] = []
    weights: list[int] = []
    for index, (frame, delivered, lost) in enumerate(zip(pool, on_time, missed, strict=True)):
        if frame.labels is not None:
            to_label_pixels = np.array([*frame.scale, *frame.scale, 1], np.float32)
            found = as_labels(detections[index] * to_label_pixels) if delivered else []
            frames += [(frame.labels, found), (frame.labels, [])]
            weights += [delivered, lost]
    score = Evaluation(frames, IOU, weights).score("moderate")
    return score.ap if score.cars else None
