"""testbed/Placement-v0 and testbed/Split-v0."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from testbed.engine.views import SplitView, TaskView
from testbed.gym.adapter import GymPlacement, GymSplit
from testbed.gym.codecs import Mask
from testbed.gym.episodes import Episodes
from testbed.scenario import Scenario


class PlacementEnv(Episodes):
    """Choose the terminal's own CPU or a slice for each task. Tasks with only one option are placed unasked.

    Observation: float32, each value through asinh. First the task's Gcycles, the seconds to its own deadline and
    to its job's, its share of the job and the share that comes after it. Then 8 values for each slot, all 0 where
    it is masked: 1, and the option's estimated cost, latency_s, energy_j, meets_deadline, radio_wait_s, queue_s
    and compute_s.

    Action: 0 for the terminal's CPU, or i for the i-th slice. `action_masks()` and `info["action_mask"]` say which
    are open. A masked action takes the earliest-finishing option. Power and frequency are "balanced".

    Reward: a job earns `reward(job)`, by default minus its cost, less `drop_penalty` if it is late or failed. That
    is known only some steps after its decisions. So a step is charged the estimated cost of its own decision in
    advance, and the step during which a job ends gets the job's reward less those advances. An episode's return is
    exactly the sum of its jobs' rewards. With `advances=False`, jobs pay only when they end. For credit of your
    own: `info["decision"]` is the id of the decision just observed, and `info["tasks"]` and `info["jobs"]` hold
    the records that ended during the step. A task's record has its decision's id.

    Episode end: terminated once the scenario's last job has ended, with an observation of zeros; never truncated.
    `reset(seed=n)` gives the jobs of `testbed run --seed n`, unless those hold no choice at all.

    Arguments: `scenario` and `settings` as for `testbed.run`, and `partner`, a split policy for offloaded tasks.
    """

    adapter, asks = GymPlacement, TaskView

    def __init__(self, scenario: str | Path | Scenario = "dsso", **options: Any) -> None:
        super().__init__(scenario, **options)
        self.action_space = spaces.Discrete(len(self.action_masks()))


class SplitEnv(Episodes):
    """Divide each offloaded task among its candidate servers. A task with one candidate goes there unasked.

    Observation: float32, each value through asinh. First the seconds that the task would take on all candidates
    together, the seconds to its deadline, its transfer_s and the share of its job that comes after it. Then 5
    values for each of K slots, all 0 where it is masked: 1, the server's wait_s, its wait above the least, its
    seconds for the whole task and its share of the candidates' speed. Slots are in the order in which they would
    finish the whole task.

    Action: K numbers from -1 to 1, clipped if outside. Server i gets a share in proportion to action[i] + 1, so -1
    leaves it out; all -1 shares equally. Masked slots (`action_masks()`, `info["action_mask"]`) are ignored.

    Reward: by default a job earns minus its cost, less `drop_penalty` if it is late or failed. It is paid as an
    estimate in advance and settled when the job ends, just as in `PlacementEnv`, with the same `info`.

    Episode end: terminated once the scenario's last job has ended, with an observation of zeros; never truncated.

    Arguments: as for `PlacementEnv`, with a placement policy as `partner`.
    """

    adapter, asks = GymSplit, SplitView

    def __init__(self, scenario: str | Path | Scenario = "hsr", **options: Any) -> None:
        super().__init__(scenario, **options)
        self.action_space = spaces.Box(-1.0, 1.0, (len(self.action_masks()),), np.float32)


class Several(SyncVectorEnv):
    """What `gymnasium.make_vec` gives: environments stepped in turn, with their masks in one array."""

    def __init__(
        self,
        kind: type[Episodes],
        num_envs: int,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        super().__init__([partial(kind, **options)] * num_envs, autoreset_mode=autoreset_mode)

    def action_masks(self) -> Mask:
        return np.stack(self.call("action_masks"))


placements = partial(Several, PlacementEnv)
splits = partial(Several, SplitEnv)
