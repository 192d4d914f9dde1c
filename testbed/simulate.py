"""A simulator run that keeps its figures and no records."""

from testbed.policy.loading import PolicyLike, recipe_of
from testbed.policy.player import Player
from testbed.recording import Recorder
from testbed.results.summary import Summary
from testbed.scenario.schema import Scenario


def simulate(scenario: Scenario, policy: PolicyLike, seed: int = 0) -> Summary:
    recorder = Recorder(Player(recipe_of(policy), scenario, seed), "sim")
    recorder.play()
    return recorder.summary()
