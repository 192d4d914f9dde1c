"""This process's CPU quota and throttling, from cgroup v1 or v2."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class CpuLimit:
    cores: float
    periods: int
    throttled_periods: int
    throttled_s: float


def schedulable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cpu_limit(root: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> CpuLimit | None:
    """The tightest limit on the way from the process's own cgroup up to the root; None if there is none."""
    limits = []
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        # A container sees its own cgroup as the root, whatever path it is told, so missing folders are normal.
        own = Path(path.lstrip("/"))
        for folder in (own, *own.parents):
            limits.append(_v1(root / controllers / folder) if controllers else _v2(root / folder))
    return min(filter(None, limits), key=lambda limit: limit.cores, default=None)


def _v1(folder: Path) -> CpuLimit | None:
    if not (folder / "cpu.cfs_quota_us").exists():
        return None
    quota, period = (int((folder / f"cpu.cfs_{name}_us").read_text()) for name in ("quota", "period"))
    return _limit(folder, quota / period, "throttled_time", 1e-9) if quota > 0 else None


def _v2(folder: Path) -> CpuLimit | None:
    if not (folder / "cpu.max").exists():
        return None
    quota, period = (folder / "cpu.max").read_text().split()
    return None if quota == "max" else _limit(folder, int(quota) / int(period), "throttled_usec", 1e-6)


def _limit(folder: Path, cores: float, throttled_key: str, unit_s: float) -> CpuLimit:
    stat = {key: int(value) for key, value in map(str.split, (folder / "cpu.stat").read_text().splitlines())}
    return CpuLimit(cores, stat["nr_periods"], stat["nr_throttled"], stat[throttled_key] * unit_s)
