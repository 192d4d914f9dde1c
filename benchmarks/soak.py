"""A long live run whose workers are killed and frozen at random. It exits with 1 unless everything is accounted for.

python benchmarks/soak.py [SECONDS]
"""

import json
import random
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from testbed import Run
from testbed.simulate import simulate

SETTINGS = {"servers": 3, "vcpu": 3, "jobs.size_mbit": [2, 6], "load": 0.5}
GAP_S = 6.0


def soak(seconds: float, folder: Path) -> dict[str, object]:
    settings = [f"--set={key}={value}" for key, value in SETTINGS.items()]
    flags = ["--duration", str(seconds), "--dilation", "1", "--out", str(folder), *settings]
    run = psutil.Popen([sys.executable, "-c", "from testbed.cli import main; main()", "run", *flags], stdout=2)
    chance, seen, memory_mb, blows = random.Random(0), set(), [], {"kill": 0, "suspend": 0}
    end_s = time.monotonic() + seconds
    try:
        while time.monotonic() + 2 * GAP_S < end_s and run.poll() is None:
            time.sleep(chance.uniform(0.5, 1.5) * GAP_S)
            with suppress(psutil.NoSuchProcess):
                family = [run, *run.children(recursive=True)]
                seen.update(family)
                memory_mb.append([run.memory_info().rss / 1e6, sum(one.memory_info().rss for one in family) / 1e6])
                if workers := [one for one in family if one.name().startswith("edge:")]:
                    blow = chance.choice(list(blows))
                    getattr(chance.choice(workers), blow)()
                    blows[blow] += 1
        code = run.wait(120)
    finally:
        with suppress(psutil.NoSuchProcess):
            run.kill()
    results = Run(folder)
    expected = simulate(results.scenario, "myopic").jobs
    quarter = max(1, len(memory_mb) // 4)
    early, late = (
        [median(column) for column in zip(*rows, strict=True)]
        for rows in (memory_mb[quarter : 2 * quarter], memory_mb[-quarter:])
    )
    faults = results.faults
    facts = {
        "exit code": code,
        **blows,
        "noticed": int(faults.begins.sum()),
        "recovered": int((~faults.begins).sum()),
        "outcomes": results.jobs.outcome.value_counts().to_dict(),
        "orchestrator and total MB, second quarter": early,
        "orchestrator and total MB, last quarter": late,
        "left running": len(psutil.wait_procs(seen, timeout=5)[1]),
        "every job once": sorted(results.jobs.job) == list(range(expected)) and results.tasks.id.is_unique,
        "flat memory": all(after < 1.1 * before for before, after in zip(early, late, strict=True)),
    }
    passed = not code and not facts["left running"] and facts["every job once"] and facts["flat memory"]
    return facts | {"passed": bool(passed and facts["noticed"] == facts["recovered"] != 0)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        report = soak(float(sys.argv[1]) if sys.argv[1:] else 600, Path(scratch, "run"))
    print(json.dumps(report, indent=2))
    sys.exit(not report["passed"])
