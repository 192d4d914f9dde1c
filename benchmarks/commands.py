"""Wall time and peak memory of each command, on a usual input and on one ten times the size."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from testbed.data.scenes import draw_scene

TESTBED = str(Path(sys.executable).with_name("testbed"))
MILLION_JOBS_S = 1e6 / 112


def cost(folder: Path, *arguments: object) -> tuple[float, float]:
    """Seconds, and the megabytes of its largest process."""
    # A fresh, small parent: on Linux a child's peak starts from that of the process that it was forked from.
    parent = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    parent += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    started = time.perf_counter()
    command = [sys.executable, "-S", "-c", parent, TESTBED, *map(str, arguments)]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode:
        raise SystemExit(result.stderr)
    return time.perf_counter() - started, int(result.stdout) / 1000


def write_frames(folder: Path, count: int) -> None:
    """Twenty synthetic frames, linked again under as many names as are asked for."""
    (folder / "image_2").mkdir(parents=True)
    for index in range(count):
        path = folder / "image_2" / f"{index:06}.jpg"
        if index < 20:
            draw_scene(0, index)[0].save(path, quality=90)
        else:
            os.link(folder / "image_2" / f"{index % 20:06}.jpg", path)


def costs(folder: Path, times: int) -> Iterator[tuple[str, tuple[float, float]]]:
    folder.mkdir()
    write_frames(folder / "frames", 150 * times)
    (folder / "sweep.yaml").write_text(f"scenario: dsso\npolicies: [minco, myopic]\nseeds: {10 * times}\n")
    simulate = ["run", "--backend", "sim", "--duration", 250 * times, "--out", "run"]
    yield "run --backend sim, 1,000 jobs", cost(folder, *simulate)
    yield "report of that run", cost(folder, "report", "run")
    yield "sweep, 20 cells", cost(folder, "sweep", "sweep.yaml")
    yield "detect, 150 frames", cost(folder, "detect", "frames", "--out", "found")
    yield "score, 150 frames", cost(folder, "score", "found", "found")
    yield "manifests, 8 servers", cost(folder, "manifests", "--servers", 8 * times, "--out", "manifests")


def measure() -> list[dict[str, Any]]:
    """`peer` is the limit here: a stated one, or ten times the usual input's cost."""

    def row(what: str, ours: float, limit: float, unit: str) -> dict[str, Any]:
        return {"what": what, "ours": ours, "peer": limit, "unit": unit, "ratio": limit / ours, "target": 1.0}

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [row("testbed --help", median(cost(folder, "--help")[0] for _ in range(7)), 0.3, "s")]
        usual, large = dict(costs(folder / "usual", 1)), dict(costs(folder / "large", 10))
        for what, (seconds, megabytes) in usual.items():
            title = f"{what} ({seconds:.1f} s, {megabytes:.0f} MB), at ten times the size ({large[what][1]:.0f} MB)"
            rows.append(row(title, large[what][0], 10 * seconds, "s"))
        million = ["run", "--backend", "sim", "--scenario", "simple", "--policy", "least-loaded"]
        seconds, megabytes = cost(folder, *million, "--duration", MILLION_JOBS_S)
        return [*rows, row(f"A million simulated jobs ({seconds:.0f} s)", megabytes, 500, "MB")]
