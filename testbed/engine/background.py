"""Other tenants' load: bursts that start and end at random on each server."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from testbed.engine.agenda import Agenda, Backend
from testbed.engine.ledger import Lane
from testbed.scenario.schema import Background, Scenario
from testbed.seeds import stream


def _bursts(spec: Background, servers: int, rng: np.random.Generator) -> Iterator[list[bool]]:
    """Slot by slot, which servers have a burst."""
    ends, starts, bursting = spec.end_probability, spec.start_probability, [False] * servers
    while True:
        for draws in rng.random((32, servers)).tolist():
            bursting = [draw >= ends if was else draw < starts for was, draw in zip(bursting, draws, strict=True)]
            yield bursting


class Bursts:
    def __init__(
        self,
        scenario: Scenario,
        spec: Background,
        seed: int,
        agenda: Agenda,
        backend: Backend,
        by_worker: dict[str, list[Lane]],
    ) -> None:
        self.scenario, self.spec, self.agenda, self.backend = scenario, spec, agenda, backend
        self.servers = [by_worker.get(f"es-{index + 1}", []) for index in range(scenario.servers.count)]
        self.bursting = _bursts(spec, len(self.servers), stream(seed, "background"))
        agenda.at(0.0, self._slot, 0)

    def _slot(self, slot: int) -> None:
        scenario, spec, now = self.scenario, self.spec, self.agenda.clock.now_s
        slot_s, item_cycles = scenario.jobs.slot_s, scenario.item_cycles
        for lanes in compress(self.servers, next(self.bursting)):
            for lane in lanes:
                items = spec.share * slot_s * lane.nominal_hz / item_cycles
                if not scenario.work.continuous:  # rounded so that the errors cancel from slot to slot
                    items = round(items * (slot + 1)) - round(items * slot)
                if items and lane.up and lane.outstanding < scenario.limits.lane_tasks:
                    self.backend.submit(lane.add(None, 0, items, now, items * item_cycles / lane.nominal_hz, 0.0))
        if (slot + 1) * slot_s < scenario.duration_s:
            self.agenda.at((slot + 1) * slot_s, self._slot, slot + 1)
