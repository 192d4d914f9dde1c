"""Transmit power and CPU frequency: the cheapest, and the least that meets a time budget."""

from math import inf, log

_TOLERANCE_W = 1e-6


def cheapest_power_w(
    gain_per_w: float, time_weight: float, energy_weight: float, least_w: float, most_w: float
) -> float:
    """The power that minimises (time_weight + energy_weight p) / rate(p), by bisection on its slope."""
    low, high = least_w, most_w
    while high - low > _TOLERANCE_W:
        power = 0.5 * (low + high)
        snr = 1.0 + gain_per_w * power
        if energy_weight * snr * log(snr) > (time_weight + energy_weight * power) * gain_per_w:
            high = power
        else:
            low = power
    return high


def least_power_w(bits: float, budget_s: float, bandwidth_hz: float, gain_per_w: float) -> float:
    """The power that carries `bits` in exactly `budget_s`; infinite where none does."""
    if budget_s <= 0 or bits > 500 * bandwidth_hz * budget_s:  # the second keeps the power of 2 finite
        return inf
    return float((2 ** (bits / (bandwidth_hz * budget_s)) - 1) / gain_per_w)


def cheapest_frequency_hz(capacitance: float, time_weight: float, energy_weight: float) -> float:
    """The clock that minimises weighted time plus energy. This slope's root has a closed form."""
    if energy_weight == 0:
        return inf
    return float((time_weight / (2 * energy_weight * capacitance)) ** (1 / 3))


def least_frequency_hz(cycles: float, budget_s: float) -> float:
    return cycles / budget_s if budget_s > 0 else inf
