"""The ledger under completions that do not come as planned, as in a live run."""

import pytest
from pytest import approx

from testbed.engine.ledger import Clock, Lane


@pytest.mark.parametrize(("queued", "finished"), [(3, 1), (3, 3), (320, 10)])
def test_late_completions_push_back_the_rest_of_the_queue(queued, finished):
    lane = Lane("es-1", "es-1", "slice-1", 1e9, Clock())
    for _ in range(queued):
        lane.add(None, 0, 1, ready_s=0.0, work_s=1.0, hop_s=0.0)
    for number in range(finished):
        lane.clock.now_s = number + 1.5
        lane.finish(lane.clock.now_s)
    assert (lane.outstanding, lane.wait_s) == (queued - finished, approx(queued - finished))
