"""The stream of jobs. It is drawn in batches of a fixed size, so a longer run only adds to a shorter one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from testbed.model.channel import Channel, RailChannel, UrbanChannel
from testbed.model.splitting import whole_items
from testbed.scenario.dag import stages_of
from testbed.scenario.schema import Scenario, repeated
from testbed.seeds import stream
from testbed.world.mobility import Comings, Movement

BATCH = 512
_MOST_DRAWS = 1_000_000
Floats = NDArray[np.float64]


class Job(Struct, gc=False):
    id: int
    arrival_s: float
    terminal: int
    deadline_s: float
    """Counted from the arrival."""
    items: Sequence[float]
    """Frames for each task; whole numbers unless sizes are continuous."""
    position: complex
    fading: Sequence[float]
    """One channel draw for each task and slice, task by task."""
    luck: int = 1
    """Random bits for the choice of candidate servers."""
    # The engine's bookkeeping:
    open_tasks: int = 0
    needs: list[int] | None = None
    energy_j: float = 0.0
    detections: int = 0
    failure: str = ""


class Arrivals(NamedTuple):
    """A batch in time order. NaN asks for a size or a deadline to be drawn."""

    times_s: Floats
    terminals: NDArray[np.int64]
    sizes_mbit: Floats
    deadlines_s: Floats


def channel_of(scenario: Scenario) -> Channel:
    return UrbanChannel() if scenario.radio.channel == "urban" else RailChannel(scenario.radio.carrier_ghz)


def generate_jobs(scenario: Scenario, seed: int, movement: Movement | None) -> Iterator[Job]:
    return chain.from_iterable(_batches(scenario, seed, movement))


def _batches(scenario: Scenario, seed: int, movement: Movement | None) -> Iterator[Iterator[Job]]:
    spec, mobility = scenario.jobs, scenario.mobility
    shares = [stage.share for stage in stages_of(spec)]
    links = len(shares) * scenario.slice_count
    sizes, deadlines, places, fading = (stream(seed, name) for name in ("sizes", "deadlines", "places", "fading"))
    channel, luck = channel_of(scenario), stream(seed, "luck")
    filters: list[Callable[[int, float], bool]] = []
    if mobility.away_s:
        filters.append(Comings(mobility.stay_s, mobility.away_s, seed).present)
    if present := getattr(movement, "present", None):
        filters.append(present)

    first = 0
    for batch in _arrivals(scenario, seed, max(1, min(BATCH, _MOST_DRAWS // links))):
        size = len(batch.times_s)
        mbit = np.where(np.isnan(batch.sizes_mbit), _draw_sizes(scenario, sizes, size), batch.sizes_mbit)
        totals = mbit / scenario.work.item_mbit
        items = totals[:, None] * shares if scenario.work.continuous else whole_items(totals, shares)
        due = np.where(np.isnan(batch.deadlines_s), deadlines.uniform(*spec.deadline_s, size), batch.deadlines_s)
        spots = places.random((size, 2)) @ np.array([mobility.area_m[0], 1j * mobility.area_m[1]])
        chance = (channel.draw(fading, (size, links)), luck.bit_generator.random_raw(size))
        columns = (batch.times_s, batch.terminals, due, items, spots, *chance)
        keep = (batch.times_s < scenario.duration_s) & (mbit > 0)
        for is_present in filters:
            keep &= np.fromiter(map(is_present, batch.terminals.tolist(), batch.times_s.tolist()), bool, size)
        yield map(Job, count(first), *(_rows(column[keep]) for column in columns))
        first += int(keep.sum())
        if batch.times_s[-1] >= scenario.duration_s:
            return


def _rows(column: NDArray[Any]) -> Iterable[Any]:
    """Tuples, made as they are asked for. A batch of lists would set off the garbage collector."""
    return zip(*column.T.tolist(), strict=True) if column.ndim > 1 else column.tolist()


def _draw_sizes(scenario: Scenario, rng: np.random.Generator, size: int) -> Floats:
    least, most = scenario.jobs.size_mbit
    if scenario.jobs.size_distribution == "exponential":
        return rng.exponential((least + most) / 2, size)
    return rng.uniform(least, most, size)


def _arrivals(scenario: Scenario, seed: int, size: int) -> Iterator[Arrivals]:
    spec, terminals = scenario.jobs, scenario.terminals.count
    rng = stream(seed, "arrivals")
    unset = np.full(size, np.nan)
    if spec.file is not None:
        from testbed.world.trace import read_trace

        times, senders, sizes, deadlines = read_trace(spec.file, terminals)
        for start in range(0, len(times), size):
            rows = slice(start, start + size)
            yield Arrivals(times[rows] / scenario.load, senders[rows], sizes[rows], deadlines[rows])
    elif spec.arrivals == "slotted":
        for start in count(0, size):
            slots, senders = np.divmod(np.arange(start, start + size), terminals)
            passengers = rng.poisson(spec.passengers * scenario.load, size)
            tasks = _draw_sizes(scenario, rng, int(passengers.sum()))
            summed = np.bincount(np.repeat(np.arange(size), passengers), tasks, size).astype(np.float64)
            yield Arrivals(slots * spec.slot_s, senders, summed, unset)
    else:
        edges = np.cumsum(repeated(spec.rate_per_s, terminals))
        clock = 0.0
        while True:
            times = clock + np.cumsum(rng.exponential(1 / (edges[-1] * scenario.load), size))
            clock = times[-1]
            yield Arrivals(times, np.searchsorted(edges, rng.random(size) * edges[-1]), unset, unset)
