"""Split baselines."""

from collections import Counter
from random import Random

from testbed import Lane, Setting, Split, SplitView
from testbed.model.splitting import water_filling


def _normalised(weights: list[float]) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights]


class NoPartition(Split):
    """The whole task to the nearest server; where servers have no positions, to the earliest-finishing."""

    def split(self, task: SplitView) -> Lane:
        if task.nearest is not None:
            return task.nearest
        ends_s = [wait + task.cycles / speed for wait, speed in zip(task.waits_s, task.speeds_hz, strict=True)]
        return task.servers[ends_s.index(min(ends_s))]


class RandomSplit(Split):
    """Ratios drawn uniformly from the simplex."""

    def start(self, setting: Setting) -> None:
        self.random = Random(setting.seed)

    def split(self, task: SplitView) -> list[float]:
        return _normalised([self.random.expovariate(1.0) for _ in task.servers])


class Uniform(Split):
    """Equal ratios."""

    def split(self, task: SplitView) -> list[float]:
        return [1 / len(task.servers)] * len(task.servers)


class Proportional(Split):
    """Ratios in proportion to speed."""

    def split(self, task: SplitView) -> list[float]:
        return _normalised(task.speeds_hz)


class WaterFilling(Split):
    """The ratios at which all the servers used finish together, as early as can be."""

    def split(self, task: SplitView) -> list[float]:
        return water_filling(task.cycles, task.waits_s, task.speeds_hz)


class RoundRobin(Split):
    """The whole task to the candidate whose last turn is longest ago."""

    def start(self, setting: Setting) -> None:
        self.turns: Counter[Lane] = Counter()
        self.turn = 0

    def split(self, task: SplitView) -> Lane:
        server = min(task.servers, key=self.turns.__getitem__)
        self.turns[server] = self.turn = self.turn + 1
        return server


class LeastLoaded(Split):
    """The whole task to the server with the fewest outstanding tasks; ties go to the fastest."""

    def split(self, task: SplitView) -> Lane:
        best = task.servers[0]
        fewest = best.outstanding
        for server in task.servers:
            if server.outstanding < fewest or (server.outstanding == fewest and server.speed_hz > best.speed_hz):
                best, fewest = server, server.outstanding
        return best
