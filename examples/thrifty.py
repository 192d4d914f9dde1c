"""A placement: the least energy that leaves some of the task's time to spare."""

from testbed import Option, Placement, TaskView


class Thrifty(Placement):
    def place(self, task: TaskView) -> Option:
        safe = [option for option in task.options if option.latency_s < 0.7 * task.time_left_s]
        if safe:
            return min(safe, key=lambda option: option.energy_j)
        return min(task.options, key=lambda option: option.latency_s)
