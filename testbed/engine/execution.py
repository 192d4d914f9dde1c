"""A task's life after its decision: upload, parts, return, failure, and its record."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import compress

from testbed.engine.agenda import Agenda, Backend
from testbed.engine.ledger import Lane, Part
from testbed.engine.options import SLACK_S, Pricer, Route
from testbed.engine.radio import Sender
from testbed.engine.state import Task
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
        self.backend = backend
        self.continuous = scenario.work.continuous
        self.exclusive = scenario.radio.access == "exclusive"
        self.lane_tasks = scenario.limits.lane_tasks
        self.attempts = 1 if scenario.on_failure == "drop" else scenario.limits.attempts
        self.repeats = scenario.on_failure == "retry"

    def dispatch(
        self, route: Route, setting: float, air_s: float, lanes: Sequence[Lane], ratios: Sequence[float]
    ) -> None:
        """`air_s` is the upload's time on an unharmed link."""
        task, slice, pricer = route.task, route.slice, self.pricer
        task.slice, task.setting = slice, setting
        task.lanes, task.ratios = lanes, ratios
        task.decided_s = task.send_s = arrival_s = self.clock.now_s
        items = task.items
        amounts: Sequence[float]
        if ratios is WHOLE:
            amounts, task.servers, task.executed = (items,), lanes[0].alone, WHOLE
            task.starts_s, task.ends_s = [None], [None]
            if lanes[0].outstanding >= self.lane_tasks:
                return self.fail(task, "queue_full")
        else:
            amounts = [items * r for r in ratios] if self.continuous else largest_remainder(int(items), ratios)
            task.servers, task.executed = [lane.name for lane in lanes], [amount / items for amount in amounts]
            task.starts_s, task.ends_s = [None] * len(lanes), [None] * len(lanes)
            for lane in compress(lanes, amounts):
                if lane.outstanding >= self.lane_tasks:
                    return self.fail(task, "queue_full")

        near, far_s = None, 0.0
        if slice is not None:
            task.point = point = route.point
            assert point is not None
            task.send_s = send_s = route.send_s
            task.air_s, task.return_s = air_s, air_s * pricer.result_share
            sent_s, through = send_s + air_s, True
            if slice.outages:
                sent_s, task.air_s, through = slice.outages.carry(send_s, air_s)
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
                work_s = amount * pricer.item_cycles / (setting if slice is None else lane.nominal_hz)
                parts.append(part := lane.add(task, slot, amount, arrival_s + hop_s, work_s, hop_s))
                self.backend.submit(part)
            slot += 1  # noqa: SIM113
        task.open_parts = len(parts)
        return None

    def part_finished(self, part: Part) -> None:
        now, lane, task = self.clock.now_s, part.lane, part.task
        if part.end_s != now:
            return None
        part.end_s = -1.0
        ready_s, measured = part.ready_s, part.measured
        start_s = lane.done_s if lane.done_s > ready_s else ready_s
        lane.finish(now)
        if task is None or not task.open:
            return None
        if measured is not None:
            start_s = max(now - measured.busy_s, ready_s)
            task.cpu_s += measured.cpu_s
            task.detections += measured.detections
            task.decision_s = measured.decision_s
        task.service_s += now - start_s
        task.starts_s[part.slot], task.ends_s[part.slot] = start_s, now
        if now + part.hop_s >= task.gathered_s:
            task.gathered_s = now + part.hop_s
            task.arrived_s, task.started_s, task.ended_s = ready_s, start_s, now
            if measured is not None:
                task.lateness_s = measured.lateness_s
        if measured is not None and measured.error:
            return self.fail(task, measured.error)
        task.open_parts -= 1
        return None if task.open_parts else self._send_result(task, now)

    def _send_result(self, task: Task, now: float) -> None:
        slice, back_s = task.slice, task.gathered_s
        if slice is not None:
            if self.pricer.handover_s and len(slice.points) > 1:
                moved = slice.nearest(task.job.terminal, self.pricer.position(task.job)) is not task.point
                back_s += moved * self.pricer.handover_s
            air_s = task.return_s
            if slice.outages:
                back_s, air_s, through = slice.outages.carry(back_s, air_s)
                if not through:
                    return self.agenda.at(back_s, self.cut_off, task)
            else:
                back_s += air_s
            task.service_s += air_s
            back_s += slice.delay_s
        return self.agenda.at(back_s, self.close, task) if back_s > now else self.close(task)

    def _energy_j(self, task: Task) -> float:
        """So far, over all attempts."""
        if task.slice is None:
            return task.energy_j + local_energy_j(task.service_s, task.setting, self.pricer.capacitance)
        return task.energy_j + offload_energy_j(task.air_s, task.setting, task.service_s, task.slice.power_w)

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
                task.service_s += part.work_s if part.lane.up else min(max(0.0, now - part.from_s), part.work_s)
        if task.attempts >= self.attempts:
            self.fail(task, reason)
            return
        task.open, task.parts = False, ()
        decision = (task.slice, task.setting, task.lanes, task.ratios) if self.repeats else ()
        same = (task.id, task.job, task.stage, task.items, task.ready_s, task.due_s, task.path)
        self.ready.append(Task(*same, task.attempts + 1, self._energy_j(task), task.cpu_s, *decision))

    def fail(self, task: Task, reason: str) -> None:
        """The whole time of a failed task counts as lost."""
        task.decided_s = task.send_s = task.arrived_s = task.started_s = task.ended_s = self.clock.now_s
        task.detections = 0
        self.close(task, reason)

    def close(self, task: Task, reason: str = "") -> None:
        """The task's result is back, or it has failed for this reason."""
        if not task.open:
            return
        task.open, task.parts = False, ()
        now, job = self.clock.now_s, task.job
        if not task.servers:
            placement, power_w, frequency_hz, task.ratios = "", 0.0, 0.0, ()
        elif task.slice is None:
            placement, power_w, frequency_hz = LOCAL, 0.0, task.setting
        else:
            placement, power_w, frequency_hz = task.slice.name, task.setting, 0.0
        # fmt: off
        record = TaskRecord(
            self.label, task.id, job.id, task.stage.name, job.terminal,
            task.items, task.items * self.pricer.item_cycles, task.ready_s, task.due_s,
            placement, power_w, frequency_hz, task.servers, task.ratios, task.executed,
            task.starts_s, task.ends_s,
            task.decided_s - task.ready_s, task.send_s - task.decided_s, task.arrived_s - task.send_s,
            task.started_s - task.arrived_s, task.ended_s - task.started_s, now - task.ended_s, now - task.ready_s,
            self._energy_j(task), task.cpu_s, task.decision_s, task.lateness_s, task.detections, task.attempts,
            "failed" if reason else "on_time" if now <= task.due_s + SLACK_S else "late", reason,
        )
        # fmt: on
        self.ended(task, record)
