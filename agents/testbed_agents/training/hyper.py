"""Hyperparameters. `testbed train --hyper KEY=VALUE` changes any of them."""

from typing import Annotated

from pydantic import Field

from testbed.scenario.fields import Section

Rate = Annotated[float, Field(gt=0, le=1)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Noise = Annotated[float, Field(ge=0, le=10)]


class Hyper(Section):
    learning_rate: Rate
    """Adam's; for TD3, the actor's."""
    final_rate_share: Rate
    """Learning rates fall in a straight line to this part of their first value."""
    discount: Fraction
    width: Annotated[int, Field(ge=4, le=2048)]
    """Units in each hidden layer."""
    batch: Annotated[int, Field(ge=1, le=65_536)]
    buffer: Annotated[int, Field(ge=100, le=10_000_000)]
    """Transitions kept for replay."""
    environments: Annotated[int, Field(ge=1, le=1024)]
    """Episodes that are stepped together."""
    steps_per_update: Annotated[int, Field(ge=1)]
    warm_up: Annotated[int, Field(ge=1)]
    """Steps before the first update."""


class DqnHyper(Hyper):
    double: bool
    """Let the online network choose the next action, and the target network value it."""
    huber: bool
    """Otherwise the loss is the squared error."""
    target_every: Annotated[int, Field(ge=1)]
    """Updates between copies to the target network."""
    first_epsilon: Fraction
    last_epsilon: Fraction
    """The chance of a random action falls to this by half-way."""
    temperature: Noise
    """Other actions are drawn from a softmax of the values at this temperature, so close calls are tried both ways."""
    shrink: Fraction
    """For dsso: a penalty on squared advantages, so that a choice that was seldom tried keeps its estimated cost."""
    replay_alpha: Fraction
    replay_beta: Fraction
    """It rises from this to 1."""


class Td3Hyper(Hyper):
    critic_learning_rate: Rate
    policy_delay: Annotated[int, Field(ge=1)]
    tau: Rate
    exploration: Noise
    """The standard deviation of the noise on actions taken."""
    target_noise: Noise
    target_clip: Noise
    bfloat16: bool
    """For td3-paper: compute in bfloat16 if the CPU can. The weights and Adam stay in float32."""
