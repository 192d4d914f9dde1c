"""`testbed train`."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from testbed import InputError, load_scenario
from testbed.cli import app
from testbed.simulate import simulate
from testbed_agents.training import command, folder
from testbed_agents.training.loop import Training

SMALL = "--hyper warm_up=50 --hyper batch=16 --hyper width=8 --hyper buffer=200 --hyper environments=2"


def train(flags, out):
    return CliRunner().invoke(app, ["train", *flags.split(), "--out", str(out)], catch_exceptions=False)


def weights(out):
    return next(out.glob("*.onnx")).read_bytes()


def test_td3_learns_to_split_from_random_weights(tmp_path):
    flags = "td3 --scenario hsr-hetero --set work.continuous=true --duration 20 --hyper environments=8"
    train(f"{flags} --steps 6000 --hyper steps_per_update=16 --hyper batch=64", tmp_path)
    scenario = load_scenario("hsr-hetero", {"work.continuous": True})
    ours, untrained = (simulate(scenario, p, 5).latency_mean_s for p in (f"td3@{tmp_path}/td3.onnx", "proportional"))
    assert ours < 0.5 * untrained


def test_the_papers_dqn_learns_to_place_from_random_weights(tmp_path):
    train("dsso-paper --steps 3000", tmp_path)
    scenario = load_scenario("dsso", {"duration": 60})
    ours, chance = (simulate(scenario, p, 5).cost_mean for p in (f"dsso-paper@{tmp_path}/dsso-paper.onnx", "random"))
    assert ours < 0.95 * chance


@pytest.mark.parametrize("agent", ["dsso", "td3", "dsso-paper", "td3-paper"])
def test_an_interrupted_and_resumed_training_equals_an_unbroken_one(agent, tmp_path, monkeypatch):
    flags = f"{agent} --duration 3 --episodes 6 --seed 3 --hyper steps_per_update=8 {SMALL}"
    train(flags, tmp_path / "whole")
    train(flags.replace("--seed 3", "--seed 4"), tmp_path / "other")
    play = Training.play_round

    def interrupted(training, tick):
        play(training, tick)
        if training.tally.rounds == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(command, "CHECKPOINT_EVERY_S", 0)
        patch.setattr(Training, "play_round", interrupted)
        stopped = train(flags, tmp_path / "broken")
    assert stopped.exit_code == 130
    assert weights(tmp_path / "broken") != weights(tmp_path / "whole")
    train(f"{agent} --resume", tmp_path / "broken")
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole") != weights(tmp_path / "other")


def test_resuming_mends_a_folder_whose_training_died_just_after_its_last_checkpoint(tmp_path, monkeypatch):
    flags, whole, broken = f"td3 --steps 200 {SMALL}", tmp_path / "whole", tmp_path / "broken"
    train(flags, whole)
    replace_file = folder.replace_file

    def dying(path, content):
        if path.suffix == ".onnx" and path.exists():
            raise KeyboardInterrupt
        replace_file(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(folder, "replace_file", dying)
        train(flags, broken)
    assert weights(broken) != weights(whole)
    train("td3 --resume", broken)
    assert weights(broken) == weights(whole)
    assert json.loads((broken / "training.json").read_text())["complete"]


def test_the_folder_says_what_was_trained_and_holds_the_curve(tmp_path):
    train(f"dsso --steps 1000 --learning-rate 0.005 --seed 2 {SMALL}", tmp_path)
    facts = json.loads((tmp_path / "training.json").read_text())
    assert [facts[key] for key in ("version", "agent", "scenario", "seed", "steps")] == [1, "dsso", "mixed", 2, 1000]
    assert facts["hyperparameters"]["learning_rate"] == 0.005
    last = json.loads((tmp_path / "curve.jsonl").read_text().splitlines()[-1])
    assert last["step"] == 1000
    assert last["cpu_s"] > 0 > last["reward"]


def test_weights_trained_for_another_k_run_there(tmp_path):
    train(f"td3-paper --set candidates=7 --steps 60 {SMALL}", tmp_path)
    scenario = load_scenario("hsr", {"candidates": 7, "duration": 2})
    assert simulate(scenario, f"td3-paper@{tmp_path}/td3-paper.onnx").on_time == 12


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("td4", 'did you mean "td3"'),
        ("td3 --steps 0", "steps: 0"),
        ("td3 --steps 5 --episodes 5", "not both"),
        ("td3 --learning-rate -1", "learning_rate"),
        ("td3 --hyper bach=3", 'did you mean "batch"'),
        ("td3 --hyper batch", "KEY=VALUE"),
        ("td3 --slices 0", "slices"),
        ("td3 --resume", "to resume from"),
    ],
)
def test_bad_flags_name_the_cause_and_leave_nothing(flags, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        train(flags, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_an_earlier_training_is_only_ever_continued(tmp_path):
    train(f"td3 --steps 60 {SMALL}", tmp_path)
    before = weights(tmp_path)
    for flags, cause in (("td3", "--resume"), ("dsso --resume", "not dsso"), ("td3 --resume --seed 9", "seed")):
        with pytest.raises(InputError, match=cause):
            train(flags, tmp_path)
    assert weights(tmp_path) == before
    train("td3 --resume --steps 200", tmp_path)
    assert json.loads((tmp_path / "training.json").read_text())["steps"] == 200
    checkpoint = tmp_path / "checkpoint.safetensors"
    checkpoint.write_bytes(checkpoint.read_bytes()[:500])
    with pytest.raises(InputError, match="damaged"):
        train("td3 --resume", tmp_path)


def test_without_torch_the_message_names_the_extra(tmp_path):
    code = "import sys; sys.modules['torch'] = None; from testbed.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "train", "td3"], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 2
    assert ".[train]" in done.stderr
