"""Path loss and fading."""

from math import log10
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

_STATION_HEIGHT_M = 32.0
_TERMINAL_HEIGHT_M = 1.5
_LIGHT_M_PER_S = 3e8
_DEEPEST_FADE = 0.01  # -20 dB


def urban_loss_db(distance_m: float) -> float:
    return 128.1 + 37.6 * log10((distance_m if distance_m > 10 else 10.0) / 1000)


def d2a_breakpoint_m(carrier_ghz: float) -> float:
    return 4 * _STATION_HEIGHT_M * _TERMINAL_HEIGHT_M * carrier_ghz * 1e9 / _LIGHT_M_PER_S


def d2a_loss_db(distance_m: float, carrier_ghz: float, shadowing: float = 0.0) -> float:
    """WINNER II D2a. `shadowing` is a standard normal draw: 4 dB up to the breakpoint and 6 dB beyond."""
    distance, carrier = log10(distance_m if distance_m > 30 else 30.0), log10(carrier_ghz / 5)
    if distance_m <= d2a_breakpoint_m(carrier_ghz):
        return 21.5 * distance + 44.2 + 20 * carrier + 4 * shadowing
    heights = 18.5 * log10(_STATION_HEIGHT_M * _TERMINAL_HEIGHT_M)
    return 40 * distance + 10.5 - heights + 1.5 * carrier + 6 * shadowing


class Channel(Protocol):
    """Randomness is drawn apart from the gain, so that it depends on the seed and not on the policy."""

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> NDArray[np.float64]: ...

    def gain(self, distance_m: float, draw: float) -> float: ...


class UrbanChannel:
    """Macro-cell path loss with Rayleigh fading."""

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> NDArray[np.float64]:
        return np.maximum(rng.standard_exponential(shape), _DEEPEST_FADE)

    def gain(self, distance_m: float, draw: float) -> float:
        return draw * 10 ** (-0.1 * urban_loss_db(distance_m))


class RailChannel:
    """WINNER II D2a with log-normal shadowing."""

    def __init__(self, carrier_ghz: float) -> None:
        self.carrier_ghz = carrier_ghz

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> NDArray[np.float64]:
        return rng.standard_normal(shape)

    def gain(self, distance_m: float, draw: float) -> float:
        return 10 ** (-0.1 * d2a_loss_db(distance_m, self.carrier_ghz, draw))
