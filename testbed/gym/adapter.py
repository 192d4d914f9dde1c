"""A model trained on the environments, as a policy for any backend."""

from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

from testbed.engine.views import Option, SplitView, TaskView
from testbed.errors import PolicyError
from testbed.gym.codecs import Mask, Observation, PlacementCodec, SplitCodec
from testbed.policy.interface import Placement, Policy, Setting, Split
from testbed.policy.loading import describe

Act = Callable[[Observation, Mask], Any]


class _Adapter(Policy):
    _codec_kind: type[PlacementCodec | SplitCodec]
    _codec: Any = None

    @abstractmethod
    def act(self, observation: Observation, mask: Mask) -> Any:
        """The model's action, as the environment's `step` takes it."""

    def start(self, setting: Setting) -> None:
        self._codec = self._codec_kind(setting.scenario)

    def _answer(self, task: TaskView | SplitView) -> Any:
        codec = self._codec
        if codec is None:
            raise PolicyError(f"policy {type(self).__name__}: its start() must call super().start(setting)")
        if (forced := codec.forced(task)) is not None:
            return forced
        try:
            return codec.decide(task, self.act(*codec.observe(task)))
        except Exception as error:
            code, name = getattr(self.act, "__code__", None), type(self).__name__
            if not isinstance(error, PolicyError):
                raise PolicyError(describe(error, name, Path(code.co_filename) if code else None)) from error
            place = f"{code.co_filename}:{code.co_firstlineno}: " if code else ""
            raise PolicyError(f"{place}policy {name}: {error}") from None


class GymPlacement(_Adapter, Placement):
    """Subclass it with `act`, to run a model trained on testbed/Placement-v0."""

    _codec_kind = PlacementCodec

    def place(self, task: TaskView) -> Option:
        option: Option = self._answer(task)
        return option


class GymSplit(_Adapter, Split):
    """Subclass it with `act`, to run a model trained on testbed/Split-v0."""

    _codec_kind = SplitCodec

    def split(self, task: SplitView) -> list[float]:
        ratios: list[float] = self._answer(task)
        return ratios


def acting(kind: type[GymPlacement | GymSplit], act: Act) -> Policy:
    """A policy object that asks `act`."""
    policy: Policy = type("agent", (kind,), {"act": staticmethod(act)})()
    return policy
