"""How --slices and --vcpu cut the servers."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from testbed import load_scenario
from testbed.scenario.layout import lay_out


def vcpus(**changes):
    """With 1 GHz clocks, a lane's speed in GHz is its vCPUs."""
    slices = lay_out(load_scenario("dsso", {"servers.clock_ghz": 1, **changes})).slices.values()
    return [{server: speed / 1e9 for server, speed in slice.speeds_hz.items()} for slice in slices]


def test_a_server_at_a_cut_hosts_two_lanes():
    expected = [{"es-1": 3, "es-2": 1}, {"es-2": 2, "es-3": 2}, {"es-3": 1, "es-4": 3}]
    assert vcpus(servers=4, vcpu=12, slices=3) == [pytest.approx(lanes) for lanes in expected]


def test_a_cut_between_servers_leaves_no_sliver():
    assert [list(lanes) for lanes in vcpus(servers=3, vcpu=0.3, slices=3)] == [["es-1"], ["es-2"], ["es-3"]]


def test_shared_slices_have_a_part_of_every_server():
    assert vcpus(servers=2, vcpu=8, slices=2, slicing="shared") == [{"es-1": 2, "es-2": 2}] * 2


def test_unstated_bandwidth_is_what_the_others_leave():
    slices = [{"servers": {"es-1": 1}, "bandwidth_share": 0.5}, {"servers": {"es-2": 1}}, {"servers": {"es-3": 1}}]
    plans = lay_out(load_scenario("dsso", {"slices": slices})).slices.values()
    assert [(plan.bandwidth_hz, plan.power_w) for plan in plans] == [(10e6, 2), (5e6, 3), (5e6, 4)]


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(1, 60), st.floats(0.01, 1000), st.integers(1, 60))
def test_slices_are_equal_and_use_every_server_exactly(servers, vcpu, slices):
    cut = vcpus(servers=servers, vcpu=vcpu, slices=slices)
    assert [sum(lanes.values()) for lanes in cut] == pytest.approx([vcpu / slices] * slices)
    used = [sum(lanes.get(f"es-{number + 1}", 0) for lanes in cut) for number in range(servers)]
    assert used == pytest.approx([vcpu / servers] * servers)
