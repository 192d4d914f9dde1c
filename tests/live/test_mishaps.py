import signal

import pandas as pd
import pytest

import testbed

FAILING = """
import os, signal, sys
from pathlib import Path

def once(moment, number):
    if "nursery" in sys.argv[0] and not Path(moment).exists():
        Path(moment).touch()
        os.kill(os.getpid(), number)

once("start", {0})

def work(image):
    once("calibration", {0})
"""


def test_killed_and_frozen_workers_are_recorded_replaced_and_used_again(command):
    run = command("--duration", "300")
    run.until(lambda: run.lines("jobs"))
    run.worker("es-1").kill()
    run.worker("terminals").suspend()
    run.until(lambda: run.lines("faults") >= 4)
    back_s = testbed.Run(run.out).faults.time_s.max()

    def used_again():
        done = testbed.Run(run.out).tasks.query(f"ready_s > {back_s} and outcome != 'failed'")
        return {"es-1", "terminal-1"} <= set(done.servers.explode())

    run.until(used_again)
    run.process.terminate()
    assert run.end() == 130
    results = testbed.Run(run.out)
    assert {("lost", "es-1", False), ("frozen", "terminals", False)} <= set(
        results.faults[["kind", "target", "planned"]].itertuples(index=False, name=None)
    )
    assert results.tasks.id.is_unique
    assert results.jobs.job.is_unique


@pytest.mark.parametrize(("number", "kind"), [(signal.SIGKILL, "lost"), (signal.SIGSTOP, "frozen")])
def test_a_worker_lost_during_start_or_calibration_is_restarted(small, number, kind):
    (small.parent / "failing.py").write_text(FAILING.format(int(number)))
    run = testbed.run(small, "myopic", duration=1, dilation=1, workload="failing.py:work")
    assert run.info.complete
    assert len(run.jobs) == len(testbed.run(small, "myopic", duration=1, backend="sim").jobs)
    assert list(run.faults.query("begins and time_s == 0").kind).count(kind) >= 2
    assert "unplanned faults" in " ".join(run.summaries[0].distrust)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_keeps_the_results_and_leaves_no_worker_even_a_frozen_one(command, number):
    run = command("--duration", "300")
    written = run.until(lambda: run.lines("jobs"))
    run.worker("es-2").suspend()
    run.process.send_signal(number)
    assert run.end() == (130 if number == signal.SIGINT else -signal.SIGKILL)
    (summary,) = testbed.Run(run.out).summaries
    assert (summary.complete, summary.trusted) == (False, False)
    assert summary.jobs == len(pd.read_json(run.out / "jobs.jsonl", lines=True)) >= written


def test_a_signal_while_workers_start_leaves_none(command):
    run = command("--duration", "300")
    run.worker("es-1")
    run.process.terminate()
    assert run.end() == 130


def test_a_full_disk_leaves_results_that_open_as_incomplete(command, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # the limit would leave Python's caches cut short
    run = command("--duration", "300", before="import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (30000, 30000))")
    run.worker("es-1")
    assert run.end() == 1
    assert "cannot write to out" in run.log.read_text().splitlines()[-1]
    assert not testbed.Run(run.out).info.complete
    assert len(pd.read_json(run.out / "tasks.jsonl", lines=True)) == len(testbed.Run(run.out).tasks) > 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--workload", "missing.py:work"], "missing.py"),
        (["--dataset", "."], "frames|images|image"),
        (["--servers", "300"], "room for"),
        (["--set", "jobs.size_mbit=[5000, 6000]"], "for a part"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_folder(command, flags, cause):
    run = command("--set", "jobs.size_mbit=[16, 48]", *flags)  # smaller jobs add a warning about whole frames
    assert run.end() == 2
    (line,) = run.log.read_text().splitlines()
    assert any(word in line for word in cause.split("|"))
    assert not run.out.exists()
