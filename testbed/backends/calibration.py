"""A worker's CPU time as a + b x items."""

from collections.abc import Sequence

import numpy as np

_MEMORY_ITEMS = 100
"""The fit follows the host over about this many frames."""


class CpuModel:
    """Fitted before the run and then followed through it, because a host's speed drifts by more than we can allow.

    Only parts that have already finished move it, so heavier work still takes longer than lighter.
    """

    def __init__(self, items: Sequence[int], cpu_s: Sequence[float]) -> None:
        counts, times = np.array(items, float), np.array(cpu_s)
        # Theil-Sen, since one batch in a few is disturbed.
        spans = counts[:, None] - counts
        item_s = float(np.median((times[:, None] - times)[spans > 0] / spans[spans > 0]))
        typical_s = float(np.median(times / counts))
        self.item_s = max(min(item_s, typical_s), 0.5 * typical_s, 1e-6)
        """b: CPU seconds for each frame."""
        self.harness_s = float(np.clip(np.median(times - self.item_s * counts), 0, self.item_s))
        """a: the cost of starting cold, which is not stretched."""

    def observe(self, items: int, cpu_s: float) -> None:
        weight = items / (items + _MEMORY_ITEMS)
        self.item_s += weight * (max(0.0, cpu_s - self.harness_s) / items - self.item_s)
        self.item_s = max(self.item_s, 1e-6)
