"""P_load: the rail paper's choice of candidate servers."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar


class Queued(Protocol):
    @property
    def queued_cycles(self) -> float: ...


T = TypeVar("T", bound=Queued)


def select_by_load(servers: Sequence[T], count: int, uniform: Callable[[], float]) -> list[T]:
    """Draw `count` of more servers without replacement, with eq. 9's weights 1 - queue / total queue.

    This is rejection sampling. A draw u accepts a server when u x total >= queue, so the total is added up
    only as far as needed to tell, and the cost follows `count` rather than the number of servers.
    """
    size = len(servers)
    chosen: dict[int, T] = {}
    total, counted = 0.0, 0
    while len(chosen) < count:
        index = int(uniform() * size)
        if index in chosen:
            continue
        queue = servers[index].queued_cycles
        if queue:
            draw = uniform()
            while draw * total < queue and counted < size:
                total += servers[counted].queued_cycles
                counted += 1
            if draw * total < queue:
                continue
        chosen[index] = servers[index]
    return list(chosen.values())
