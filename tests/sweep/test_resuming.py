import hashlib
import json
import random
import subprocess
import sys
import time
from contextlib import suppress
from importlib import resources
from pathlib import Path

import psutil
import pytest

import testbed
from testbed.sweeps.loading import load_plan
from testbed.sweeps.store import Store

COMMAND = [sys.executable, "-c", "from testbed.cli import main; main()", "sweep"]


def lines_of(folder):
    path = Path(folder, "cells.jsonl")
    return path.read_bytes().split(b"\n")[:-1] if path.exists() else []


def cut(folder, keep):
    """As a kill would leave it: some whole lines and half of the next."""
    lines = lines_of(folder)
    Path(folder, "cells.jsonl").write_bytes(b"".join(line + b"\n" for line in lines[:keep]) + lines[keep][:50])


def still_running(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found += [process] * (process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return found


def kill_and_wait_for_children(process):
    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    give_up = time.monotonic() + 5
    while still_running(children) and time.monotonic() < give_up:
        time.sleep(0.02)
    assert not still_running(children)
    return len(children)


def wait_until(condition, process):
    give_up = time.monotonic() + 120
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < give_up
        time.sleep(0.005)


def test_twenty_kills_at_random_moments_lose_and_repeat_no_cell(project):
    """Until the last run, the policy slows its cells down, so that no machine is fast enough to finish early."""
    source = "import os, time\n" + (project / "mine.py").read_text()
    source += "\n    def start(self, setting):\n        time.sleep(0.02 * ('SLOW' in os.environ))\n"
    (project / "mine.py").write_text(source)
    command = [*COMMAND, project / "study.yaml", "--seeds", "150", "--workers", "2", "--out", "out"]
    draws, before, children = random.Random(0), [], 0
    for kill in range(20):
        process = subprocess.Popen(["env", "SLOW=1", *command], stderr=subprocess.DEVNULL)
        if kill % 2:  # among the writes; the others fall anywhere in the start
            wait_until(lambda: len(lines_of("out")) > len(before), process)  # noqa: B023
        time.sleep(draws.uniform(0, 0.1 if kill % 2 else 0.8))
        children += kill_and_wait_for_children(process)
        assert lines_of("out")[: len(before)] == before
        before = lines_of("out")
        if Path("out/sweep.json").exists():
            assert len(testbed.Sweep("out").table) == len(before)
    assert children >= 20
    assert not testbed.Sweep("out").complete
    resumed = testbed.sweep(project / "study.yaml", seeds=150, out="out")
    assert lines_of("out")[: len(before)] == before
    assert sorted(json.loads(line)["cell"] for line in lines_of("out")) == list(range(900))
    unbroken = testbed.sweep(project / "study.yaml", seeds=150)
    assert resumed.table.drop(columns="wall_s").equals(unbroken.table.drop(columns="wall_s"))


def test_a_process_deep_in_a_cell_exits_with_its_parent(project):
    source = (project / "mine.py").read_text()
    (project / "mine.py").write_text(
        source.replace("return", "open('busy', 'w'); sum(i for i in range(10**9)); return")
    )
    process = subprocess.Popen([*COMMAND, project / "study.yaml", "--workers", "1"], stderr=subprocess.DEVNULL)
    wait_until(Path("busy").exists, process)
    assert kill_and_wait_for_children(process) == 1


def test_half_a_line_is_run_again_even_after_the_project_has_moved(project, tmp_path):
    first = testbed.sweep(project / "study.yaml", out="out").table
    cut("out", 5)
    assert len(testbed.Sweep("out").table) == 5
    again = testbed.sweep(project.rename(tmp_path / "moved") / "study.yaml", out="out").table
    assert again.drop(columns="wall_s").equals(first.drop(columns="wall_s"))


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("study.yaml", "[1, 2]", "[1, 3]", "the list of parameters"),
        ("road.yaml", "4", "5", "the scenario"),
        ("mine.py", "-1", "0", "mine.py of the policy"),
    ],
)
def test_a_changed_input_is_not_mixed_with_earlier_results(project, file, old, new, named):
    testbed.sweep(project / "study.yaml", out="out", workers=1)
    cut("out", 5)
    before = Path("out/cells.jsonl").read_bytes()
    (project / file).write_text((project / file).read_text().replace(old, new))
    with pytest.raises(testbed.InputError, match=f"cannot resume out: {named}.* has changed"):
        testbed.sweep(project / "study.yaml", out="out")
    assert Path("out/cells.jsonl").read_bytes() == before


def test_a_policy_that_raises_is_pointed_at_and_may_be_mended(project):
    source = (project / "mine.py").read_text()
    (project / "mine.py").write_text(source.replace("-1", "9"))
    with pytest.raises(testbed.PolicyError, match=r"mine.py:6: .*IndexError.*cell mine.py:Mine, load=1, seed 0"):
        testbed.sweep(project / "study.yaml", out="out", workers=1)
    assert len(lines_of("out")) == 2
    (project / "mine.py").write_text(source)
    assert testbed.sweep(project / "study.yaml", out="out").complete


def test_a_process_that_dies_names_its_cell(project):
    (project / "mine.py").write_text((project / "mine.py").read_text().replace("return", "import os; os._exit(7) #"))
    with pytest.raises(testbed.RunError, match=r"mine.py:Mine, load=1, seed 0 ended with status 7"):
        testbed.sweep(project / "study.yaml", workers=1)


def test_a_policy_edited_during_the_sweep_stops_it(project):
    edit = "open(__file__, 'a').write('#'); return"
    (project / "mine.py").write_text((project / "mine.py").read_text().replace("return", edit))
    with pytest.raises(testbed.RunError, match="was changed while the sweep ran"):
        testbed.sweep(project / "study.yaml", workers=1)


def test_a_policy_in_memory_is_never_resumed(project):
    class First(testbed.Placement):
        def place(self, task):
            return task.options[0]

    testbed.sweep(project / "study.yaml", policies=First, out="out")
    with pytest.raises(testbed.InputError, match="cannot be checked"):
        testbed.sweep(project / "study.yaml", policies=First, out="out")


def test_a_folder_in_use_or_with_other_files_is_left_alone(project):
    with pytest.raises(testbed.InputError, match="something other than a sweep"):
        testbed.sweep(project / "study.yaml", out=project)
    with (
        Store(Path("out"), *load_plan(project / "study.yaml")),
        pytest.raises(testbed.InputError, match="another sweep"),
    ):
        testbed.sweep(project / "study.yaml", out="out")


def test_a_killed_live_sweep_keeps_its_finished_policy_and_its_dilation(project):
    text = "scenario: hsr\nsettings: {servers: 2, duration: 2, load: 0.1}\npolicies: uniform, water-filling\nseeds: 1"
    (project / "live.yaml").write_text(text + "\nbackend: local")
    process = subprocess.Popen([*COMMAND, project / "live.yaml", "--out", "out"], stderr=subprocess.DEVNULL)
    wait_until(lambda: any(testbed.Run(p.parent).info.summaries for p in Path("out").glob("runs/*/run.json")), process)
    kill_and_wait_for_children(process)
    table = testbed.sweep(project / "live.yaml", out="out").table
    first, second = (testbed.Run(path) for path in sorted(Path("out/runs").iterdir()))
    assert second.info.policies == ["water-filling"]
    assert table.latency_mean_s.tolist() == [first.summaries[0].latency_mean_s, second.summaries[0].latency_mean_s]
    assert table.trusted.tolist() == [first.summaries[0].trusted, second.summaries[0].trusted]
    assert table.dilation.nunique() == 1


def test_changed_weights_inside_an_installed_package_are_not_mixed_with_earlier_results(project, monkeypatch):
    package = project / "site" / "lab_agents"
    (package / "weights").mkdir(parents=True)
    (package / "weights" / "net.onnx").write_text("first")
    (package / "base.py").write_text((project / "mine.py").read_text())
    (project / "mine.py").write_text("from lab_agents import base\nclass Mine(base.Mine): pass")
    monkeypatch.syspath_prepend(package.parent)
    testbed.sweep(project / "study.yaml", out="out", workers=1)
    (package / "weights" / "net.onnx").write_text("second")
    with pytest.raises(testbed.InputError, match=r"weights/net\.onnx in the package lab_agents has changed"):
        testbed.sweep(project / "study.yaml", out="out")


def test_the_shipped_weights_are_among_a_sweeps_fingerprints(project):
    prints = testbed.sweep(project / "study.yaml", policies="dsso", seeds=1, workers=1).info.fingerprints["dsso"]
    shipped = resources.files("testbed_agents") / "weights" / "dsso.onnx"
    assert hashlib.sha256(shipped.read_bytes()).hexdigest() in prints.values()
