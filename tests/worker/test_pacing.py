import asyncio
import selectors
import time

import numpy as np
import pytest

from edge_worker import limits
from edge_worker.pacing import SenderClock, owed_s, resume_s
from edge_worker.proto.worker_pb2 import Orders, Part, Reply, Rescale
from edge_worker.shift import Shift


class Skipping(selectors.SelectSelector):
    """Instead of sleeping, it moves a clock."""

    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "nothing will ever happen"
        self.now += timeout + 1e-9
        return []


def answers(parts, rescales=(), ahead=()):
    """When each part is answered, in order, and with what error."""

    async def play():
        shift, times = Shift(None), []
        for frames in ahead:
            shift.take(Orders(frames=frames))
        shift.take(Orders(parts=parts, rescales=rescales))
        while len(times) < len(parts):
            times += [(reply.id, round(clock.now, 4), reply.error) for reply in (await shift.replies()).replies]
        shift.close()
        return times

    clock = Skipping()
    loop = asyncio.SelectorEventLoop(clock)
    loop.time = lambda: clock.now
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        return runner.run(play())


def test_a_lane_serves_in_order_once_the_input_is_there_and_lanes_do_not_wait_for_each_other():
    parts = [Part(id=1, delay_s=2, fixed_s=3), Part(id=2, fixed_s=1), Part(id=3, lane="other", fixed_s=4)]
    assert answers(parts) == [(3, 4, ""), (1, 5, ""), (2, 6, "")]


def test_work_goes_on_at_each_new_speed_and_waits_out_a_hang():
    changes = [Rescale(delay_s=1, factor=0.5), Rescale(delay_s=3, factor=0), Rescale(delay_s=10, factor=2)]
    assert answers([Part(id=1, fixed_s=4)], changes) == [(1, 11, "")]


def test_a_full_worker_refuses_in_the_lanes_order(monkeypatch):
    monkeypatch.setattr(limits, "MAX_HELD_BYTES", 15)
    parts = [Part(id=number, fixed_s=1, padding=bytes(10)) for number in (1, 2)]
    assert answers(parts) == [(1, 1, ""), (2, 1, "refused")]


def test_frames_sent_ahead_count_against_the_limit_for_their_own_part_alone(monkeypatch):
    monkeypatch.setattr(limits, "MAX_HELD_BYTES", 1500)
    parts = [Part(id=number, fixed_s=1) for number in (1, 2)]
    assert answers(parts, ahead=[[bytes(1000)], [bytes(1000)], [bytes(10)]]) == [(1, 0, "refused"), (2, 1, "")]


def test_measured_pacing_stretches_the_work_but_not_the_harness_or_a_slow_moment():
    part = Part(stretch=10, harness_cpu_s=0.001, yardstick_s=1e-4)
    assert owed_s(part, Reply(cpu_s=0.006, yardstick_s=1e-4)) == pytest.approx(0.05)
    assert owed_s(part, Reply(cpu_s=0.006 * 16, yardstick_s=32e-4)) == pytest.approx(0.05)  # 32 ** 0.8 is 16


@pytest.mark.parametrize("part", [Part(fixed_s=4), Part(stretch=100)])
def test_a_long_part_rests_but_stays_ahead_of_the_server_that_it_stands_for(part):
    halfway = Reply(cpu_s=0.02, detections=[b""] * 5)
    assert 1 < resume_s(part, halfway, 10) < 1.9


def test_a_slow_host_does_not_lengthen_the_rests():
    halfway = Reply(cpu_s=0.02 * 16, yardstick_s=32e-4, detections=[b""] * 5)  # 32 ** 0.8 is 16
    assert 1 < resume_s(Part(stretch=100, yardstick_s=1e-4), halfway, 10) < 1.9


def during_a_rest(act, rescales=()):
    """Frames run before and after `act`, of a part of three that lasts 3,000 s."""
    frames = []

    def workload(frame):
        until_s = time.thread_time() + 0.002
        while time.thread_time() < until_s:
            pass
        frames.append(frame)
        return np.zeros((0, 5))

    async def play():
        shift = Shift(workload)
        try:
            shift.take(Orders(rescales=rescales, parts=[Part(frames=[b""] * 3, fixed_s=3000)]))
            while not frames:
                await asyncio.sleep(0.01)
            await asyncio.sleep(0.1)
            before = len(frames)
            await asyncio.wait_for(act(shift), 60)
            return before, len(frames) - before
        finally:
            shift.close()

    return asyncio.run(play())


@pytest.mark.parametrize("earlier", [[], [Rescale(factor=0.5), Rescale(factor=1)]])
def test_a_lane_rests_whatever_its_past_and_wakes_when_it_is_sped_up(earlier):
    async def speed_up(shift):
        shift.take(Orders(rescales=[Rescale(factor=1e6)]))
        await shift.replies()

    assert during_a_rest(speed_up, earlier) == (1, 2)


def test_work_stops_with_its_stream():
    async def close(shift):
        shift.close()
        await asyncio.sleep(0.2)

    assert during_a_rest(close) == (1, 0)


def test_a_slow_message_is_not_a_late_start():
    clock = SenderClock()
    clock.local_s(0, 100.001)
    assert clock.local_s(5, 105.3) == pytest.approx(105.001)


def test_time_in_the_senders_queue_is_not_taken_for_transit():
    assert SenderClock().local_s(5, 105.301, queued_s=0.3) == pytest.approx(105.001)
