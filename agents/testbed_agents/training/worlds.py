"""The varied scenarios that `dsso` and `td3` train on, so that one set of weights serves them all."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from testbed import Scenario, load_scenario

_shipped = cache(load_scenario)


class World(NamedTuple):
    scenario: Scenario
    partner: str | None = None
    """The policy that makes the other kind of decision."""


def _lasting(name: str, settings: dict[str, Any], jobs: int) -> Scenario:
    scenario = load_scenario(_shipped(name), settings)
    return scenario.model_copy(update={"duration_s": jobs / scenario.arrivals_per_s})


def _road(rng: np.random.Generator, jobs: int) -> Scenario:
    """The DSSO paper's setting with other slices, servers, loads, and at times other jobs and weights."""
    settings: dict[str, Any] = {
        "slices": int(rng.choice([1, 2, 2, 2, 3, 4, 6, 8])),
        "slicing": str(rng.choice(["cut", "cut", "shared"])),
        "vcpu": float(rng.choice([8, 16, 28, 28, 28, 56])),
        "load": rng.uniform(0.4, 2.8),
    }
    if rng.random() < 0.4:
        size, deadline, time_weight = rng.uniform(0.5, 1.4), rng.uniform(0.6, 2), rng.uniform(0.1, 0.9)
        settings |= {
            "jobs.size_mbit": [16 * size, 48 * size],
            "jobs.deadline_s": [0.6 * deadline, 1.4 * deadline],
            "jobs.cycles_per_bit": rng.uniform(25, 60),
            "weights": {"time": time_weight, "energy": 1 - time_weight},
            "servers": int(rng.choice([4, 8, 8, 16])),
            "load": rng.uniform(0.4, 2) / size,
        }
    if rng.random() < 0.15:
        settings["jobs.tasks"] = _random_dag(rng)
    return _lasting("dsso", settings, jobs)


def _random_dag(rng: np.random.Generator) -> list[dict[str, Any]]:
    shares = rng.dirichlet(np.full(rng.integers(1, 7), 3.0)).tolist()
    return [
        {
            "name": f"task-{index}",
            "share": share,
            "after": [f"task-{earlier}" for earlier in range(index) if rng.random() < 0.5],
            "local_only": share < 0.1,
        }
        for index, share in enumerate(shares)
    ]


def placement_world(rng: np.random.Generator) -> World:
    """Half the episodes are shared with the shipped `td3`, so that the two work together."""
    return World(_road(rng, 80), "td3" if rng.random() < 0.5 else None)


def split_world(rng: np.random.Generator) -> World:
    draw = rng.random()
    if draw < 0.1:
        return World(_road(rng, 150), "myopic")
    if draw < 0.2:
        return World(_lasting("simple", {"load": rng.uniform(0.5, 1.3)}, 300))
    overloaded = rng.random() < 0.25
    settings = {
        "candidates": int(rng.integers(2, 11)),
        "load": rng.uniform(1.5, 2.4) if overloaded else rng.uniform(0.5, 1.3),
        "jobs.deadline_s": rng.uniform(2, 5) if overloaded else 5,
        "work.continuous": rng.random() < 0.3,
    }
    return World(_lasting("hsr" if draw < 0.4 else "hsr-hetero", settings, 300))
