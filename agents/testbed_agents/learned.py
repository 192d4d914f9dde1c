"""A policy that is a decision process plus an ONNX network."""

import os
from pathlib import Path
from typing import Any, ClassVar

from testbed import InputError, Setting
from testbed.policy.interface import Policy
from testbed_agents.process import Action, Process, State

SHIPPED = Path(__file__).with_name("weights")
VERSION = "1"
"""Of a weights file: its metadata, and the features that its network expects."""


class Network:
    """Runs on the calling thread alone."""

    def __init__(self, model: bytes) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read once, on import
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        self.model = model
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=False)
        self.facts: dict[str, str] = session.get_modelmeta().custom_metadata_map
        self._run = session._sess.run  # the public wrapper's checks add a fifth to the time

    def __call__(self, state: State) -> Action:
        action: Action = self._run(["action"], {"state": state}, None)[0]
        return action


def load_network(path: Path, agent: str) -> Network:
    remedy = f"`testbed train {agent}` writes one"
    try:
        network = Network(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except Exception:  # ONNX Runtime's errors share no narrower base
        raise InputError(f"{path} is not an ONNX weights file; {remedy}") from None
    if (found := network.facts.get("agent")) != agent:
        raise InputError(f"{path} holds {f'weights of {found}' if found else 'no agent'}, not {agent}; {remedy}")
    if (version := network.facts.get("version")) != VERSION:
        raise InputError(f"{path} has weights of version {version}, and this release reads {VERSION}; {remedy}")
    return network


class Learned(Policy):
    agent: ClassVar[str]
    """Its name in `testbed train` and in weights files."""
    process_type: ClassVar[type[Process[Any]]]

    def __init__(self, weights: Path | None = None) -> None:
        self.weights = weights

    def start(self, setting: Setting) -> None:
        self.process = self.process_type(setting)
        shape = self.process.shape
        path = Path(self.weights or SHIPPED / f"{self.agent}{shape and '-'}{shape}.onnx")
        if self.weights or path.exists():
            self.network = load_network(path, self.agent)
            if self.network.facts.get("shape", "") == shape:
                return
        raise InputError(self.misfit(setting))

    def misfit(self, setting: Setting) -> str:
        return f"policy {self.agent}: its weights are missing; make some with `testbed train {self.agent}`"

    def decide(self, task: Any) -> Any:
        process = self.process
        return process.answer(task, self.network(process.observe(task)))
