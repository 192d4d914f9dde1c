"""Timing the workload on this host."""

from collections.abc import Sequence
from itertools import cycle, islice
from time import sleep

from edge_worker.errors import WorkloadError
from edge_worker.proto.worker_pb2 import Calibration
from edge_worker.work import perform
from edge_worker.workload import Workload

_BATCHES = (1, 6, 2, 1, 6, 3, 1)
_GAP_S = 0.01
_ENOUGH_CPU_S = 1.0
"""A heavy workload stops early."""


def calibrate(workload: Workload, frames: Sequence[bytes]) -> Calibration:
    """CPU time for batches of several sizes. Each follows an idle gap, as in a run, so it starts cold."""
    result, supply = Calibration(), cycle(frames)
    for index, size in enumerate((2, *_BATCHES)):
        reply = perform(workload, list(islice(supply, size)))
        if reply.error:
            raise WorkloadError(reply.detail)
        if index:  # the first batch pays for one-off allocations
            result.batches.append(reply)
        if index >= 2 and sum(batch.cpu_s for batch in result.batches) > _ENOUGH_CPU_S:
            break
        sleep(_GAP_S)
    return result
