"""A split: the two servers with the shortest waits share the task by their speeds.

testbed run --backend sim --scenario hsr-hetero --policy best_two.py:BestTwo,uniform,water-filling
"""

from testbed import Split, SplitView


class BestTwo(Split):
    def split(self, task: SplitView) -> list[float]:
        waits_s = task.waits_s
        chosen = sorted(range(len(waits_s)), key=lambda index: waits_s[index])[:2]
        speeds_hz = [speed if index in chosen else 0.0 for index, speed in enumerate(task.speeds_hz)]
        return [speed / sum(speeds_hz) for speed in speeds_hz]
