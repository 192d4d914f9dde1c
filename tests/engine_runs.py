"""Small simulator runs whose results can be worked out by hand."""

from dataclasses import dataclass

from testbed import load_scenario
from testbed.policy.loading import recipe_of
from testbed.policy.player import Player
from testbed.world.jobs import Job


@dataclass
class Records:
    tasks: list
    jobs: list


def play(scenario, policy, seed=0, jobs=None):
    records = Records([], [])
    player = Player(recipe_of(policy), scenario, seed)
    player.play(player.engine(records.tasks.append, records.jobs.append, jobs=jobs and iter(jobs)))
    return records


def small(**settings):
    """Two 1 GHz servers behind a link of 0.1 s a task. An item is 1 Mbit and one second of work."""
    base = {
        "servers": {"count": 2, "clock_ghz": 1},
        "terminals.count": 2,
        "radio.upload_s": 0.1,
        "work.item_mbit": 1,
    }
    return load_scenario("simple", base | {key.replace("__", "."): value for key, value in settings.items()})


def job(number, arrival_s, items=1.0, terminal=0, position=0j, fading=1.0):
    return Job(
        number, arrival_s, terminal, 100.0, items if isinstance(items, list) else [items], position, [fading] * 20
    )
