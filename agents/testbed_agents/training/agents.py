"""The four agents that `testbed train` knows: each one's process, learner, networks and default hyperparameters."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch

from testbed_agents.dsso import Dsso, DssoProcess
from testbed_agents.learned import Learned
from testbed_agents.papers import DssoPaper, Td3Paper
from testbed_agents.td3 import Td3, Td3Process
from testbed_agents.training import networks
from testbed_agents.training.dqn import Dqn
from testbed_agents.training.hyper import DqnHyper, Hyper, Td3Hyper
from testbed_agents.training.learner import Learner
from testbed_agents.training.twin import TwinDelayed
from testbed_agents.training.worlds import World, placement_world, split_world


@dataclass(frozen=True)
class Agent:
    policy: type[Learned]
    learner: Callable[[Any, Any], Learner]
    """From the hyperparameters and a process."""
    hyper: Hyper
    scenario: str
    """Where it trains unless told otherwise, or what flags change."""
    steps: int
    worlds: Callable[[np.random.Generator], World] | None = None
    """If set, it trains on these when no scenario or flag is given."""


def _dsso(hyper: DqnHyper, process: Any) -> Learner:
    return Dqn(hyper, partial(networks.SharedQ, DssoProcess.columns, hyper.width, hyper.temperature))


def _dsso_paper(hyper: DqnHyper, process: Any) -> Learner:
    return Dqn(hyper, partial(networks.PaperQ, 1 + process.choices, process.columns, hyper.width))


def _td3(hyper: Td3Hyper, process: Any) -> Learner:
    sizes = (Td3Process.columns, hyper.width)
    return TwinDelayed(hyper, partial(networks.SharedActor, *sizes), partial(networks.SharedCritic, *sizes))


def _td3_paper(hyper: Td3Hyper, process: Any) -> Learner:
    sizes, halved = (process.choices, hyper.width), hyper.bfloat16 and torch.cpu._is_avx512_bf16_supported()
    return TwinDelayed(hyper, partial(networks.DirichletActor, *sizes), partial(networks.PaperCritic, *sizes), halved)


# fmt: off
AGENTS = {
    "dsso": Agent(
        Dsso, _dsso,
        DqnHyper(
            learning_rate=2e-3, final_rate_share=0.03, discount=1, width=32, batch=256, buffer=50_000, environments=32,
            steps_per_update=64, warm_up=2000, double=True, huber=True, target_every=100, first_epsilon=0.02,
            last_epsilon=0.0, temperature=0.04, shrink=0.06, replay_alpha=0.4, replay_beta=0.9,
        ),
        "dsso", 250_000, placement_world,
    ),
    "td3": Agent(
        Td3, _td3,
        Td3Hyper(
            learning_rate=1e-3, critic_learning_rate=3e-3, final_rate_share=0.05, discount=0.3, width=32, batch=128,
            buffer=50_000, environments=32, steps_per_update=32, warm_up=1000, policy_delay=2, tau=0.05,
            exploration=0.5, target_noise=0.05, target_clip=0.1, bfloat16=False,
        ),
        "hsr-hetero", 120_000, split_world,
    ),
    "dsso-paper": Agent(
        DssoPaper, _dsso_paper,
        DqnHyper(
            learning_rate=0.01, final_rate_share=1, discount=0.9, width=128, batch=64, buffer=50_000, environments=1,
            steps_per_update=1, warm_up=500, double=False, huber=False, target_every=200, first_epsilon=1,
            last_epsilon=0.05, temperature=0, shrink=0, replay_alpha=0.6, replay_beta=0.4,
        ),
        "dsso", 50_000,
    ),
    "td3-paper": Agent(
        Td3Paper, _td3_paper,
        Td3Hyper(
            learning_rate=5e-4, critic_learning_rate=5e-3, final_rate_share=1, discount=0.98, width=256, batch=256,
            buffer=100_000, environments=1, steps_per_update=1, warm_up=256, policy_delay=2, tau=0.05,
            exploration=0.1, target_noise=0.05, target_clip=0.1, bfloat16=True,
        ),
        "hsr", 30_000,
    ),
}
# fmt: on
