"""Checks on what a policy answers."""

from collections.abc import Sequence
from typing import Any

from testbed.engine.execution import WHOLE
from testbed.engine.ledger import Lane
from testbed.engine.state import Task
from testbed.engine.views import Option, SplitView
from testbed.errors import PolicyError


class ImpossibleDecision(PolicyError):
    """Raised without the policy's name or file, which whoever drives the engine adds."""


def checked_option(task: Task, answer: Any) -> Option:
    if type(answer) is not Option:
        raise ImpossibleDecision(f"returned {answer!r:.80}, not one of task.options")
    if answer.route.task is not task:
        raise ImpossibleDecision("returned an option of an earlier task, not one of task.options")
    return answer


def checked_split(view: SplitView, answer: Any) -> tuple[Sequence[Lane], Sequence[float]]:
    servers = view.servers
    if type(answer) is Lane:
        if answer not in servers and answer is not view.nearest:
            raise ImpossibleDecision(f"returned {answer.name}, which is not one of task.servers")
        return (answer,), WHOLE
    try:
        ratios = [float(+ratio) for ratio in answer]  # the plus refuses text
    except (TypeError, ValueError):
        raise ImpossibleDecision(f"returned {answer!r:.80}, not ratios or one of task.servers") from None
    if len(ratios) != len(servers):
        raise ImpossibleDecision(f"returned {len(ratios)} ratios for {len(servers)} servers")
    total = sum(ratios)
    if not (0.999 <= total <= 1.001 and min(ratios) >= 0):  # NaN fails this too
        shown = ", ".join(f"{ratio:.3g}" for ratio in ratios[:12])
        raise ImpossibleDecision(f"returned the ratios [{shown}]; they must be 0 or more and add up to 1")
    return servers, ratios if total == 1 else [ratio / total for ratio in ratios]
