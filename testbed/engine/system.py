"""The lanes and slices of a run, and their health under planned and unplanned faults."""

from collections import defaultdict
from collections.abc import Callable
from math import prod

from testbed.engine.agenda import Agenda, Backend
from testbed.engine.ledger import Lane, Part
from testbed.engine.radio import Slice
from testbed.results.records import FaultRecord
from testbed.scenario.layout import TERMINALS_WORKER, lay_out, terminal_name
from testbed.scenario.schema import Fault, Scenario, repeated


class System:
    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        agenda: Agenda,
        backend: Backend,
        lost: Callable[[list[Part], str], None],
        recovered: Callable[[], None],
    ) -> None:
        self.clock, self.backend, self.lost, self.recovered = agenda.clock, backend, lost, recovered
        self.records: list[FaultRecord] = []
        self.slices = [
            Slice(
                index,
                plan,
                {name: Lane(name, name, plan.name, speed, self.clock) for name, speed in plan.speeds_hz.items()},
                [fault for fault in scenario.faults if fault.target == plan.name],
            )
            for index, plan in enumerate(lay_out(scenario, seed).slices.values())
        ]
        terminals = scenario.terminals
        self.terminals = [
            Lane(terminal_name(index), TERMINALS_WORKER, terminal_name(index), clock * 1e9, self.clock)
            for index, clock in enumerate(repeated(terminals.clock_ghz, terminals.count if terminals.clock_ghz else 0))
        ]
        self.lanes = [lane for slice in self.slices for lane in slice.lanes] + self.terminals
        self.by_worker: dict[str, list[Lane]] = defaultdict(list)
        for lane in self.lanes:
            self.by_worker[lane.worker].append(lane)
        self.by_name = {slice.name: slice for slice in self.slices}
        self._active: dict[tuple[str, str], list[Fault]] = defaultdict(list)
        self._unreachable: set[str] = set()
        for fault in scenario.faults:
            agenda.at(fault.at_s, self._begin, fault)
            if fault.for_s:
                agenda.at(fault.at_s + fault.for_s, self._end, fault)

    def reachable(self, news: tuple[str, bool, str]) -> None:
        """A live backend has lost a worker, or has it back."""
        worker, reachable, why = news
        if reachable:
            self._unreachable.discard(worker)
        else:
            self._unreachable.add(worker)
        if why != "crash":
            self.records.append(FaultRecord(self.clock.now_s, why, worker, not reachable, False))
        elif not self._active["crash", worker]:
            self.records.append(FaultRecord(self.clock.now_s, "restarting", worker, False, False))
        self._refresh(self.by_worker[worker], None if reachable else why)

    def _begin(self, fault: Fault) -> None:
        self._active[fault.kind, fault.target].append(fault)
        if fault.kind == "crash" and fault.target in self.by_worker and self.backend.crash(fault.target):
            self._unreachable.add(fault.target)
        self._apply(fault, True)

    def _end(self, fault: Fault) -> None:
        self._active[fault.kind, fault.target].remove(fault)
        self._apply(fault, False)
        if fault.kind == "crash" and fault.target in self._unreachable and not self._active["crash", fault.target]:
            self.records.append(FaultRecord(self.clock.now_s, "restarting", fault.target, True, False))

    def _apply(self, fault: Fault, begins: bool) -> None:
        self.records.append(FaultRecord(self.clock.now_s, fault.kind, fault.target, begins, True))
        if fault.kind in ("crash", "slow", "hang"):
            self._refresh(self.by_worker.get(fault.target, []), "crash" if begins and fault.kind == "crash" else None)
        else:
            slice = self.by_name[fault.target]
            slice.rate_factor = self._factor("degrade", slice.name)
            slice.delay_s = sum(other.delay_s or 0.0 for other in self._active["delay", slice.name])
            self._refresh(list(slice.lanes), None)

    def _factor(self, kind: str, target: str) -> float:
        return prod(fault.factor or 0.0 for fault in self._active[kind, target])

    def _refresh(self, lanes: list[Lane], loss: str | None) -> None:
        now = self.clock.now_s
        lost = [part for lane in lanes for part in lane.clear(now)] if loss else []
        for lane in lanes:
            worker = lane.worker
            factor = self._factor("slow", worker) * self._factor("hang", worker) * self._factor("resize", lane.key)
            lane.up = factor > 0 and not self._active["crash", worker] and worker not in self._unreachable
            if factor != lane.factor:
                lane.rescale(now, factor)
                self.backend.rescale(lane)
        for slice in {self.by_name[lane.key] for lane in lanes if lane.worker != TERMINALS_WORKER}:
            cut = self._active["cut", slice.name]
            slice.up_lanes = () if cut else tuple(lane for lane in slice.lanes if lane.up)
        if loss:
            self.lost(lost, f"server_{loss}")
        self.recovered()
