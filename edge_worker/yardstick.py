"""How fast the host is at this moment.

On a shared or throttling host the same frame's CPU time swings by a third from one second to the next, with the
clock rate and with whatever else runs on the physical core. A fixed piece of work, timed between frames, swings
with it. Dividing by that leaves how heavy the frames themselves were.
"""

import zlib
from statistics import fmean, median
from time import thread_time

import numpy as np

_MATRIX = np.ones((128, 128), np.float32)
_PACKED = zlib.compress(np.random.default_rng(0).integers(0, 16, 12_000, np.uint8).tobytes())


def yardstick_s() -> float:
    """The CPU time of some entropy decoding and some vector arithmetic, like a frame's: under 0.2 ms."""
    started = thread_time()
    zlib.decompress(_PACKED)
    _MATRIX @ _MATRIX
    return thread_time() - started


def typical_s(samples: list[float]) -> float:
    """Their mean, with any that an interrupt has hit cut down."""
    most = 1.4 * median(samples)
    return fmean([min(sample, most) for sample in samples])
