import asyncio
import json

import numpy as np
from typer.testing import CliRunner

import testbed
from testbed.cli import app


def test_under_a_running_loop_workers_find_what_detect_finds(small):
    async def in_a_notebook():
        return testbed.run(small, "myopic+uniform", duration=1.5, dilation=1)

    run = asyncio.run(in_a_notebook())
    samples = run.path / "samples"
    assert CliRunner().invoke(app, ["detect", str(samples), "--out", "found"]).exit_code == 0
    boxes = json.loads((samples / "detections.json").read_text())
    assert sum(map(len, boxes.values())) > 0
    for name, rows in boxes.items():
        lines = [line.split() for line in (small.parent / "found" / name).with_suffix(".txt").read_text().splitlines()]
        found = np.array([[*line[4:8], line[15]] for line in lines], float).reshape(-1, 5)
        np.testing.assert_allclose(np.reshape(rows, (-1, 5)), found, atol=0.006)


def test_overload_is_refused_as_recorded_drops_and_the_drain_is_bounded(small):
    settings = {"limits.lane_tasks": 3, "limits.drain_s": 0.2, "jobs.cycles_per_bit": 1e6}
    live, sim = (
        testbed.run(small, "myopic", backend=backend, duration=1, load=20, dilation=1, settings=settings)
        for backend in ("local", "sim")
    )
    assert set(live.jobs.reason) == {"queue_full", "drain_timeout"}
    assert sorted(live.jobs.job) == sorted(sim.jobs.job)
