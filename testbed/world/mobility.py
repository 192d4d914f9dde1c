"""Where terminals are and when they are present. A position is a complex number, x + iy in metres."""

import cmath
from bisect import bisect_right
from math import pi
from typing import Protocol

from testbed.scenario.layout import ring_radius_m
from testbed.scenario.schema import Scenario
from testbed.seeds import stream


class Movement(Protocol):
    def position(self, terminal: int, time_s: float) -> complex: ...


class Driving:
    """Straight lines at constant speed that reflect at the area's edge."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        draws = stream(seed, "mobility").random((scenario.terminals.count, 4)).tolist()
        self.width, self.height = scenario.mobility.area_m
        slowest, fastest = scenario.mobility.speed_m_per_s
        self.lines = [
            (complex(x * self.width, y * self.height), cmath.rect(slowest + pace * (fastest - slowest), 2 * pi * turn))
            for x, y, pace, turn in draws
        ]

    def position(self, terminal: int, time_s: float) -> complex:
        start, velocity = self.lines[terminal]
        point = start + velocity * time_s
        return complex(
            self.width - abs(point.real % (2 * self.width) - self.width),
            self.height - abs(point.imag % (2 * self.height) - self.height),
        )


class Ring:
    """Constant speeds on a circular track."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        draws = stream(seed, "mobility").random((scenario.terminals.count, 2)).tolist()
        self.radius = ring_radius_m(scenario)
        slowest, fastest = scenario.mobility.speed_m_per_s
        self.turns = [(2 * pi * start, (slowest + pace * (fastest - slowest)) / self.radius) for start, pace in draws]

    def position(self, terminal: int, time_s: float) -> complex:
        start, turn_per_s = self.turns[terminal]
        return cmath.rect(self.radius, start + turn_per_s * time_s)


class Comings:
    """Terminals that stay and are away for exponential times, starting in the steady state."""

    def __init__(self, stay_s: float, away_s: float, seed: int) -> None:
        self.means_s = (away_s, stay_s)
        self.seed = seed
        self.changes: dict[int, list[float]] = {}

    def present(self, terminal: int, time_s: float) -> bool:
        """A terminal is present after an odd number of its changes."""
        changes = self.changes.setdefault(terminal, [])
        while not changes or changes[-1] <= time_s:
            rng = stream(self.seed, f"comings {terminal} {len(changes)}")
            if not changes and rng.random() < self.means_s[1] / sum(self.means_s):
                changes.append(0.0)
            for draw in rng.standard_exponential(16).tolist():
                changes.append((changes[-1] if changes else 0.0) + draw * self.means_s[len(changes) % 2])
        return bisect_right(changes, time_s) % 2 == 1


def movement_of(scenario: Scenario, seed: int) -> Movement | None:
    """None where each job brings a position of its own."""
    mobility = scenario.mobility
    if mobility.file is not None:
        from testbed.world.sumo import read_fcd

        return read_fcd(mobility.file, scenario.terminals.count)
    if mobility.model == "scattered":
        return None
    return Ring(scenario, seed) if mobility.model == "ring" else Driving(scenario, seed)
