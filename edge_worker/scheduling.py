"""Making timers and messages prompt on a host whose cores are busy with frames."""

import ctypes
import os
import platform
import struct
import sys

_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}
_KEEP_POLICY = 0x08
PROMPT_SLICE_S = 0.0001
WORK_SLICE_S = 0.003
SWITCH_INTERVAL_S = 0.0002
"""How long a thread may keep the GIL from one that has just woken. Python's default is 5 ms."""


def ask_for_slice(seconds: float) -> None:
    """Set the time slice of this thread and of those it starts. It needs no privilege and gains no CPU time.

    From Linux 6.12, a waking thread with a shorter slice preempts one with a longer. Older kernels ignore it.
    """
    if sys.platform == "linux" and (call := _SCHED_SETATTR.get(platform.machine())):
        nice = os.getpriority(os.PRIO_PROCESS, 0)
        attributes = struct.pack("IIQiIQQQ", 48, 0, _KEEP_POLICY, nice, 0, round(seconds * 1e9), 0, 0)
        ctypes.CDLL(None).syscall(call, 0, attributes, 0)
