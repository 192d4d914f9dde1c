"""Every key of a scenario file. The docstrings become the JSON Schema's descriptions."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from testbed.scenario.fields import (
    Count,
    Each,
    Gigahertz,
    Items,
    Name,
    NonNegative,
    Number,
    Pair,
    Point,
    Positive,
    Range,
    Section,
    Share,
    at_most,
)

MAX_SERVERS = 10_000
MAX_SLICES = 1_000
MAX_TERMINALS = 100_000
MAX_TASKS = 1_000
MAX_FAULTS = 5_000


class Servers(Section):
    """The edge servers, named es-1, es-2 and so on."""

    count: Annotated[Count, Field(le=MAX_SERVERS)]
    """How many there are."""
    clock_ghz: Annotated[Each[Gigahertz], Field(min_length=1)]
    """Clock rates. A shorter list repeats."""
    vcpu: Annotated[Each[Positive], Field(min_length=1)] = [1.0]
    """vCPUs of each server, unless total_vcpu is set. A shorter list repeats."""
    total_vcpu: Positive | None = None
    """vCPUs over all servers, dealt equally."""
    memory_gb: Annotated[Each[Positive], Field(min_length=1)] = [4.0]
    """Each pod's memory limit on Kubernetes."""
    shuffle: bool = False
    """Deal the clock rates in an order that depends on the seed."""
    positions_m: Items[Point] | None = None
    """Where each server's base station stands. Ring mobility places them by itself."""


class Slice(Section):
    """A share of the band and of some servers."""

    name: Name | None = None
    """By default slice-1, slice-2 and so on."""
    servers: Annotated[dict[str, Share], Field(min_length=1)]
    """The share of each server's vCPUs, such as {es-1: 1, es-2: 0.5}."""
    bandwidth_share: Share | None = None
    """By default an equal part of what the other slices leave."""
    power_w: NonNegative | None = None
    """By default from slice_power_w."""
    access_points_m: Annotated[Items[Point], Field(min_length=1)] | None = None
    """By default as radio.access_points says."""


class Terminals(Section):
    """The vehicles or trains, named terminal-1, terminal-2 and so on."""

    count: Annotated[Count, Field(le=MAX_TERMINALS)]
    """How many there are."""
    clock_ghz: Each[Gigahertz] = []
    """Top clock rates; a shorter list repeats. Empty means that terminals have no CPU."""
    min_clock_ghz: Positive = 0.4
    """The least clock rate that a policy may choose."""
    capacitance: Annotated[float, Field(ge=1e-40, le=1e-15)] = 1e-28
    """Kappa: a cycle at f Hz costs kappa f^2 joules."""
    pinned: dict[str, str] = {}
    """Terminals that may use one slice only, such as {terminal-1: slice-2}."""


class Mobility(Section):
    """Where terminals are."""

    model: Literal["scattered", "driving", "ring", "sumo"] = "scattered"
    """scattered: a new uniform position for each job. driving: straight lines that reflect at the area's
    edge. ring: a circular track past every server. sumo: a floating-car-data trace."""
    area_m: Pair[Positive] = (200.0, 200.0)
    """Width and height, for scattered and driving."""
    speed_m_per_s: Range[NonNegative] = (0.0, 30.0)
    """Each terminal draws a constant speed, for driving and ring."""
    station_spacing_m: Positive = 400.0
    """Track between stations on the ring."""
    station_offset_m: NonNegative = 50.0
    """From the ring's track to a station."""
    file: Path | None = None
    """The trace for sumo, relative to the scenario file."""
    stay_s: Positive = 60.0
    """Mean time that a terminal stays before it leaves, when away_s is set."""
    away_s: Positive | None = None
    """Mean time that a terminal is away and makes no jobs. Unset, terminals never leave."""


class Radio(Section):
    """The uplink."""

    bandwidth_mhz: Annotated[Positive, at_most(100_000, "MHz")] = 20.0
    """Over all slices."""
    channel: Literal["urban", "winner-d2a"] = "urban"
    """urban: 128.1 + 37.6 log10(km) with Rayleigh fading. winner-d2a: rural rail, with shadowing."""
    carrier_ghz: Gigahertz = 3.5
    """For winner-d2a."""
    noise_dbm: Annotated[Number, Field(ge=-200, le=0)] = -85.0
    """Noise power over a slice's band."""
    power_w: Range[Positive] = (0.01, 1.0)
    """The transmit powers that a policy may choose."""
    access: Literal["exclusive", "shared", "dedicated"] = "exclusive"
    """exclusive: one sender at a time for each access point, first come first served. shared: senders start
    at once and interfere (DSSO eq. 4). dedicated: each upload has the band to itself."""
    sender_share: Share = 1.0
    """Rho in eq. 4: the part of its slice's band that a sender uses."""
    access_points: Annotated[Count, Field(le=1000)] = 1
    """For each slice, spread over the area. Where servers have positions, their stations serve instead."""
    upload_s: Positive | None = None
    """A fixed time for every upload, in place of the channel."""
    backhaul_s: NonNegative = 0.0
    """From an access point to any server but its own."""
    handover_s: NonNegative = 0.0
    """Paid by an upload or a result when the terminal has changed access point."""


class Task(Section):
    """One node of the job's DAG."""

    name: Name
    """Unique within the job."""
    share: Share
    """Its part of the job's size. Shares add up to 1."""
    after: Items[Name] = []
    """The tasks that must finish first."""
    local_only: bool = False
    """It must run on the terminal."""


class Jobs(Section):
    """What terminals produce."""

    arrivals: Literal["poisson", "slotted", "trace"] = "poisson"
    """poisson: rate_per_s. slotted: one job for each terminal and slot, summed over its passengers.
    trace: replayed from a CSV file."""
    rate_per_s: Annotated[Each[Positive], Field(min_length=1)] = [0.5]
    """Jobs a second for each terminal, for poisson. A shorter list repeats."""
    slot_s: Positive = 0.5
    """For slotted arrivals and background load."""
    passengers: Annotated[Positive, Field(le=10_000)] = 30.0
    """Mean passenger tasks for each terminal and slot, for slotted."""
    file: Path | None = None
    """The trace, relative to the scenario file."""
    size_mbit: Range[Positive]
    """Uniform input size of a job, or of one passenger's task."""
    size_distribution: Literal["uniform", "exponential"] = "uniform"
    """exponential takes the middle of size_mbit as its mean."""
    deadline_s: Range[Positive]
    """Uniform, counted from the job's arrival."""
    cycles_per_bit: Positive
    """Work for each input bit."""
    result_share: Annotated[NonNegative, Field(le=1000)] = 0.0
    """The size of an offloaded task's result, over that of its input."""
    task_deadline_share: Share = 1.0
    """A task is due at this times the job's deadline times the shares up to and including its own."""
    tasks: Annotated[Items[Task], Field(min_length=1, max_length=MAX_TASKS)] = Field(
        default_factory=lambda: [Task(name="task", share=1.0)]
    )
    """The DAG."""


class Work(Section):
    """The real work behind the modelled cycles."""

    item_mbit: Annotated[float, Field(ge=0.001, le=100)] = 1.1
    """The size of one frame. Tasks and their parts are whole frames."""
    continuous: bool = False
    """Let tasks and parts have any size."""
    pacing: Literal["measured", "modelled"] = "measured"
    """measured: a reply leaves after the work's own CPU time over the lane's share of a core.
    modelled: after cycles over speed."""


class Background(Section):
    """Other tenants' work, in bursts that start and end at random for each server and slot."""

    share: Positive = 0.75
    """The part of a server's slot that a burst queues."""
    start_probability: Share = 0.025
    """For each idle server and slot."""
    end_probability: Share = 0.1
    """For each bursting server and slot."""


class Weights(Section):
    """Cost = time x seconds + energy x joules."""

    time: NonNegative = 0.55
    """Beta_t."""
    energy: NonNegative = 0.45
    """Beta_e."""


class Fault(Section):
    """Something that goes wrong on purpose."""

    kind: Literal["crash", "slow", "hang", "cut", "degrade", "delay", "resize"]
    """crash, slow and hang take a server. cut, degrade and delay take a slice's link; resize, its vCPUs."""
    target: Name
    """The server or slice."""
    at_s: NonNegative
    """When it starts."""
    for_s: Positive | None = None
    """How long it lasts. Unset, it never ends."""
    factor: Annotated[Positive, Field(ge=1e-3, le=100)] | None = None
    """What slow, degrade and resize multiply the speed or rate by."""
    delay_s: Positive | None = None
    """What delay adds to every upload and result."""

    @model_validator(mode="after")
    def _has_its_own_keys(self) -> Self:
        for key, kinds in {"factor": ("slow", "degrade", "resize"), "delay_s": ("delay",)}.items():
            if (getattr(self, key) is None) == (self.kind in kinds):
                raise ValueError(f"a {self.kind} fault {'needs' if self.kind in kinds else 'takes no'} {key}")
        if self.kind != "resize" and (self.factor or 0) > 1:
            raise ValueError(f"a {self.kind} fault's factor is at most 1: 0.5 halves the speed")
        return self


class Limits(Section):
    """Bounds on overload. What they refuse is recorded as a failed job."""

    lane_tasks: Annotated[Count, Field(le=1_000_000)] = 10_000
    """Tasks waiting or running in one lane."""
    open_jobs: Annotated[Count, Field(le=1_000_000)] = 50_000
    """Jobs in the system."""
    drain_s: Positive | None = None
    """Time allowed after duration_s. By default ten times the duration, and at least 60 s."""
    attempts: Annotated[Count, Field(le=100)] = 3
    """Tries for a task whose server is lost."""


class Scenario(Section):
    """An edge system, its traffic and its faults."""

    version: Literal[1] = 1
    """The format's version."""
    name: Name
    """Shown in results. By default the file's name."""
    description: str = ""
    """One line about it."""
    duration_s: Positive
    """Emulated time in which jobs arrive."""
    load: Positive = 1.0
    """Multiplies the arrival rate."""
    servers: Servers
    slices: Annotated[
        Annotated[Count, Field(le=MAX_SLICES), Tag("<count>")]
        | Annotated[Items[Slice], Field(min_length=1, max_length=MAX_SLICES), Tag("<list>")],
        Discriminator(lambda value: "<list>" if isinstance(value, list) else "<count>"),
    ] = 1
    """A number of equal slices, or a list that states each."""
    slicing: Literal["cut", "shared"] = "cut"
    """For a number of slices. cut: vCPUs are lined up in server order and cut into equal pieces.
    shared: every slice has an equal part of every server."""
    slice_power_w: Pair[NonNegative] = (2.0, 4.0)
    """Power drawn while serving: linear from the first slice to the last."""
    candidates: Count | None = None
    """K: servers offered for each task, drawn by P_load. By default all of the slice's."""
    terminals: Terminals
    mobility: Mobility = Field(default_factory=Mobility)
    radio: Radio = Field(default_factory=Radio)
    jobs: Jobs
    work: Work = Field(default_factory=Work)
    background: Background | None = None
    weights: Weights = Field(default_factory=Weights)
    faults: Annotated[Items[Fault], Field(max_length=MAX_FAULTS)] = []
    """Planned faults."""
    on_failure: Literal["reroute", "retry", "drop"] = "reroute"
    """For a task whose server is lost. reroute: ask the policy again at once. retry: repeat the decision
    when its servers are back. drop: fail the job."""
    limits: Limits = Field(default_factory=Limits)

    @property
    def item_cycles(self) -> float:
        return self.work.item_mbit * 1e6 * self.jobs.cycles_per_bit

    @property
    def slice_count(self) -> int:
        return self.slices if isinstance(self.slices, int) else len(self.slices)

    @property
    def drain_s(self) -> float:
        return self.limits.drain_s or max(60.0, 10 * self.duration_s)

    @property
    def arrivals_per_s(self) -> float:
        """Mean jobs a second over all terminals, for generated arrivals."""
        if self.jobs.arrivals == "slotted":
            return self.terminals.count / self.jobs.slot_s
        return self.load * sum(repeated(self.jobs.rate_per_s, self.terminals.count))


def repeated(values: list[float], count: int) -> list[float]:
    return [values[index % len(values)] for index in range(count)]
