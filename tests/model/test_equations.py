"""The papers' equations against worked examples that were computed apart from this code."""

from collections import Counter
from math import log2
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from testbed.model import allocation, channel, formulas
from testbed.model.selection import select_by_load
from testbed.model.splitting import largest_remainder, water_filling, water_level_s, whole_items

NOISE_W = 3.1622776601683794e-12
seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("distance_m", "carrier_ghz", "breakpoint_m", "loss_db", "rate_bps"),
    [
        (50, 3.5, 2240, 77.62981589350954, 1507169081.9162788),
        (100, 3.5, 2240, 84.10196080028514, 1292183485.2429914),
        (200, 3.5, 2240, 90.57410570706074, 1077247393.8612633),
        (100, 5.0, 3200, 87.2, 1189288199.7259262),
        (200, 2.0, 1280, 85.71334473333485, 1238662821.3433735),
        (3000, 3.5, 2240, 118.24953435735952, 199483410.96968657),
    ],
)
def test_winner_d2a_gives_the_worked_rates(distance_m, carrier_ghz, breakpoint_m, loss_db, rate_bps):
    assert channel.d2a_breakpoint_m(carrier_ghz) == approx(breakpoint_m)
    assert channel.d2a_loss_db(distance_m, carrier_ghz) == approx(loss_db)
    gain_per_w = channel.RailChannel(carrier_ghz).gain(distance_m, 0.0) / formulas.dbm_to_w(-100)
    assert formulas.rate_bps(100e6, formulas.dbm_to_w(23), gain_per_w) == approx(rate_bps)


def test_shadowing_is_4_db_before_the_breakpoint_and_6_db_beyond():
    assert channel.d2a_loss_db(100, 3.5, 1) - channel.d2a_loss_db(100, 3.5) == approx(4)
    assert channel.d2a_loss_db(3000, 3.5, 1) - channel.d2a_loss_db(3000, 3.5) == approx(6)


def test_urban_loss_is_floored_at_ten_metres():
    assert [channel.urban_loss_db(metres) for metres in (1000, 10, 0)] == approx([128.1, 52.9, 52.9])


def test_an_interferer_lowers_the_rate_as_in_eq_4():
    assert formulas.rate_bps(10e6, 0.2, 1e-8 / NOISE_W) == approx(93070995.36897391)
    assert formulas.rate_bps(10e6, 0.2, 1e-8 / (NOISE_W + 0.1 * 1e-10)) == approx(72569104.98804009)


def test_energy_and_cost_match_the_worked_examples():
    assert formulas.local_energy_j(32e6 * 40 / 1.8e9, 1.8e9, 1e-28) == approx(0.41472)
    assert formulas.offload_energy_j(0.12, 0.2, 0.04658780709736124 + 0.006, 2) == approx(0.12917561419472248)
    assert formulas.weighted_cost(0.7111111111111111, 0.41472, 0.55, 0.45) == approx(0.5777351111111111)


def test_allocation_matches_the_worked_examples():
    gain_per_w = 1e-8 / NOISE_W
    assert allocation.cheapest_frequency_hz(1e-28, 0.55, 0.45) == approx(1828268850.8108706)
    assert allocation.cheapest_power_w(gain_per_w, 0.55, 0.45, 0.01, 1) == approx(0.2199929214505365, abs=1e-6)
    assert allocation.least_power_w(9.6e6, 0.12, 10e6, gain_per_w) == approx(0.08063808033429366)


@seeded
@given(st.floats(1, 1e7), st.floats(0, 1))
def test_no_power_on_a_fine_grid_costs_less_than_the_bisected_one(gain_per_w, time_weight):
    def cost(power_w):
        return (time_weight + (1 - time_weight) * power_w) / log2(1 + gain_per_w * power_w)

    found = allocation.cheapest_power_w(gain_per_w, time_weight, 1 - time_weight, 0.01, 1)
    assert 0.01 <= found <= 1
    assert cost(found) <= min(map(cost, np.linspace(0.01, 1, 300))) * (1 + 1e-4)


def test_water_filling_matches_the_worked_example():
    waits_s, speeds_hz = [0.2, 0.0, 1.2], [10e9, 5e9, 10e9]
    assert water_level_s(11.55e9, waits_s, speeds_hz) == approx(0.9033333333333334)
    assert water_filling(11.55e9, waits_s, speeds_hz) == approx([0.608946608946609, 0.3910533910533911, 0])


@seeded
@given(st.floats(1e6, 1e11), st.lists(st.tuples(st.floats(0, 10), st.floats(1e8, 1e11)), min_size=1, max_size=12))
def test_water_filling_ends_together_and_leaves_out_only_servers_that_start_later(cycles, servers):
    waits_s, speeds_hz = zip(*servers, strict=True)
    ratios = water_filling(cycles, waits_s, speeds_hz)
    ends_s = [wait + ratio * cycles / speed for (wait, speed), ratio in zip(servers, ratios, strict=True) if ratio]
    assert sum(ratios) == approx(1)
    assert min(ends_s) == approx(max(ends_s))
    assert all(wait >= max(ends_s) * (1 - 1e-6) for wait, ratio in zip(waits_s, ratios, strict=True) if not ratio)


@seeded
@given(st.integers(1, 10_000), st.lists(st.floats(0, 1), min_size=1, max_size=12).filter(lambda w: sum(w) > 1e-3))
def test_rounding_keeps_the_total_and_moves_no_part_by_a_whole_frame(total, weights):
    ratios = [weight / sum(weights) for weight in weights]
    counts = largest_remainder(total, ratios)
    assert sum(counts) == total
    assert all(abs(count - ratio * total) < 1 + 1e-6 for count, ratio in zip(counts, ratios, strict=True))


def test_a_jobs_frames_are_dealt_to_its_tasks_without_loss():
    assert whole_items(np.array([20.2, 39.8]), [0.05, 0.3, 0.3, 0.3, 0.05]).tolist() == [
        [1, 6, 6, 6, 1],
        [2, 12, 12, 12, 2],
    ]


@pytest.mark.parametrize(
    ("queues", "expected"), [([0, 1e9, 3e9, 6e9], [1 / 3, 0.3, 0.7 / 3, 0.4 / 3]), ([0, 0, 0, 0], [0.25] * 4)]
)
def test_p_load_draws_with_the_probabilities_of_eq_9(queues, expected):
    servers = [SimpleNamespace(number=number, queued_cycles=queue) for number, queue in enumerate(queues)]
    lucks = np.random.default_rng(0).bit_generator.random_raw(40_000).tolist()
    drawn = [[server.number for server in select_by_load(servers, 2, luck)] for luck in lucks]
    firsts, seconds = Counter(pair[0] for pair in drawn), Counter(pair[1] for pair in drawn if pair[0] == 0)
    assert [firsts[number] / len(drawn) for number in range(4)] == approx(expected, abs=0.008)
    without_first = [0, *(share / (1 - expected[0]) for share in expected[1:])]
    assert [seconds[number] / firsts[0] for number in range(4)] == approx(without_first, abs=0.015)
