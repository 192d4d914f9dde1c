"""A node's CPU time for a part, as a + b x items."""

from collections.abc import Sequence

import numpy as np

from edge_worker.pacing import steady_cpu_s
from edge_worker.proto.worker_pb2 import Reply

_FIRST_MEMORY_ITEMS, _MEMORY_ITEMS = 15, 150
"""The fit follows the host over about this many frames: few at first, since calibration is not quite a run."""
_HARNESS_GAIN = 0.03
_LEAST_S = 1e-6


class CpuModel:
    """Fitted before the run and then followed through it, because hosts drift by more than we can allow.

    Only parts that have already finished move it, so heavier work still takes longer than lighter. All its times
    are at the host speed at which the yardstick takes `yardstick_s`.
    """

    def __init__(self, batches: Sequence[Reply]) -> None:
        self.yardstick_s = float(np.median([batch.yardstick_s for batch in batches]))
        self._memory_items = _FIRST_MEMORY_ITEMS
        counts = np.array([len(batch.detections) for batch in batches], float)
        times = np.array([steady_cpu_s(batch, self.yardstick_s) for batch in batches])
        # Theil-Sen, since one batch in a few is disturbed.
        spans = counts[:, None] - counts
        slope_s = float(np.median((times[:, None] - times)[spans > 0] / spans[spans > 0]))
        typical_s = float(np.median(times / counts))
        self.item_s = max(min(slope_s, typical_s), 0.5 * typical_s, _LEAST_S)
        """b: CPU seconds for each frame."""
        self.harness_s = self._plausible_s(float(np.median(times - self.item_s * counts)))
        """a: the cost of starting cold, which is not stretched. Noise can put it below 0."""

    def loosen(self) -> None:
        """Another run begins. Its parts may be larger, or more of them at once, and so cost differently."""
        self._memory_items = _FIRST_MEMORY_ITEMS

    def observe(self, reply: Reply) -> None:
        items = len(reply.detections)
        surprise_s = (steady_cpu_s(reply, self.yardstick_s) - self.harness_s) / items - self.item_s
        self.item_s = max(self.item_s + surprise_s * items / (items + self._memory_items), _LEAST_S)
        self._memory_items = min(self._memory_items + items, _MEMORY_ITEMS)
        self.harness_s = self._plausible_s(self.harness_s + _HARNESS_GAIN * surprise_s / items)

    def _plausible_s(self, harness_s: float) -> float:
        return min(max(harness_s, -0.2 * self.item_s), self.item_s)
