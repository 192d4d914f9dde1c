"""Independent random streams from one seed."""

from zlib import crc32

import numpy as np


def stream(seed: int, purpose: str) -> np.random.Generator:
    """Each purpose has its own stream, so that drawing more of one thing never changes another."""
    return np.random.default_rng([seed, crc32(purpose.encode())])
