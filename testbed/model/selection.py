"""P_load: the rail paper's choice of candidate servers."""

from collections.abc import Sequence
from typing import Protocol, TypeVar


class Queued(Protocol):
    @property
    def queued_cycles(self) -> float: ...


T = TypeVar("T", bound=Queued)


_MULTIPLIER, _INCREMENT, _MASK = 6364136223846793005, 1442695040888963407, 2**64 - 1  # Knuth's MMIX generator


def select_by_load(servers: Sequence[T], count: int, luck: int) -> list[T]:
    """Draw `count` of more servers without replacement, with eq. 9's weights 1 - queue / total queue.

    This is rejection sampling. A draw u accepts a server when u x total >= queue, so the total is added up
    only as far as needed to tell, and the cost follows `count` rather than the number of servers.

    The draws come from `luck`, 64 random bits of this task's own. With a shared stream, one different rejection
    would change every later task's candidates, and runs of two policies or backends would not stay paired.
    """
    size = len(servers)
    chosen: dict[int, T] = {}
    total, counted = 0.0, 0
    while len(chosen) < count:
        luck = (luck * _MULTIPLIER + _INCREMENT) & _MASK
        index = (luck >> 40) * size >> 24
        if index in chosen:
            continue
        queue = servers[index].queued_cycles
        if queue:
            draw = (luck >> 16 & 0xFFFFFF) / 0x1000000
            while draw * total < queue and counted < size:
                total += servers[counted].queued_cycles
                counted += 1
            if draw * total < queue:
                continue
        chosen[index] = servers[index]
    return list(chosen.values())
