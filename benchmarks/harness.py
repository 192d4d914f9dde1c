"""The harness's own cost: CPU for an empty task beside a plain unary gRPC call, and the default run's start.

python benchmarks/harness.py
"""

import asyncio
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import grpc
import psutil

from edge_worker.proto import worker_pb2 as pb
from testbed import Run
from testbed.backends.live import Flight, LiveBackend
from testbed.backends.local import local_fleet
from testbed.backends.session import assembled, play_live, prepare
from testbed.backends.trust import Audit
from testbed.policy.player import Player
from testbed.recording import Watcher
from testbed.request import Request, recipes_of, scenario_of

SECONDS, CALLS, HELD_LATENCY_S = 1.5, 3000, 0.05
RATES_PER_S = (1000, 4000, 8000, 12_000, 16_000, 24_000, 32_000)


class Empty(LiveBackend):
    def payload(self, flight: Flight) -> list[bytes]:
        return []

    def fill(self, order: pb.Part, flight: Flight) -> None:
        order.padding = bytes(100)


def empty_tasks() -> dict[int, float]:
    """CPU microseconds for a task, engine and policy included, at each arrival rate that the host holds."""

    def request(rate_per_s: int) -> Request:
        settings = {"jobs.rate_per_s": rate_per_s, "jobs.cycles_per_bit": 1e-3, "radio.upload_s": 1e-7}
        settings["limits.lane_tasks"] = 2000  # a rate that is too high fails quickly
        scenario = scenario_of("simple", settings, servers=1, duration=SECONDS)
        return Request(scenario, recipes_of("least-loaded"))

    first, costs_us = request(1), {}
    with local_fleet(first.scenario, "detector") as fleet, assembled(first, fleet, prepare(first), Watcher()) as crew:

        def cpu_s() -> float:
            return time.process_time() + sum(status.cpu_s for status in crew.statuses().values())

        for rate_per_s in RATES_PER_S:
            player, before_s = Player(first.policies[0], request(rate_per_s).scenario, 0), cpu_s()
            summary = play_live(Empty(crew, 1.0, False, Audit()), player, "local", 1.0)
            if costs_us and (summary.failed or (summary.latency_p95_s or 0) > HELD_LATENCY_S):
                break
            costs_us[rate_per_s] = 1e6 * (cpu_s() - before_s) / summary.jobs
    return costs_us


async def serve_echo() -> None:
    async def echo(request: bytes, context: object) -> bytes:
        return request

    server = grpc.aio.server()
    handlers = {"Echo": grpc.unary_unary_rpc_method_handler(echo)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("peer", handlers)])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    print(port, flush=True)
    await server.wait_for_termination(60)


def unary_call_us() -> float:
    """CPU of both ends for 100 bytes each way, one call after another."""
    with psutil.Popen([sys.executable, __file__, "--echo"], stdout=subprocess.PIPE) as server:

        async def calls(port: int) -> float:
            async with grpc.aio.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
                echo = channel.unary_unary("/peer/Echo")
                await echo(b"")
                before_s = time.process_time() + sum(server.cpu_times()[:2])
                for _ in range(CALLS):
                    await echo(bytes(100))
                return 1e6 * (time.process_time() + sum(server.cpu_times()[:2]) - before_s) / CALLS

        try:
            return asyncio.run(calls(int(server.stdout.readline())))
        finally:
            server.kill()


def default_run() -> tuple[float, float]:
    """Seconds from the command to its first progress line, a quarter second after its clock starts; its dilation."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-c", "from testbed.cli import main; main()", "run", "--out", scratch]
        started_s = time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
            next(line for line in run.stderr or () if "jobs on time" in line)
            elapsed_s = time.monotonic() - started_s
            run.terminate()
            run.communicate()
        return elapsed_s, Run(Path(scratch)).info.dilation


def measure() -> list[dict[str, Any]]:
    """Where there is no peer, the stated goal stands in its place."""
    start_s, dilation = default_run()
    costs_us, unary_us = empty_tasks(), unary_call_us()
    *lower, most = costs_us
    cpu = "Harness CPU for an empty task, both ends, beside a unary gRPC asyncio call"
    rows = [
        *((f"{cpu}, at {rate} tasks a second", costs_us[rate], unary_us, "us", 2.0) for rate in lower[:2]),
        (f"{cpu}, at {most} tasks a second, the most that this host held", costs_us[most], unary_us, "us", 2.0),
        ("The default live run's time to its first job, beside the goal", start_s, 5.0, "s", 1.0),
        ("The default live run's dilation, beside the goal", dilation, 4.0, "x", 1.0),
    ]
    return [
        {"what": what, "ours": ours, "peer": peer, "unit": unit, "ratio": peer / ours, "target": target}
        for what, ours, peer, unit, target in rows
    ]


if __name__ == "__main__":
    if sys.argv[1:] == ["--echo"]:
        asyncio.run(serve_echo())
    else:
        for row in measure():
            print("{what}: {ours:.1f} {unit} against {peer:.1f}, {ratio:.1f}x (target {target:g}x)".format(**row))
