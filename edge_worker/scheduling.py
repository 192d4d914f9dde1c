"""Making timers and messages prompt on a host whose cores are busy with frames."""

import ctypes
import os
import platform
import struct
import sys

_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}.get(platform.machine())
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_KEEP_POLICY = 0x08
PROMPT_SLICE_S = 0.0001
_FRAME_SLICE_S, _LONGEST_SLICE_S = 0.002, 0.02
SWITCH_INTERVAL_S = 0.0002
"""How long a thread may keep the GIL from one that has just woken. Python's default is 5 ms."""


def ask_for_slice(seconds: float) -> None:
    """Set the time slice of this thread and of those it starts. It needs no privilege and gains no CPU time.

    From Linux 6.12, a waking thread with a shorter slice preempts one with a longer. Older kernels ignore it.
    """
    if _LIBC and _SCHED_SETATTR:
        nice = os.getpriority(os.PRIO_PROCESS, 0)
        attributes = struct.pack("IIQiIQQQ", 48, 0, _KEEP_POLICY, nice, 0, round(seconds * 1e9), 0, 0)
        _LIBC.syscall(_SCHED_SETATTR, 0, attributes, 0)


def ask_for_work_slice(frames: int) -> None:
    """A small part is due sooner, so it should get a core before a large one."""
    ask_for_slice(min(frames * _FRAME_SLICE_S, _LONGEST_SLICE_S))
