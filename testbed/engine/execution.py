"""A task's life after its decision: upload, parts, return, failure, and its record."""

from collections import deque
from collections.abc import Callable, Sequence

from testbed.engine.agenda import Agenda, Backend
from testbed.engine.ledger import Lane, Part
from testbed.engine.options import SLACK_S, Pricer, Route
from testbed.engine.radio import Sender
from testbed.engine.state import Decision, Task
from testbed.model.formulas import local_energy_j, offload_energy_j
from testbed.model.splitting import largest_remainder
from testbed.results.records import TaskRecord
from testbed.scenario.layout import LOCAL
from testbed.scenario.schema import Scenario

WHOLE = (1.0,)


class Execution:
    def __init__(
        self,
        scenario: Scenario,
        label: str,
        agenda: Agenda,
        backend: Backend,
        pricer: Pricer,
        ready: deque[Task],
        ended: Callable[[Task, TaskRecord], None],
    ) -> None:
        self.label, self.agenda, self.pricer, self.ready, self.ended = label, agenda, pricer, ready, ended
        self.clock = agenda.clock
        self.submit = backend.submit
        self.continuous = scenario.work.continuous
        self.exclusive = scenario.radio.access == "exclusive"
        self.lane_tasks = scenario.limits.lane_tasks
        self.attempts = 1 if scenario.on_failure == "drop" else scenario.limits.attempts
        self.repeats = scenario.on_failure == "retry"

    def dispatch(self, route: Route, setting: float, lanes: Sequence[Lane], ratios: Sequence[float]) -> None:
        task, slice, pricer = route.task, route.slice, self.pricer
        task.decision = Decision(slice, setting, lanes, ratios)
        task.decided_s = task.send_s = arrival_s = self.clock.now_s
        items = task.items
        amounts: Sequence[float]
        if ratios is WHOLE:
            amounts, task.servers, task.executed = (items,), lanes[0].alone, WHOLE
            full = lanes[0].outstanding >= self.lane_tasks
        else:
            amounts = [items * r for r in ratios] if self.continuous else largest_remainder(int(items), ratios)
            task.servers, task.executed = [lane.name for lane in lanes], [amount / items for amount in amounts]
            full = False
            for lane, amount in zip(lanes, amounts, strict=True):
                if lane.outstanding >= self.lane_tasks and amount:
                    full = True
        task.starts_s = starts_s = [None] * len(lanes)
        task.ends_s = starts_s.copy()
        if full:
            return self.fail(task, "queue_full")

        near, far_s = None, 0.0
        if slice is not None:
            task.point = point = route.point
            assert point is not None
            task.send_s = send_s = route.send_s
            air_s = pricer.airtime_s(route, slice, setting)
            task.return_s = air_s * pricer.result_share
            sent_s, through = send_s + air_s, True
            if slice.outages:
                sent_s, air_s, through = slice.outages.carry(send_s, air_s)
            task.energy_j += offload_energy_j(air_s, setting, 0.0, 0.0)
            slice.attached[task.job.terminal] = point
            if self.exclusive:
                point.free_s = sent_s
            elif pricer.shared:
                slice.senders = [sender for sender in slice.senders if sender.end_s > arrival_s]
                slice.senders.append(Sender(task.job.terminal, send_s, sent_s, setting, route.position, route.fading))
            if not through:
                return self.agenda.at(sent_s, self.cut_off, task)
            arrival_s, near, far_s = sent_s + slice.delay_s, point.lane, pricer.backhaul_s

        task.parts = parts = []
        slot = 0
        for amount in amounts:
            if amount:
                lane = lanes[slot]
                hop_s = 0.0 if lane is near else far_s
                work_s = amount * pricer.item_cycles / (lane.nominal_hz if slice else setting)
                part = Part(task, lane, slot, amount, arrival_s + hop_s, work_s, hop_s)
                parts.append(part)
                lane.add(part)
                self.submit(part)
            slot += 1  # noqa: SIM113
        task.open_parts = len(parts)
        return None

    def part_finished(self, part: Part) -> None:
        now, lane, task, measured = self.clock.now_s, part.lane, part.task, part.measured
        if part.end_s != now:
            return
        part.end_s = -1.0
        start_s = lane.done_s if lane.done_s > part.ready_s else part.ready_s
        lane.finish(now)
        if task is None or not task.open:
            return
        if measured is not None:
            start_s = max(now - measured.busy_s, part.ready_s)
            task.cpu_s += measured.cpu_s
            task.detections += measured.detections
            task.decision_s = measured.decision_s
        self._charge(task, now - start_s)
        task.starts_s[part.slot], task.ends_s[part.slot] = start_s, now
        if now + part.hop_s >= task.gathered_s:
            task.gathered_s, task.arrived_s, task.started_s, task.ended_s = now + part.hop_s, part.ready_s, start_s, now
            if measured is not None:
                task.lateness_s = measured.lateness_s
        if measured is not None and measured.error:
            self.fail(task, measured.error)
            return
        task.open_parts -= 1
        if not task.open_parts:
            self._send_result(task, now)

    def _charge(self, task: Task, service_s: float) -> None:
        decision = task.decision
        assert decision is not None
        if decision.slice is None:
            task.energy_j += local_energy_j(service_s, decision.setting, self.pricer.capacitance)
        else:
            task.energy_j += offload_energy_j(0.0, 0.0, service_s, decision.slice.power_w)

    def _send_result(self, task: Task, now: float) -> None:
        assert task.decision is not None
        slice, pricer, back_s = task.decision.slice, self.pricer, task.gathered_s
        if slice is not None:
            if pricer.handover_s and len(slice.points) > 1:
                moved = slice.nearest(task.job.terminal, pricer.position(task.job)) is not task.point
                back_s += moved * pricer.handover_s
            air_s = task.return_s
            if slice.outages:
                back_s, air_s, through = slice.outages.carry(back_s, air_s)
                if not through:
                    return self.agenda.at(back_s, self.cut_off, task)
            else:
                back_s += air_s
            if air_s:
                self._charge(task, air_s)
            back_s += slice.delay_s
        if back_s > now:
            return self.agenda.at(back_s, self.returned, task)
        return self.returned(task)

    def returned(self, task: Task) -> None:
        if task.open:
            self._close(task, "on_time" if self.clock.now_s <= task.due_s + SLACK_S else "late", "")

    def cut_off(self, task: Task) -> None:
        """The task's link is cut for good."""
        if task.open:
            self._try_again(task, "link_cut")

    def lose(self, parts: list[Part], reason: str) -> None:
        for part in parts:
            if part.task is not None and part.task.open:
                self._try_again(part.task, reason)

    def _try_again(self, task: Task, reason: str) -> None:
        """Give up this attempt. Its parts on healthy servers run on, and are paid for, but count for nothing."""
        now = self.clock.now_s
        for part in task.parts:
            if task.ends_s[part.slot] is None:
                self._charge(task, part.work_s if part.lane.up else min(max(0.0, now - part.from_s), part.work_s))
        if task.attempts >= self.attempts:
            self.fail(task, reason)
            return
        task.open, task.parts = False, ()
        decision = task.decision if self.repeats else None
        same = (task.id, task.job, task.stage, task.items, task.ready_s, task.due_s, task.path)
        self.ready.append(Task(*same, task.attempts + 1, task.energy_j, task.cpu_s, decision))

    def fail(self, task: Task, reason: str) -> None:
        """The whole time of a failed task counts as lost."""
        task.decided_s = task.send_s = task.arrived_s = task.started_s = task.ended_s = self.clock.now_s
        task.detections = 0
        self._close(task, "failed", reason)

    def _close(self, task: Task, outcome: str, reason: str) -> None:
        task.open, task.parts = False, ()
        now, job, decision, pricer = self.clock.now_s, task.job, task.decision, self.pricer
        ratios: Sequence[float]
        if decision is None or not task.servers:
            placement, power_w, frequency_hz, ratios = "", 0.0, 0.0, ()
        elif decision.slice is None:
            placement, power_w, frequency_hz, ratios = LOCAL, 0.0, decision.setting, decision.ratios
        else:
            placement, power_w, frequency_hz, ratios = decision.slice.name, decision.setting, 0.0, decision.ratios
        # fmt: off
        record = TaskRecord(
            self.label, task.id, job.id, task.stage.name, job.terminal,
            task.items, task.items * pricer.item_cycles, task.ready_s, task.due_s,
            placement, power_w, frequency_hz, task.servers, ratios, task.executed,
            task.starts_s, task.ends_s,
            task.decided_s - task.ready_s, task.send_s - task.decided_s, task.arrived_s - task.send_s,
            task.started_s - task.arrived_s, task.ended_s - task.started_s, now - task.ended_s, now - task.ready_s,
            task.energy_j, task.cpu_s, task.decision_s, task.lateness_s, task.detections, task.attempts,
            outcome, reason,
        )
        # fmt: on
        self.ended(task, record)
