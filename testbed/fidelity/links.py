"""Links: real bytes with no work behind them, at changing rates and with competing senders."""

import numpy as np

from edge_worker.proto import worker_pb2 as pb
from testbed.backends.live import Flight, LiveBackend
from testbed.fidelity.rig import Probe, Rig, Sample, plain
from testbed.model.channel import urban_loss_db
from testbed.model.formulas import dbm_to_w, rate_bps
from testbed.scenario import Scenario
from testbed.scenario.schema import Mobility, Radio
from testbed.seeds import stream

LEAST_MBIT, MOST_MBIT = 0.1, 32.0
_BANDWIDTH_HZ, _POWER_W, _NOISE_DBM, _DISTANCE_M = 10e6, 0.2, -85.0, 50.0
_WALL_S = 20.0
_SLOW = 0.5
"""The link runs at this factor for the middle third of the check."""


class _BytesOnly(LiveBackend):
    """Items are Mbit here. The reply leaves as soon as the part may start."""

    def payload(self, flight: Flight) -> list[bytes]:
        return []

    def fill(self, order: pb.Part, flight: Flight) -> None:
        order.padding = bytes(round(flight.part.items * 1e6 / 8))


def _end_s(start_s: float, nominal_s: float, slow: tuple[float, float]) -> float:
    """When a transfer ends. Worked out here, apart from the engine's radio that it checks."""

    def carried(time_s: float) -> float:
        return time_s - (1 - _SLOW) * (min(max(time_s, slow[0]), slow[1]) - slow[0])

    knots = [0.0, *slow, 1e6]
    return float(np.interp(carried(start_s) + nominal_s, list(map(carried, knots)), knots))


def check_links(rig: Rig, scenario: Scenario) -> list[Sample]:
    rig.tune(scenario)
    span_s = _WALL_S / rig.dilation
    slow = (span_s / 3, 2 * span_s / 3)
    names = [name for name in rig.crew.names if name.startswith("es-")]
    bare = plain(
        scenario,
        slices=[{"name": "link", "servers": dict.fromkeys(names, 1), "access_points_m": [[_DISTANCE_M, 0]]}],
        mobility=Mobility(),
        radio=Radio(bandwidth_mhz=_BANDWIDTH_HZ / 1e6, power_w=(_POWER_W, _POWER_W), noise_dbm=_NOISE_DBM),
        faults=[{"kind": "degrade", "target": "link", "at_s": slow[0], "for_s": span_s / 3, "factor": _SLOW}],
        work={"item_mbit": 1, "continuous": True},
        jobs__cycles_per_bit=1e-6,
    )
    rng = stream(rig.seed, "fidelity links")
    gain_per_w = 10 ** (-urban_loss_db(_DISTANCE_M) / 10) / dbm_to_w(_NOISE_DBM)
    probes: list[Probe] = []
    ideals: list[tuple[str, float, float]] = []
    arrival_s = free_s = 0.05
    while arrival_s < span_s:
        for _ in range(rng.choice([1, 3])):
            mbit, fading = float(np.exp(rng.uniform(*np.log([LEAST_MBIT, MOST_MBIT])))), rng.uniform(0.1, 3)
            start_s = max(arrival_s, free_s)
            free_s = _end_s(start_s, mbit * 1e6 / rate_bps(_BANDWIDTH_HZ, _POWER_W, gain_per_w * fading), slow)
            probes.append(Probe(arrival_s, mbit, "link", names[len(probes) % len(names)], fading=fading))
            ideals.append(("competing" if start_s > arrival_s else "alone", start_s, free_s))
            arrival_s += 1e-4
        arrival_s = free_s + 0.03 / rig.dilation
    timings, wall = rig.probe("links", bare, probes, _BytesOnly), rig.dilation
    samples = []
    for timing in timings:
        condition, start_s, end_s = ideals[timing.task]
        ideal_s, observed_s = (end_s - start_s) * wall, timing.observed_s - start_s * wall
        samples.append(Sample("link", condition, probes[timing.task].items, ideal_s, observed_s))
    return samples
