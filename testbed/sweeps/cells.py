"""Running cells in the simulator: one by its number, or a shard of them from a packed folder."""

from collections.abc import Container, Iterator, Mapping
from pathlib import Path

import msgspec

from testbed.errors import InputError, RunError
from testbed.policy.loading import Recipe
from testbed.simulate import simulate
from testbed.sweeps.inputs import unpack
from testbed.sweeps.paper_latency import simulate_by_formula
from testbed.sweeps.plan import Plan
from testbed.sweeps.results import Finished
from testbed.sweeps.training import trained


class Simulator:
    def __init__(self, plan: Plan, recipes: Mapping[int, Recipe], folder: Path) -> None:
        """`folder` is the sweep's, where a training sweep keeps what it trains."""
        self.plan, self.recipes, self.folder, self.cells = plan, recipes, folder, plan.cells()

    def run(self, index: int) -> bytes:
        """The finished cell, as one line of JSON without its line end."""
        cell = self.cells[index]
        point, recipe = self.plan.points[cell.point], self.recipes[cell.policy]
        play = simulate_by_formula if self.plan.latency == "paper" else simulate
        try:
            if (contender := self.plan.policies[cell.policy]).trained:
                recipe = trained(contender, point, cell.seed, self.folder, index)
            summary = play(point.load(), recipe, cell.seed)
        except (InputError, RunError) as error:
            raise type(error)(f"{error} (in the cell {self.plan.describe(cell)})") from error.__cause__
        return msgspec.json.encode(Finished(index, point.parameters, summary))


def run_shard(folder: Path, shard: int, shards: int, done: Container[int] = ()) -> Iterator[bytes]:
    """Simulate part `shard` (from 0) of `shards` of the sweep packed in `folder`, for `Store.add` to keep."""
    plan = unpack(folder)
    if in_memory := [contender.label for contender in plan.policies if not contender.policy]:
        raise InputError(f"policy {in_memory[0]} exists only in memory; put it in a file and name it as FILE.py:Class")
    if any(contender.trained for contender in plan.policies):
        raise InputError("a sweep that trains keeps weights and curves in its own folder, so it cannot run in shards")
    simulator = Simulator(plan, plan.recipes(), folder)
    per_seed = len(simulator.cells) // len(plan.seeds)
    for index in range(len(simulator.cells)):
        # Each seed starts one shard on, so that no shard is left with all the cells of the slowest policy.
        if sum(divmod(index, per_seed)) % shards == shard and index not in done:
            yield simulator.run(index)
