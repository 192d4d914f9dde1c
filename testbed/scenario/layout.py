"""A scenario's servers and slices, spelled out."""

import cmath
from dataclasses import dataclass
from math import pi

from testbed.errors import InputError
from testbed.scenario.schema import Scenario, Slice, repeated
from testbed.seeds import stream

TERMINALS_WORKER = "terminals"
LOCAL = "local"
_ROUNDING = 1e-9


@dataclass(frozen=True)
class ServerPlan:
    name: str
    vcpu: float
    clock_hz: float
    memory_gb: float
    position: complex | None


@dataclass(frozen=True)
class SlicePlan:
    name: str
    bandwidth_hz: float
    power_w: float
    speeds_hz: dict[str, float]
    """The speed of its lane on each server."""
    access_points: list[tuple[complex, str | None]]
    """Each one's position, and the server that stands there."""


@dataclass(frozen=True)
class Layout:
    servers: dict[str, ServerPlan]
    slices: dict[str, SlicePlan]


def terminal_name(index: int) -> str:
    return f"terminal-{index + 1}"


def ring_radius_m(scenario: Scenario) -> float:
    return scenario.servers.count * scenario.mobility.station_spacing_m / (2 * pi)


def lay_out(scenario: Scenario, seed: int = 0) -> Layout:
    servers = _servers(scenario, seed)
    stated = scenario.slices
    specs = stated if isinstance(stated, list) else _equal_slices(stated, scenario.slicing, servers)
    _check_shares(specs, servers)
    claimed = [spec.bandwidth_share for spec in specs if spec.bandwidth_share]
    unstated = len(specs) - len(claimed)
    if sum(claimed) > 1 + (-_ROUNDING if unstated else _ROUNDING):
        raise InputError(f"slices: bandwidth shares add up to {sum(claimed):g}; all slices must fit in 1")
    first_w, last_w = scenario.slice_power_w
    slices: dict[str, SlicePlan] = {}
    for index, spec in enumerate(specs):
        name = spec.name or f"slice-{index + 1}"
        if name in slices or name == LOCAL:
            raise InputError(f'slices[{index}].name: "{name}" is taken')
        along = index / (len(specs) - 1) if len(specs) > 1 else 0.5
        slices[name] = SlicePlan(
            name,
            scenario.radio.bandwidth_mhz * 1e6 * (spec.bandwidth_share or (1 - sum(claimed)) / unstated),
            first_w + along * (last_w - first_w) if spec.power_w is None else spec.power_w,
            {key: share * servers[key].vcpu * servers[key].clock_hz for key, share in spec.servers.items()},
            _access_points(scenario, spec, (index + 0.5) / len(specs), servers),
        )
    return Layout(servers, slices)


def _servers(scenario: Scenario, seed: int) -> dict[str, ServerPlan]:
    spec, count = scenario.servers, scenario.servers.count
    clocks = repeated(spec.clock_ghz, count)
    if spec.shuffle:
        stream(seed, "servers").shuffle(clocks)
    vcpus = repeated([spec.total_vcpu / count] if spec.total_vcpu else spec.vcpu, count)
    positions: list[complex | None] = [None] * count
    if spec.positions_m is not None:
        if len(spec.positions_m) != count:
            raise InputError(f"servers.positions_m: {len(spec.positions_m)} positions for {count} servers")
        positions = [complex(*point) for point in spec.positions_m]
    elif scenario.mobility.model == "ring":
        radius = ring_radius_m(scenario) + scenario.mobility.station_offset_m
        positions = [cmath.rect(radius, 2 * pi * index / count) for index in range(count)]
    rows = zip(vcpus, clocks, repeated(spec.memory_gb, count), positions, strict=True)
    return {
        f"es-{number}": ServerPlan(f"es-{number}", vcpu, clock * 1e9, memory, position)
        for number, (vcpu, clock, memory, position) in enumerate(rows, 1)
    }


def _equal_slices(count: int, slicing: str, servers: dict[str, ServerPlan]) -> list[Slice]:
    if slicing == "shared":
        if count * len(servers) > 100_000:
            raise InputError(f"slices: {count} slices on each of {len(servers)} servers is over 100000 lanes")
        return [Slice.model_construct(servers=dict.fromkeys(servers, 1 / count))] * count
    piece = sum(server.vcpu for server in servers.values()) / count
    shares: list[dict[str, float]] = [{} for _ in range(count)]
    start = 0.0
    for server in servers.values():
        end = start + server.vcpu
        for index in range(min(int(start / piece), count - 1), min(int(end / piece) + 1, count)):
            overlap = min(end, (index + 1) * piece) - max(start, index * piece)
            if overlap > 1e-6 * min(piece, server.vcpu):  # less than that is rounding at a cut
                shares[index][server.name] = round(overlap / server.vcpu, 10)
        start = end
    return [Slice.model_construct(servers=share) for share in shares]


def _check_shares(specs: list[Slice], servers: dict[str, ServerPlan]) -> None:
    used = dict.fromkeys(servers, 0.0)
    for index, spec in enumerate(specs):
        for name, share in spec.servers.items():
            if name not in used:
                raise InputError(f'slices[{index}].servers: there is no server "{name}" ({listing(servers)})')
            used[name] += share
            if used[name] > 1 + 1e-6:
                raise InputError(f"slices[{index}].servers: shares of {name} add up to {used[name]:g}, over 1")


def listing(servers: dict[str, ServerPlan]) -> str:
    return f"servers: es-1 ... es-{len(servers)}"


def _access_points(
    scenario: Scenario, spec: Slice, across: float, servers: dict[str, ServerPlan]
) -> list[tuple[complex, str | None]]:
    if spec.access_points_m:
        return [(complex(*point), None) for point in spec.access_points_m]
    stations: list[tuple[complex, str | None]] = [
        (position, name) for name in spec.servers if (position := servers[name].position) is not None
    ]
    (width, height), count = scenario.mobility.area_m, scenario.radio.access_points
    return stations or [(complex(width * across, height * (row + 0.5) / count), None) for row in range(count)]
