"""The options for a task: routes to each slice, and their prices at a power or frequency."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import Literal

from msgspec import Struct

from testbed.engine.ledger import Clock, Lane
from testbed.engine.radio import AccessPoint, Slice
from testbed.engine.state import Task
from testbed.engine.views import Option
from testbed.model.allocation import cheapest_frequency_hz, cheapest_power_w, least_frequency_hz, least_power_w
from testbed.model.formulas import dbm_to_w, local_energy_j, offload_energy_j, rate_bps, weighted_cost
from testbed.model.selection import select_by_load
from testbed.scenario.layout import LOCAL
from testbed.scenario.schema import Scenario
from testbed.world.jobs import Job, channel_of
from testbed.world.mobility import Movement

Allocation = Literal["balanced", "fastest", "frugal"]
SLACK_S = 1e-9
"""Finishing this far past a deadline is rounding, not lateness."""


class Route(Struct, eq=False, gc=False):
    """A task's way to a slice as it stands now, whatever the power. Without a slice, its way to the terminal's CPU."""

    pricer: Pricer
    task: Task
    servers: Sequence[Lane]
    slice: Slice | None = None
    point: AccessPoint | None = None
    send_s: float = 0.0
    gain_per_w: float = 0.0
    position: complex = 0j
    fading: float = 0.0


class Pricer:
    def __init__(self, scenario: Scenario, clock: Clock, movement: Movement | None) -> None:
        radio, terminals, weights = scenario.radio, scenario.terminals, scenario.weights
        self.clock = clock
        self.movement = movement
        self.candidates = scenario.candidates or scenario.servers.count
        self.item_bits = scenario.work.item_mbit * 1e6
        self.item_cycles = scenario.item_cycles
        self.result_share = scenario.jobs.result_share
        self.slice_count = scenario.slice_count
        self.gain = channel_of(scenario).gain
        self.noise_w = dbm_to_w(radio.noise_dbm)
        self.least_w, self.most_w = radio.power_w
        self.shared = radio.access == "shared"
        self.sender_share = radio.sender_share
        self.fixed_upload_s = radio.upload_s
        self.backhaul_s = radio.backhaul_s
        self.handover_s = radio.handover_s
        self.time_weight, self.energy_weight = weights.time, weights.energy
        self.capacitance = terminals.capacitance
        self.least_hz = terminals.min_clock_ghz * 1e9
        self.cheapest_hz = cheapest_frequency_hz(terminals.capacitance, weights.time, weights.energy)

    def position(self, job: Job) -> complex:
        return self.movement.position(job.terminal, self.clock.now_s) if self.movement else job.position

    def route(self, task: Task, slice: Slice) -> Route:
        job, now = task.job, self.clock.now_s
        link = task.stage.index * self.slice_count + slice.index
        servers: Sequence[Lane] = slice.up_lanes
        if len(servers) > self.candidates:
            servers = select_by_load(servers, self.candidates, job.luck * (2 * link + 1))
        position = self.position(job) if self.movement else job.position
        if len(slice.points) == 1:
            point = slice.points[0]
        else:
            point = slice.nearest(job.terminal, position)
            if slice.attached.get(job.terminal, point) is not point:
                now += self.handover_s
        send_s = point.free_s if point.free_s > now else now
        noise_w = self.noise_w
        if self.shared:
            send_s = max([send_s, *(other.end_s for other in slice.senders if other.terminal == job.terminal)])
            for other in slice.senders:
                if other.start_s <= send_s < other.end_s:
                    noise_w += other.power_w * self.gain(abs(other.position - point.position), other.fading)
        if self.fixed_upload_s:
            return Route(self, task, servers, slice, point, send_s)
        fading = job.fading[link]
        gain_per_w = self.gain(abs(position - point.position), fading) / noise_w
        return Route(self, task, servers, slice, point, send_s, gain_per_w, position, fading)

    def airtime_s(self, route: Route, slice: Slice, power_w: float) -> float:
        """The upload's time on an unharmed link."""
        if self.fixed_upload_s:
            return self.fixed_upload_s
        rate = rate_bps(slice.bandwidth_hz * self.sender_share, power_w, route.gain_per_w)
        return route.task.items * self.item_bits / (rate or 1e-9)  # so weak a signal that its rate rounds to 0

    def offer(self, route: Route, slice: Slice, allocation: Allocation) -> Option:
        """The slice at the power that `allocation` asks for."""
        power_w = self.most_w
        if self.least_w < power_w and allocation != "fastest":
            power_w = self.least_w
            if allocation == "balanced" and not self.fixed_upload_s:
                power_w = cheapest_power_w(route.gain_per_w, self.time_weight, self.energy_weight, power_w, self.most_w)
            option = self._price(route, slice, power_w)
            if option.meets_deadline or self.fixed_upload_s:
                return option
            bandwidth_hz = slice.bandwidth_hz * self.sender_share * slice.rate_factor
            bits = route.task.items * self.item_bits
            needed_w = least_power_w(bits, self._upload_budget_s(route, slice), bandwidth_hz, route.gain_per_w)
            power_w = min(max(needed_w, power_w), self.most_w)
        return self._price(route, slice, power_w)

    def offer_local(self, task: Task, lane: Lane, allocation: Allocation) -> Option:
        frequency_hz = lane.speed_hz
        if allocation != "fastest":
            budget_s = task.due_s - max(lane.free_s, self.clock.now_s)
            floor_hz = max(self.least_hz, self.cheapest_hz) if allocation == "balanced" else self.least_hz
            frequency_hz = min(max(least_frequency_hz(task.items * self.item_cycles, budget_s), floor_hz), frequency_hz)
        return self._price_local(Route(self, task, (lane,)), frequency_hz)

    def reprice(self, route: Route, setting: float) -> Option:
        """The route at a policy's own choice of power or frequency."""
        if route.slice is None:
            name, least, most = "frequency_hz", self.least_hz, route.servers[0].speed_hz
        else:
            name, least, most = "power_w", self.least_w, self.most_w
        if not least * (1 - 1e-6) <= setting <= most * (1 + 1e-6):
            raise ValueError(f"{name} is {setting:g}, outside this terminal's {least:g} to {most:g}")
        return self._price(route, route.slice, setting) if route.slice else self._price_local(route, setting)

    def _upload_budget_s(self, route: Route, slice: Slice) -> float:
        """The longest upload that meets the deadline. The result returns at the upload's rate."""
        assert route.point is not None
        task, share = route.task, self.result_share
        cycles = task.items * self.item_cycles
        budget_s = 0.0
        for lane in route.servers:
            hop_s = slice.delay_s + (0.0 if lane is route.point.lane else self.backhaul_s)
            latest_start_s = task.due_s - hop_s - cycles / lane.speed_hz
            if lane.free_s <= latest_start_s:
                after_queue_s = (latest_start_s - lane.free_s) / share if share else inf
                budget_s = max(budget_s, min((latest_start_s - hop_s - route.send_s) / (1 + share), after_queue_s))
        return budget_s

    def _price(self, route: Route, slice: Slice, power_w: float) -> Option:
        assert route.point is not None
        task, now, send_s = route.task, self.clock.now_s, route.send_s
        cycles = task.items * self.item_cycles
        unharmed_s = self.airtime_s(route, slice, power_w)
        air_s = unharmed_s / slice.rate_factor
        near, near_hop_s = route.point.lane, slice.delay_s
        far_hop_s = near_hop_s + self.backhaul_s
        sent_s = send_s + air_s
        best, best_end_s, best_hop_s, best_start_s = route.servers[0], inf, 0.0, 0.0
        for lane in route.servers:
            hop_s = near_hop_s if lane is near else far_hop_s
            start_s = sent_s + hop_s
            if lane.free_s > start_s:
                start_s = lane.free_s
            end_s = start_s + cycles / lane.speed_hz + hop_s
            if end_s < best_end_s:
                best, best_end_s, best_hop_s, best_start_s = lane, end_s, hop_s, start_s
        compute_s, back_s = cycles / best.speed_hz, air_s * self.result_share
        latency_s = best_end_s + back_s - now
        energy_j = offload_energy_j(air_s, power_w, compute_s + back_s, slice.power_w)
        # fmt: off
        return Option(
            slice.name, False, latency_s, energy_j,
            weighted_cost(latency_s, energy_j, self.time_weight, self.energy_weight),
            now + latency_s <= task.due_s + SLACK_S,
            send_s - now, air_s + best_hop_s, best_start_s - (sent_s + best_hop_s), compute_s, back_s + best_hop_s,
            power_w, 0.0, best, route.servers, slice.power_w, route.gain_per_w, route, unharmed_s,
        )
        # fmt: on

    def _price_local(self, route: Route, frequency_hz: float) -> Option:
        task, lane = route.task, route.servers[0]
        queue_s, compute_s = lane.wait_s, task.items * self.item_cycles / frequency_hz
        latency_s = queue_s + compute_s
        energy_j = local_energy_j(compute_s, frequency_hz, self.capacitance)
        # fmt: off
        return Option(
            LOCAL, True, latency_s, energy_j,
            weighted_cost(latency_s, energy_j, self.time_weight, self.energy_weight),
            self.clock.now_s + latency_s <= task.due_s + SLACK_S,
            0.0, 0.0, queue_s, compute_s, 0.0,
            0.0, frequency_hz, lane, route.servers, 0.0, 0.0, route, 0.0,
        )
        # fmt: on
