"""Other tenants' load: bursts that start and end at random on each server."""

import numpy as np

from testbed.engine.agenda import Agenda, Backend
from testbed.engine.ledger import Lane, Part
from testbed.scenario.schema import Background, Scenario
from testbed.seeds import stream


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
        self.rng = stream(seed, "background")
        self.servers = [by_worker.get(f"es-{index + 1}", []) for index in range(scenario.servers.count)]
        self.bursting = np.zeros(len(self.servers), bool)
        agenda.at(0.0, self._slot, 0)

    def _slot(self, slot: int) -> None:
        scenario, spec, now = self.scenario, self.spec, self.agenda.clock.now_s
        slot_s, item_cycles = scenario.jobs.slot_s, scenario.item_cycles
        draws = self.rng.random(len(self.servers))
        self.bursting = np.where(self.bursting, draws >= spec.end_probability, draws < spec.start_probability)
        for index in self.bursting.nonzero()[0].tolist():
            for lane in self.servers[index]:
                items = spec.share * slot_s * lane.nominal_hz / item_cycles
                if not scenario.work.continuous:  # rounded so that the errors cancel from slot to slot
                    items = round(items * (slot + 1)) - round(items * slot)
                if items and lane.up and lane.outstanding < scenario.limits.lane_tasks:
                    part = Part(None, lane, 0, items, now, items * item_cycles / lane.nominal_hz)
                    lane.add(part)
                    self.backend.submit(part)
        if (slot + 1) * slot_s < scenario.duration_s:
            self.agenda.at((slot + 1) * slot_s, self._slot, slot + 1)
