"""Learning curves, from training folders."""

from array import array
from collections import defaultdict
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from testbed.errors import InputError
from testbed.reports.charts import Chart, finished
from testbed.reports.recovery import Floats
from testbed.reports.studies import INCOMPLETE, dotted, marked
from testbed.reports.style import Looks, panels

_POINTS = 200


class _Info(msgspec.Struct):
    version: Literal[1]
    agent: str
    scenario: str
    seed: int
    hyperparameters: dict[str, Any] = {}
    resolved_scenario: dict[str, Any] | None = None
    complete: bool = True


class _Point(msgspec.Struct):
    step: float
    cpu_s: float
    reward: float | None


class Training:
    def __init__(self, path: Path) -> None:
        self.path = path
        values, place = array("d"), str(path / "training.json")
        try:
            self.info = msgspec.json.decode((path / "training.json").read_bytes(), type=_Info)
            with (path / "curve.jsonl").open("rb") as file:
                for number, line in enumerate(file, 1):
                    place = f"{file.name}: line {number}"
                    if line.endswith(b"\n") and line.strip():  # a kill can leave half a line
                        point = msgspec.json.decode(line, type=_Point)
                        if point.reward is not None:
                            values.extend((point.step, point.cpu_s, point.reward))
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place}: {error}") from None
        self.settings = self.info.hyperparameters | dotted(self.info.resolved_scenario or {})
        rows = np.reshape(values, (-1, 3))
        blocks = np.array_split(rows, min(len(rows), _POINTS)) if len(rows) else []
        self.curve: Floats = np.reshape([block.mean(axis=0) for block in blocks], (-1, 3))
        """Step, CPU seconds and reward, averaged over at most _POINTS blocks."""


def learning_charts(trainings: list[Training], looks: Looks) -> list[Chart]:
    """One pair for each agent and scenario, because agents need not share a reward."""
    groups: dict[tuple[str, str], list[Training]] = defaultdict(list)
    for training in trainings:
        if len(training.curve):
            groups[training.info.agent, training.info.scenario].append(training)
    charts = []
    for (agent, scenario), group in groups.items():
        for column, (name, title) in enumerate((("steps", "Training steps"), ("cpu", "CPU seconds (measured)"))):
            figure, (axes,) = panels()
            lines = {}
            for training in group:
                label = _label(training, group)
                look: dict[str, Any] = looks.line(label) | {"marker": "o" if len(training.curve) == 1 else None}
                (lines[marked(label, "" if training.info.complete else INCOMPLETE)],) = axes.plot(
                    training.curve[:, column], training.curve[:, 2], **look
                )
            axes.set(xlabel=title, ylabel="Training reward")
            axes.locator_params("x", nbins=5)
            caption = f"{agent} learning on {scenario}: one line for each training, exploration included."
            charts.append(finished(figure, f"{agent}-{scenario}-by-{name}", caption, f"{scenario}; simulated", lines))
    return charts


def _label(training: Training, group: list[Training]) -> str:
    """The agent, and the settings in which its trainings differ."""
    own = training.settings
    differing = [key for key in own if any(other.settings.get(key) != own[key] for other in group)]
    return ", ".join([training.info.agent, *(f"{key} = {own[key]}" for key in differing)])
