"""Policy objects that answer one engine's questions."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

from testbed.engine.core import Engine
from testbed.engine.decisions import ImpossibleDecision
from testbed.engine.options import Allocation
from testbed.engine.views import SplitView, TaskView
from testbed.errors import InputError, PolicyError, RunError
from testbed.policy.interface import Placement, Policy, Setting, Split
from testbed.policy.loading import Piece, Recipe, blamed, describe, source_of
from testbed.results.records import JobRecord, TaskRecord
from testbed.scenario.schema import Scenario
from testbed.seeds import stream

R = TypeVar("R")


class Player:
    """A recipe's placement and split, made and started for one run."""

    def __init__(self, recipe: Recipe, scenario: Scenario, seed: int) -> None:
        self.recipe, self.scenario, self.seed = recipe, scenario, seed
        self.made: list[tuple[Piece, Policy]] = []
        self.placement: Placement | None = None
        self.split: Split | None = None
        for role, piece in (("placement", recipe.placement), ("split", recipe.split)):
            if self.made and self.made[0][0] is piece:  # one class that is both a placement and a split
                setattr(self, role, self.placement)
            elif piece is not None:
                with blamed(piece.name, InputError, source_of(piece.kind)):
                    policy = piece.make()
                    own_seed = int(stream(seed, role).integers(2**31))
                    policy.start(Setting(scenario, own_seed, recipe.split is not None))
                self.made.append((piece, policy))
                setattr(self, role, policy)
        self.allocation: Allocation = self.placement.allocation if self.placement else "balanced"
        if self.allocation not in get_args(Allocation):
            raise InputError(f"policy {recipe.label}: allocation must be one of {', '.join(get_args(Allocation))}")

    def engine(
        self, on_task: Callable[[TaskRecord], object], on_job: Callable[[JobRecord], object], **options: Any
    ) -> Engine:
        return Engine(
            self.scenario,
            self.seed,
            placing=self.placement is not None,
            splitting=self.split is not None,
            allocation=self.allocation,
            on_task=self._with_hooks(on_task, "task_done"),
            on_job=self._with_hooks(on_job, "job_done"),
            label=self.recipe.label,
            **options,
        )

    def _with_hooks(self, sink: Callable[[R], object], hook: str) -> Callable[[R], object]:
        hooks = [(piece, getattr(p, hook)) for piece, p in self.made if getattr(type(p), hook) != getattr(Policy, hook)]

        def tell(record: R) -> None:
            sink(record)
            for piece, method in hooks:
                with blamed(piece.name, PolicyError, source_of(piece.kind)):
                    method(record)

        return tell if hooks else sink

    def play(self, engine: Engine) -> None:
        methods: dict[type, Any] = {
            TaskView: self.placement and self.placement.place,
            SplitView: self.split and self.split.split,
        }
        send = engine.decisions().send
        answer = view = None
        try:
            while True:
                view = send(answer)
                try:
                    answer = methods[type(view)](view)
                except (InputError, RunError):
                    raise
                except (Exception, SystemExit) as error:
                    piece = self._asked(view)
                    raise PolicyError(describe(error, piece.name, source_of(piece.kind))) from error
        except StopIteration:
            return
        except ImpossibleDecision as error:
            method = methods[type(view)]
            code = getattr(method, "__code__", None)
            place = f"{code.co_filename}:{code.co_firstlineno}: " if code else ""
            raise PolicyError(" ".join(f"{place}policy {self._asked(view).name} {error}".splitlines())) from None

    def _asked(self, view: object) -> Piece:
        return self.made[0 if type(view) is TaskView else -1][0]

    def finish(self) -> dict[str, bytes]:
        files = {}
        for piece, policy in self.made:
            with blamed(piece.name, PolicyError, source_of(piece.kind)):
                kept = policy.finish() or {}  # one that only prints or saves by itself returns nothing
            if not (isinstance(kept, dict) and all(isinstance(content, bytes) for content in kept.values())):
                raise PolicyError(f"policy {piece.name}: finish() must return {{name: bytes}}; text needs .encode()")
            files.update(kept)
        return files
