"""A part's frames through the workload, with their CPU time and the host's speed."""

from collections.abc import Callable, Sequence
from time import thread_time

from edge_worker.proto.worker_pb2 import Reply
from edge_worker.scheduling import ask_for_work_slice
from edge_worker.workload import FrameError, Workload
from edge_worker.yardstick import typical_s, yardstick_s

_YARDSTICK_EVERY_S = 0.0015
"""Of the workload's CPU time."""


def perform(workload: Workload, frames: Sequence[bytes], rest: Callable[[Reply], bool] | None = None) -> Reply:
    """Run the workload on each frame and count this thread's CPU time. A failure ends the part, not the worker.

    Between frames, `rest` gets the reply so far, may sleep, and says whether to go on.
    """
    ask_for_work_slice(len(frames))
    reply = Reply()
    samples = []  # only after frames: a cold yardstick is slowed far more than a cold frame
    sampled_at_s = 0.0
    try:
        for left, frame in enumerate(frames, 1 - len(frames)):
            started = thread_time()
            found = workload(frame)
            reply.cpu_s += thread_time() - started
            reply.detections.append(found.astype("<f4", copy=False).tobytes())
            if not left or reply.cpu_s - sampled_at_s >= _YARDSTICK_EVERY_S:
                samples.append(yardstick_s())
                sampled_at_s = reply.cpu_s
                reply.yardstick_s += (samples[-1] - reply.yardstick_s) / len(samples)
                if left and rest and not rest(reply):
                    break
    except Exception as error:
        reply.error = "bad_frame" if isinstance(error, FrameError) else "workload_error"
        reply.detail = ascii(str(error))[1:-1][:500]
    reply.yardstick_s = typical_s(samples or [yardstick_s()])
    return reply
