"""The backend that says when parts finish by having workers do them. It runs on the engine's thread."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import count
from math import copysign
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

from msgspec import Struct

from edge_worker.limits import MAX_LANE_PARTS, MAX_SECONDS
from edge_worker.pacing import steady_cpu_s
from edge_worker.proto import worker_pb2 as pb
from testbed.backends.connection import Message, Stream, io_loop
from testbed.backends.crew import Crew
from testbed.backends.frames import Frames, frame_count, oversize
from testbed.backends.keeper import Keeper
from testbed.backends.trust import Audit, Timing
from testbed.engine.agenda import Agenda, Backend
from testbed.engine.ledger import Lane, Measured, Part
from testbed.errors import RunError

WINDOW_BYTES = 6 * 2**20
"""What is sent ahead to one lane. The rest of a long queue waits here, as frame numbers."""
_MESSAGE_BYTES = 2**19
"""Copying more at once would hold up the timers at both ends."""
_START_IN_S = 0.05
_MOST_LEAD_S, _LEAD_STEP_S = 0.002, 0.00004


class Flight(Struct, eq=False):
    part: Part
    first: int
    frames: int
    decision_s: float
    stretch: float = 0.0
    harness_cpu_s: float = 0.0


class _Window:
    """A lane's parts on their way."""

    __slots__ = ("bytes", "held", "ideal_s", "last_s", "parts")

    def __init__(self) -> None:
        self.held: deque[Flight] = deque()
        self.bytes = self.parts = 0
        self.ideal_s = self.last_s = 0.0


class LiveBackend(Backend):
    live = True

    def __init__(self, crew: Crew, dilation: float, measured: bool, audit: Audit) -> None:
        self.crew, self.dilation, self.measured, self.audit = crew, dilation, measured, audit
        self.frames = Frames(crew.pool)
        self._origin_s = 0.0
        self._streams: dict[str, Stream] = {}
        self._inbox: SimpleQueue[tuple[Callable[..., None], tuple[Any, ...]]] = SimpleQueue()
        self._outbox: list[tuple[Stream, Message]] = []
        self._unsent_s = 0.0
        """When the outbox was last empty."""
        self._drafts: dict[str, tuple[pb.Orders, int]] = {}
        self._flights: dict[int, Flight] = {}
        self._ids = count()
        self._keeper = Keeper(crew, audit, self._on_replies, self._on_lost, self._on_found)

    def attach(
        self,
        agenda: Agenda,
        lanes: Sequence[Lane],
        finished: Callable[[Part], None],
        reachable: Callable[[tuple[str, bool, str]], None],
    ) -> None:
        super().attach(agenda, lanes, finished, reachable)
        self._reachable = reachable
        self._windows = {lane: _Window() for lane in lanes}

    def start(self) -> None:
        """Open a stream to every worker and start the clock."""
        self._streams = self._keeper.start()
        for model in self.crew.models.values():
            model.loosen()
        self._origin_s = monotonic() + _START_IN_S

    def stop(self) -> None:
        self._keeper.stop()
        now_s = self._emulated(monotonic())
        overdue = {f.part.lane.worker for f in self._flights.values() if now_s - f.part.due_s > 1 + f.part.work_s}
        self.audit.overdue(sorted(overdue))

    def _emulated(self, wall_s: float) -> float:
        return (wall_s - self._origin_s) / self.dilation

    # Towards the workers

    def submit(self, part: Part) -> None:
        waited_s = self._emulated(monotonic()) - self.agenda.clock.now_s
        window = self._windows[part.lane]
        window.held.append(Flight(part, self.frames.first_of(part), frame_count(part.items), waited_s))
        self._release(part.lane, window)

    def _release(self, lane: Lane, window: _Window) -> None:
        while window.held and (window.parts < 2 or (window.bytes < WINDOW_BYTES and window.parts < MAX_LANE_PARTS)):
            flight, number = window.held.popleft(), next(self._ids)
            part, size = flight.part, flight.frames * self.frames.largest_bytes
            if cause := oversize(flight.frames, self.frames.largest_bytes):
                raise RunError(cause)
            window.parts += 1
            window.bytes += size
            self._flights[number] = flight
            frames = self._send_ahead(lane.worker, self.payload(flight))
            orders = self._draft(lane.worker, len(frames) * self.frames.largest_bytes)
            delay_s = self._origin_s + part.ready_s * self.dilation - self.crew.lead_s - orders.sent_s
            # A signal can be too weak ever to carry the input; the run's end then fails the task.
            order = orders.parts.add(id=number, lane=lane.key, frames=frames, delay_s=min(delay_s, MAX_SECONDS / 2))
            self.fill(order, flight)

    def _send_ahead(self, worker: str, frames: list[bytes]) -> list[bytes]:
        """Returns the last few, which go with the part."""
        step = max(1, _MESSAGE_BYTES // self.frames.largest_bytes)
        ahead = max(0, len(frames) - 1) // step * step
        if ahead:
            self._drafts.pop(worker, None)
        for first in range(0, ahead, step):
            self._post(worker, frames[first : first + step])
        return frames[ahead:]

    def payload(self, flight: Flight) -> list[bytes]:
        return self.frames.payload(flight.first, flight.frames)

    def fill(self, order: pb.Part, flight: Flight) -> None:
        """Add how to pace the part."""
        duration_s = min(flight.part.work_s * self.dilation, MAX_SECONDS)
        if self.measured:
            model = self.crew.models[flight.part.lane.worker]
            order.stretch = flight.stretch = duration_s / (model.item_s * flight.frames)
            order.harness_cpu_s = flight.harness_cpu_s = model.harness_s
            order.yardstick_s = model.yardstick_s
        else:
            order.fixed_s = duration_s

    def rescale(self, lane: Lane) -> None:
        if lane.worker in self._streams:
            orders = self._draft(lane.worker, 0)
            delay_s = self._origin_s + self.agenda.clock.now_s * self.dilation - self.crew.lead_s - orders.sent_s
            orders.rescales.add(lane=lane.key, delay_s=delay_s, factor=lane.factor)

    def _draft(self, worker: str, size: int) -> pb.Orders:
        """The message being filled for a worker. Small parts share one, which is what makes them cheap."""
        orders, filled = self._drafts.get(worker, (None, 0))
        if orders is None or filled + size > _MESSAGE_BYTES:
            orders, filled = pb.Orders(sent_s=monotonic()), 0
            self._post(worker, orders)
        self._drafts[worker] = (orders, filled + size)
        return orders

    def _post(self, worker: str, message: Message) -> None:
        if not self._outbox:
            self._unsent_s = monotonic()
        self._outbox.append((self._streams[worker], message))

    def _flush(self) -> None:
        def send(batch: list[tuple[Stream, Message]]) -> None:
            for stream, message in batch:
                stream.send(message)

        io_loop().call_soon_threadsafe(send, self._outbox)
        self._outbox = []
        self._drafts.clear()

    # From the workers

    def wait(self) -> None:
        events, inbox = self.agenda.events, self._inbox
        while True:
            if inbox.empty():
                left_s = self._origin_s + events[0][0] * self.dilation - monotonic()
                if self._outbox and (left_s > 0 or monotonic() - self._unsent_s > 0.0005):
                    self._flush()
                if left_s <= 0:
                    return
                try:
                    handler, arguments = inbox.get(timeout=left_s)
                except Empty:
                    continue
            else:
                handler, arguments = inbox.get()
            handler(*arguments)

    def _received(self, stream: Stream, wall_s: float, replies: Sequence[pb.Reply]) -> None:
        if self._streams.get(stream.worker) is not stream:
            return
        dilation, model = self.dilation, self.crew.models[stream.worker]
        observed_s = self._emulated(wall_s)
        for reply in replies:
            flight = self._flights.pop(reply.id)
            part, task = flight.part, flight.part.task
            window = self._windows[part.lane]
            window.parts -= 1
            window.bytes -= flight.frames * self.frames.largest_bytes
            # Where ideal emulation would have ended it, given the work that it turned out to be.
            start_s = max(part.ready_s, window.ideal_s)
            window.ideal_s = start_s + reply.paced_s / dilation
            if reply.error:
                self.audit.failed(stream.worker, reply.detail)
            elif reply.detections and reply.paced_s:
                model.observe(reply)
            if task is not None:
                # fmt: off
                self.audit.add(Timing(
                    stream.worker, task.id,
                    task.decided_s * dilation, flight.decision_s * dilation, part.ready_s * dilation,
                    start_s * dilation, observed_s * dilation, part.work_s * dilation, reply.paced_s,
                    reply.cpu_s, steady_cpu_s(reply, model.yardstick_s) - flight.harness_cpu_s, flight.stretch,
                    (reply.busy_s - reply.paced_s) / dilation * task.slice.power_w if task.slice else 0.0,
                ))
                # fmt: on
            found = self.frames.receive(flight.first, reply.detections)
            lateness_s = observed_s - window.ideal_s
            part.measured = Measured(
                reply.busy_s / dilation, reply.cpu_s, lateness_s, flight.decision_s, found, reply.error
            )
            lead_s = self.crew.lead_s + copysign(_LEAD_STEP_S, lateness_s)  # settles on the median round trip
            self.crew.lead_s = min(max(lead_s, 0.0), _MOST_LEAD_S)
            # The lead can bring a tiny part back before its input was due; it then waits for that.
            part.end_s = window.last_s = max(observed_s, self.agenda.clock.now_s, part.ready_s, window.last_s)
            self.agenda.at(part.end_s, self.finished, part)
            if window.held:
                self._release(part.lane, window)

    # Losing workers and having them back

    def crash(self, worker: str) -> bool:
        if stream := self._streams.get(worker):
            self._drop(stream, "crash")
            return True
        return False  # it is down already, and on its way back

    def _lost(self, news: tuple[Stream, str]) -> None:
        stream, why = news
        if self._streams.get(stream.worker) is stream:
            self._drop(stream, why)
            self._reachable((stream.worker, False, why))

    def _drop(self, stream: Stream, why: str) -> None:
        worker = stream.worker
        del self._streams[worker]
        self._drafts.pop(worker, None)
        self._flights = {key: flight for key, flight in self._flights.items() if flight.part.lane.worker != worker}
        self._windows.update({lane: _Window() for lane in self._windows if lane.worker == worker})
        self._keeper.replace(stream, why)

    def _found(self, news: tuple[Stream, str]) -> None:
        stream, why = news
        self._streams[stream.worker] = stream
        for lane in self._windows:
            if lane.worker == stream.worker and lane.factor != 1:
                self.rescale(lane)
        self._reachable((stream.worker, True, why))

    def _schedule(self, wall_s: float, handler: Callable[[Any], None], subject: Any) -> None:
        self.agenda.at(max(self._emulated(wall_s), self.agenda.clock.now_s), handler, subject)

    # On the I/O thread

    def _on_replies(self, *arguments: Any) -> None:
        self._inbox.put((self._received, arguments))

    def _on_lost(self, stream: Stream, why: str) -> None:
        self._inbox.put((self._schedule, (monotonic(), self._lost, (stream, why))))

    def _on_found(self, stream: Stream, why: str) -> None:
        self._inbox.put((self._schedule, (monotonic(), self._found, (stream, why))))
