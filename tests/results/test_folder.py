import os
import signal
import subprocess
import sys

import pandas as pd
import pytest

import testbed
from testbed.results.folder import RunFolder


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def simulated(**options):
    return testbed.run("dsso", "myopic", backend="sim", **options)


def test_pandas_opens_each_table_in_one_call_and_agrees_with_the_summary():
    run = simulated()
    jobs, tasks, faults = (pd.read_json(run.path / f"{name}.jsonl", lines=True) for name in ("jobs", "tasks", "faults"))
    (summary,) = run.summaries
    assert (len(jobs), len(tasks), len(faults)) == (summary.jobs, 5 * summary.jobs, 0)
    assert jobs.latency_s.mean() == pytest.approx(summary.latency_mean_s)
    assert list(tasks.columns) == list(run.tasks.columns)


def test_an_earlier_run_is_never_overwritten():
    first = simulated()
    before = (first.path / "jobs.jsonl").read_bytes()
    assert simulated(seed=1).path != first.path
    with pytest.raises(testbed.InputError, match="never overwritten"):
        simulated(seed=2, out=first.path)
    assert (first.path / "jobs.jsonl").read_bytes() == before


def test_a_signal_in_the_middle_of_a_write_loses_none_of_it(monkeypatch, request):
    before = signal.signal(signal.SIGTERM, signal.SIG_DFL)
    request.addfinalizer(lambda: signal.signal(signal.SIGTERM, before))
    append, counts = RunFolder.append, []

    def disturbed(folder, table, records):
        if table == "jobs" and not counts:
            counts.append(len(records))
            os.kill(os.getpid(), signal.SIGTERM)
        append(folder, table, records)

    monkeypatch.setattr(RunFolder, "append", disturbed)
    with pytest.raises(KeyboardInterrupt) as stop:
        simulated(duration=1000)
    (summary,) = stop.value.run.summaries
    assert (summary.jobs, summary.complete) == (counts[0], False)


def test_a_kill_in_the_middle_of_a_line_leaves_whole_lines():
    script = """
import os, testbed
from testbed.results.folder import RunFolder
append = RunFolder.append

def torn(folder, table, records):
    append(folder, table, records)
    if table == "jobs":
        folder._files[table].write(b'{"policy":"my')
        os.kill(os.getpid(), 9)

RunFolder.append = torn
testbed.run("dsso", "myopic", backend="sim", out="out")
"""
    # Its output closes when the last process that it started has ended.
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=90).returncode == -9
    assert len(pd.read_json("out/jobs.jsonl", lines=True)) == testbed.Run("out").summaries[0].jobs > 0
