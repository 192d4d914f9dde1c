"""A learner's networks as an ONNX file, and back."""

import io
import warnings

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from testbed_agents.learned import VERSION
from testbed_agents.process import State
from testbed_agents.training.learner import Learner


class _Acting(nn.Module):
    def __init__(self, learner: Learner) -> None:
        super().__init__()
        self.policy, self.action = learner.trained["policy"].exact(), learner.action

    def forward(self, state: Tensor) -> Tensor:
        return self.action(self.policy(state))


def _parameters(learner: Learner) -> dict[str, Tensor]:
    return {
        f"{name}.{key}": parameter
        for name, trained in learner.trained.items()
        for key, parameter in trained.named(trained.flat).items()
    }


def export(learner: Learner, example: State, facts: dict[str, str]) -> bytes:
    """The graph maps one `state` to its `action`.

    Unless the network has a fixed shape, the file also holds the parameters that only learning needs.
    """
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the tracer is deprecated, but takes 0.1 s where dynamo takes 5
        torch.onnx.export(
            _Acting(learner),
            (torch.from_numpy(example),),
            file,  # type: ignore[arg-type]
            input_names=["state"],
            output_names=["action"],
            dynamic_axes=None if facts["shape"] else {"state": {0: "rows"}},
            do_constant_folding=False,
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    onnx.helper.set_model_props(model, {"version": VERSION, **facts})
    return model.SerializeToString() if facts["shape"] else refilled(model, learner)


def refilled(model: onnx.ModelProto, learner: Learner) -> bytes:
    """The same graph with the learner's present parameters."""
    del model.graph.initializer[:]
    for name, parameter in _parameters(learner).items():
        model.graph.initializer.append(numpy_helper.from_array(parameter.numpy(), name))
    return model.SerializeToString()


def load_into(learner: Learner, model: onnx.ModelProto) -> None:
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    for name, parameter in _parameters(learner).items():
        parameter.copy_(torch.tensor(stored[name]))
    for trained in learner.trained.values():
        trained.restore(trained.tensors() | {"flat_target": trained.flat})
