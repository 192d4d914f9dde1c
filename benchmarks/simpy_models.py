"""Plain SimPy models of three scenarios: the simulator's peer for speed, and its oracle in the tests.

They take the testbed's seeded jobs, so that results can be compared task by task, and share none of its engine,
ledger, radio or pricing. Each returns one (job, task, end_s, energy_j) for every task.
"""

import cmath
from math import log2, log10

import simpy

from testbed.scenario import Scenario
from testbed.scenario.layout import lay_out
from testbed.seeds import stream
from testbed.world.jobs import Job, generate_jobs
from testbed.world.mobility import movement_of

Records = list[tuple[int, str, float, float]]


class Server:
    def __init__(self, env: simpy.Environment, speed_hz: float) -> None:
        self.resource, self.speed_hz = simpy.Resource(env), speed_hz
        self.outstanding, self.free_s = 0, 0.0


def _feed(env, jobs, handle):
    def arrive():
        for job in jobs:
            yield env.timeout(job.arrival_s - env.now)
            env.process(handle(job))

    env.process(arrive())
    env.run()


def simple(scenario: Scenario, seed: int) -> Records:
    """`simple` under `least-loaded`."""
    env, records = simpy.Environment(), []
    servers = [Server(env, clock * 1e9) for clock in scenario.servers.clock_ghz]
    link, upload_s, item_cycles = simpy.Resource(env), scenario.radio.upload_s, scenario.item_cycles
    upload_j, power_w = upload_s * scenario.radio.power_w[1], scenario.slice_power_w[0]

    def handle(job: Job):
        server = min(servers, key=lambda server: (server.outstanding, -server.speed_hz))
        server.outstanding += 1
        with link.request() as turn:
            yield turn
            yield env.timeout(upload_s)
        compute_s = job.items[0] * item_cycles / server.speed_hz
        with server.resource.request() as turn:
            yield turn
            yield env.timeout(compute_s)
        server.outstanding -= 1
        records.append((job.id, "task", env.now, upload_j + power_w * compute_s))

    _feed(env, generate_jobs(scenario, seed, None), handle)
    return records


def dsso(scenario: Scenario, seed: int) -> Records:
    """`dsso` under `minco`: the earliest finish at full power and frequency."""
    env, records = simpy.Environment(), []
    plans = list(lay_out(scenario, seed).slices.values())
    servers = [[Server(env, speed) for speed in plan.speeds_hz.values()] for plan in plans]
    radios = [Server(env, 0) for _ in plans]
    cpus = [Server(env, clock * 1e9) for clock in scenario.terminals.clock_ghz]
    noise_w, power_w = 10 ** (scenario.radio.noise_dbm / 10 - 3), scenario.radio.power_w[1]
    item_bits, spec = scenario.work.item_mbit * 1e6, scenario.jobs

    def task(job: Job, index: int, needs: list[simpy.Process]):
        if needs:
            yield env.all_of(needs)
        bits, cpu, now = job.items[index] * item_bits, cpus[job.terminal], env.now
        cycles = bits * spec.cycles_per_bit
        best = (max(now, cpu.free_s) + cycles / cpu.speed_hz, None, cpu, 0.0)
        for number, plan in enumerate([] if spec.tasks[index].local_only else plans):
            distance_km = max(abs(job.position - plan.access_points[0][0]), 10) / 1000
            gain = job.fading[index * len(plans) + number] / 10 ** ((128.1 + 37.6 * log10(distance_km)) / 10)
            upload_s = bits / (plan.bandwidth_hz * log2(1 + power_w * gain / noise_w))
            sent_s = max(now, radios[number].free_s) + upload_s
            for server in servers[number]:
                end_s = max(sent_s, server.free_s) + cycles / server.speed_hz + upload_s * spec.result_share
                if end_s < best[0]:
                    best = (end_s, number, server, upload_s)
        end_s, number, server, upload_s = best
        compute_s, return_s = cycles / server.speed_hz, upload_s * spec.result_share
        server.free_s = end_s - return_s
        if number is None:
            energy_j = scenario.terminals.capacitance * cycles * server.speed_hz**2
        else:
            energy_j = power_w * upload_s + plans[number].power_w * (compute_s + return_s)
            radios[number].free_s = max(now, radios[number].free_s) + upload_s
            with radios[number].resource.request() as turn:
                yield turn
                yield env.timeout(upload_s)
        with server.resource.request() as turn:
            yield turn
            yield env.timeout(compute_s)
        if return_s:
            yield env.timeout(return_s)
        records.append((job.id, spec.tasks[index].name, env.now, energy_j))

    def handle(job: Job):
        started = {}
        for index, node in enumerate(spec.tasks):
            started[node.name] = env.process(task(job, index, [started[name] for name in node.after]))
        yield env.all_of(started.values())

    _feed(env, generate_jobs(scenario, seed, None), handle)
    return records


def _candidates(queues: list[float], count: int, luck: int) -> list[int]:
    """P_load by rejection, on the same random bits as the testbed's."""
    total, chosen = sum(queues), []
    while len(chosen) < count:
        luck = (luck * 6364136223846793005 + 1442695040888963407) % 2**64
        index = (luck >> 40) * len(queues) >> 24
        if index not in chosen and (luck >> 16) % 2**24 / 2**24 * total >= queues[index]:
            chosen.append(index)
    return chosen


def _whole_frames(frames: int, waits_s: list[float], frames_per_s: list[float]) -> list[int]:
    """Water-filling, rounded by largest remainder."""
    used = sorted(range(len(waits_s)), key=waits_s.__getitem__)
    while True:
        level_s = (frames + sum(waits_s[i] * frames_per_s[i] for i in used)) / sum(frames_per_s[i] for i in used)
        if level_s > waits_s[used[-1]]:
            break
        used.pop()
    exact = [max(0.0, (level_s - wait) * rate) for wait, rate in zip(waits_s, frames_per_s, strict=True)]
    counts = [int(amount) for amount in exact]
    for index in sorted(range(len(exact)), key=lambda i: round(counts[i] - exact[i], 9))[: frames - sum(counts)]:
        counts[index] += 1
    return counts


def rail(scenario: Scenario, seed: int) -> Records:
    """`hsr-hetero` under `water-filling`."""
    env, records = simpy.Environment(), []
    layout, trains = lay_out(scenario, seed), movement_of(scenario, seed)
    servers = [Server(env, plan.clock_hz) for plan in layout.servers.values()]
    stations = [plan.position for plan in layout.servers.values()]
    radio, item_cycles, slot_s = scenario.radio, scenario.item_cycles, scenario.jobs.slot_s

    def part(server: Server, ready_s: float, compute_s: float):
        with server.resource.request() as turn:  # the place in the queue is taken at dispatch
            yield turn
            yield env.timeout(max(0.0, ready_s - env.now) + compute_s)

    def queue(server: Server, ready_s: float, frames: int) -> tuple[simpy.Process, float]:
        compute_s = frames * item_cycles / server.speed_hz
        server.free_s = max(server.free_s, ready_s) + compute_s
        return env.process(part(server, ready_s, compute_s)), compute_s

    def background():
        spec, rng, bursting = scenario.background, stream(seed, "background"), [False] * len(servers)
        for slot in range(round(scenario.duration_s / slot_s)):
            for index, draw in enumerate(rng.random(len(servers)).tolist()):
                bursting[index] = draw >= spec.end_probability if bursting[index] else draw < spec.start_probability
                if bursting[index]:
                    frames = spec.share * slot_s * servers[index].speed_hz / item_cycles
                    queue(servers[index], env.now, round(frames * (slot + 1)) - round(frames * slot))
            yield env.timeout(slot_s)

    def handle(job: Job):
        position, now = trains.position(job.terminal, env.now), env.now
        distance_m = max(30.0, min(cmath.polar(position - station)[0] for station in stations))
        loss_db = 21.5 * log10(distance_m) + 44.2 + 20 * log10(radio.carrier_ghz / 5) + 4 * job.fading[0]
        snr = radio.power_w[1] * 10 ** ((30 - loss_db - radio.noise_dbm) / 10)
        upload_s = job.items[0] * scenario.work.item_mbit / (radio.bandwidth_mhz * log2(1 + snr))
        queues = [max(0.0, server.free_s - now) * server.speed_hz for server in servers]
        chosen = [servers[index] for index in _candidates(queues, scenario.candidates, job.luck)]
        waits_s = [max(0.0, server.free_s - now - upload_s) for server in chosen]
        counts = _whole_frames(job.items[0], waits_s, [server.speed_hz / item_cycles for server in chosen])
        parts = [queue(server, now + upload_s, count) for server, count in zip(chosen, counts, strict=True) if count]
        yield env.all_of([process for process, _ in parts])
        energy_j = radio.power_w[1] * upload_s + scenario.slice_power_w[0] * sum(busy_s for _, busy_s in parts)
        records.append((job.id, "task", env.now, energy_j))

    env.process(background())
    _feed(env, generate_jobs(scenario, seed, trains), handle)
    return records


MODELS = {"simple": ("least-loaded", simple), "dsso": ("minco", dsso), "hsr-hetero": ("water-filling", rail)}
"""By scenario: the policy that each models, and the model."""
