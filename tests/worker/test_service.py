import os
import subprocess
import sys
from contextlib import suppress
from queue import SimpleQueue

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_worker.limits import TOKEN_KEY, TOKEN_VARIABLE
from edge_worker.proto import worker_pb2 as pb
from edge_worker.proto.worker_pb2_grpc import WorkerStub
from testbed.data.pool import build_pool

OURS = {"metadata": ((TOKEN_KEY, "ours"),), "timeout": 30}
FRAME = build_pool(None, 1e5, 0, 1)[0].data


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("worker") / "log"


@pytest.fixture(scope="module")
def channel(log):
    command, environment = [sys.executable, "-m", "edge_worker"], os.environ | {TOKEN_VARIABLE: "ours"}
    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=file, env=environment) as worker,
    ):
        try:
            address = f"127.0.0.1:{int(worker.stdout.readline())}"
            with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
                yield channel
        finally:
            worker.kill()


@pytest.mark.parametrize("metadata", [(), ((TOKEN_KEY, "theirs"),), ((TOKEN_KEY, ""),)])
def test_every_call_needs_the_runs_token_but_health_is_open(channel, metadata):
    stub, options = WorkerStub(channel), {"metadata": metadata, "timeout": 30}
    for call in (
        lambda: stub.GetStatus(pb.StatusRequest(), **options),
        lambda: stub.Calibrate(pb.CalibrateRequest(frames=[FRAME]), **options),
        lambda: next(stub.Work(iter([pb.Orders(ping=True)]), **options)),
    ):
        with pytest.raises(grpc.RpcError) as refusal:
            call()
        assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED
    health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), **options)
    assert health.status == health_pb2.HealthCheckResponse.SERVING


def test_a_corrupt_frame_fails_its_part_and_the_next_is_served(channel):
    orders, replies = SimpleQueue(), []
    orders.put(pb.Orders(parts=[pb.Part(id=1, frames=[FRAME[:500]]), pb.Part(id=2, frames=[FRAME])]))
    call = WorkerStub(channel).Work(iter(orders.get, None), **OURS)
    while len(replies) < 2:
        replies += next(call).replies
    orders.put(None)
    assert [(reply.error, len(reply.detections)) for reply in replies] == [("bad_frame", 0), ("", 1)]


def test_frames_sent_ahead_run_first_in_their_part(channel):
    other = build_pool(None, 1e5, 1, 1)[0].data
    orders, replies = SimpleQueue(), []
    orders.put(pb.Orders(frames=[FRAME, other]))
    orders.put(pb.Orders(frames=[other]))
    orders.put(pb.Orders(parts=[pb.Part(id=1, frames=[FRAME]), pb.Part(id=2, frames=[FRAME, other])]))
    call = WorkerStub(channel).Work(iter(orders.get, None), **OURS)
    while len(replies) < 2:
        replies += next(call).replies
    orders.put(None)
    first, second = replies[1].detections
    assert first != second
    assert replies[0].detections == [first, second, second, first]


numbers = st.floats() | st.floats(0, 0.001)
frames = st.lists(st.binary(max_size=20) | st.integers(0, len(FRAME)).map(lambda size: FRAME[:size]), max_size=2)
timings = st.dictionaries(st.sampled_from(["delay_s", "fixed_s", "stretch", "harness_cpu_s", "yardstick_s"]), numbers)
parts = st.builds(lambda more, **keys: pb.Part(**more, **keys), timings, id=st.integers(0, 9), frames=frames)
rescales = st.builds(pb.Rescale, lane=st.text("ab", max_size=1), delay_s=numbers, factor=numbers)
orders = st.builds(
    pb.Orders,
    sent_s=numbers,
    queued_s=st.just(0) | numbers,
    parts=st.lists(parts, max_size=3),
    rescales=st.lists(rescales, max_size=2),
) | st.builds(pb.Orders, frames=frames)
messages = (orders | st.builds(pb.CalibrateRequest, frames=frames)).map(lambda message: message.SerializeToString())


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.sampled_from(["Work", "Work", "Calibrate", "GetStatus"]), st.lists(messages | st.binary(), max_size=3))
def test_no_request_hangs_the_worker_or_gets_a_traceback(channel, log, method, requests):
    call = channel.stream_stream(f"/edge_testbed.v1.Worker/{method}")(iter(requests), **OURS)
    with suppress(grpc.RpcError):
        list(call)
    assert call.code() not in (grpc.StatusCode.UNKNOWN, grpc.StatusCode.DEADLINE_EXCEEDED)
    assert WorkerStub(channel).GetStatus(pb.StatusRequest(), **OURS).cores
    assert "Traceback" not in log.read_text()
