"""Rate, energy and cost."""

from math import log2


def dbm_to_w(dbm: float) -> float:
    return 10 ** (dbm / 10) / 1000


def rate_bps(bandwidth_hz: float, power_w: float, gain_per_w: float) -> float:
    """Shannon rate: DSSO eq. 4 and rail eqs. 6-7. `gain_per_w` is the gain over noise plus interference."""
    return bandwidth_hz * log2(1 + power_w * gain_per_w)


def local_energy_j(compute_s: float, frequency_hz: float, capacitance: float) -> float:
    """Dynamic CPU energy: DSSO eq. 3 with the capacitance that the paper omits, and cycles as time x clock."""
    return capacitance * compute_s * frequency_hz**3


def offload_energy_j(upload_s: float, power_w: float, service_s: float, slice_power_w: float) -> float:
    """DSSO eqs. 9-11. `service_s` is execution plus the result's return; waiting costs nothing."""
    return power_w * upload_s + slice_power_w * service_s


def weighted_cost(latency_s: float, energy_j: float, time_weight: float, energy_weight: float) -> float:
    """DSSO eq. 21, with time where the paper repeats energy."""
    return time_weight * latency_s + energy_weight * energy_j
