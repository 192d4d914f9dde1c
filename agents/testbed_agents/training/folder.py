"""A training's folder: the weights, training.json, curve.jsonl and a checkpoint to resume from."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from testbed import InputError, RunError
from testbed.results.folder import replace_file
from testbed_agents.training.loop import Tally, Training

VERSION = 1
CHECKPOINT = "checkpoint.safetensors"
MIXED = "mixed"
"""What training.json calls an agent's varied scenarios."""


class Plan(Struct, kw_only=True):
    """All that decides the result of a training."""

    agent: str
    scenario: dict[str, Any] | None
    seed: int
    hyperparameters: dict[str, Any]
    steps: int | None
    episodes: int | None


def write_folder(path: Path, plan: Plan, training: Training) -> None:
    tally, encode = training.tally, msgspec.json.encode
    summary = {
        "version": VERSION,
        "agent": plan.agent,
        "scenario": plan.scenario["name"] if plan.scenario else MIXED,
        "seed": plan.seed,
        "hyperparameters": plan.hyperparameters,
        "steps": tally.steps,
        "episodes": tally.episodes,
        "updates": training.learner.updates,
        "cpu_s": round(tally.cpu_s, 1),
        "complete": training.progress >= 1,
        "resolved_scenario": plan.scenario,
    }
    facts = {"version": str(VERSION), "plan": encode(plan).decode(), "tally": encode(tally).decode()}
    files = {
        CHECKPOINT: save(training.learner.tensors(), facts),
        f"{plan.agent}.onnx": training.weights(),
        "curve.jsonl": msgspec.json.Encoder().encode_lines(tally.curve),
        "training.json": msgspec.json.format(encode(summary)) + b"\n",
    }
    try:
        for name, content in files.items():
            replace_file(path / name, content)
    except OSError as error:
        raise RunError(f"cannot write to {path}: {error.strerror}") from None


def read_checkpoint(folder: Path) -> tuple[Plan, Tally, dict[str, Tensor]]:
    path = folder / CHECKPOINT
    if not path.is_file():
        raise InputError(f"there is no {path} to resume from; give --out the folder of an earlier training")
    try:
        with safe_open(path, "pt") as file:
            facts = file.metadata() or {}
            if facts["version"] != str(VERSION):
                raise InputError(f"{path} has version {facts['version']}, and this release reads {VERSION}")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        return msgspec.json.decode(facts["plan"], type=Plan), msgspec.json.decode(facts["tally"], type=Tally), tensors
    except (OSError, SafetensorError, KeyError, msgspec.DecodeError):
        raise InputError(f"{path} is damaged or is no checkpoint; train anew in another folder") from None
