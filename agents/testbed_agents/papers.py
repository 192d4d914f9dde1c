"""`dsso-paper` and `td3-paper`: the states, actions and rewards as published. Their networks have a fixed size."""

from math import log10

from testbed import Option, Placement, Setting, Split, SplitView, TaskRecord, TaskView
from testbed.model.formulas import weighted_cost
from testbed.scenario.layout import LOCAL, lay_out
from testbed.sweeps.paper_latency import paper_latency_s
from testbed_agents.learned import Learned
from testbed_agents.process import FOREVER_S, Action, Chain, State

PHI = 0.1
OMEGA = 0.5
THROUGHPUT_CYCLES = 1e10


def dsso_reward(cost: float, on_time: bool) -> float:
    return PHI / max(cost, 1e-9) if on_time else -1.0


def rail_reward(cycles: float, latency_s: float, deadline_s: float) -> float:
    """Rail eq. 15."""
    if latency_s > deadline_s:
        return -latency_s
    return OMEGA * cycles / THROUGHPUT_CYCLES - (1 - OMEGA) * latency_s


class DssoPaperProcess(Chain[TaskView]):
    """One row for the terminal and one for each slice. Power and frequency come from the bisection."""

    view = TaskView
    columns = 7

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.weights = setting.scenario.weights
        self.names = [LOCAL, *lay_out(setting.scenario).slices]
        self.choices = len(self.names)
        self.shape = f"n{len(self.names) - 1}"

    def observe(self, task: TaskView) -> State:
        self._offered = offered = {option.name: option for option in task.options}
        values = [1.0, task.bits / 1e7, task.cycles / 1e9, task.time_left_s, task.job_time_left_s]
        values += (task.later_share, task.local_only)
        for name in self.names:
            if option := offered.get(name):
                lane = option.server
                values += (1.0, log10(1 + option.gain_per_w) / 4, lane.speed_hz / 1e10, min(lane.wait_s, FOREVER_S))
                values += (option.radio_wait_s, option.radio_wait_s > 0, option.slice_power_w / 4)
            else:
                values += (0.0,) * self.columns
        return self._state(values)

    def answer(self, task: TaskView, action: Action) -> Option:
        return self._offered[self.names[action[0]]]

    def reward(self, note: None, task: TaskRecord) -> float:
        cost = weighted_cost(task.latency_s, task.energy_j, self.weights.time, self.weights.energy)
        return dsso_reward(cost, task.outcome == "on_time")


class Td3PaperProcess(Chain[SplitView]):
    """The task's size, work and deadline, then K waits and capacities, sorted by wait."""

    view = SplitView
    columns = 4

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        scenario = setting.scenario
        widest = max(len(plan.speeds_hz) for plan in lay_out(scenario).slices.values())
        self.choices = min(scenario.candidates or widest, widest)
        self.shape = f"k{self.choices}"

    def observe(self, task: SplitView) -> State:
        self._waits_s = waits_s = [min(lane.wait_s, FOREVER_S) for lane in task.servers]
        self._order = sorted(range(len(waits_s)), key=waits_s.__getitem__)
        values = [1.0, task.bits / 1e7, task.cycles / 1e10, task.job_time_left_s / 5]
        for index in self._order:
            values += (1.0, waits_s[index], task.servers[index].speed_hz / 1e10, 0.0)
        values += (0.0,) * (self.columns * (self.choices - len(waits_s)))
        return self._state(values)

    def answer(self, task: SplitView, action: Action) -> list[float]:
        ratios = [0.0] * len(self._order)
        for index, ratio in zip(self._order, action.tolist(), strict=False):
            ratios[index] = ratio
        latency_s = paper_latency_s(task.cycles, ratios, self._waits_s, task.speeds_hz, task.transfer_s)
        self.note = rail_reward(task.cycles, latency_s, task.job_time_left_s)
        return ratios

    def reward(self, note: float, task: TaskRecord) -> float:
        return note


class _Published(Learned):
    def misfit(self, setting: Setting) -> str:
        shape, agent = self.process.shape, self.agent
        size = f"{shape[1:]} slices" if shape[0] == "n" else f"K = {shape[1:]}"
        flag = f"--slices {shape[1:]}" if shape[0] == "n" else f"--set candidates={shape[1:]}"
        return (
            f"policy {agent}: its network has a fixed size, and {self.weights or 'what ships'} does not fit {size}; "
            f"run `testbed train {agent} {flag} --out DIR` with this run's scenario flags, "
            f"then use --policy {agent}@DIR/{agent}.onnx"
        )


class DssoPaper(_Published, Placement):
    """DSSO as published: a dense dueling DQN that picks the terminal or a slice."""

    agent = "dsso-paper"
    process_type = DssoPaperProcess

    def place(self, task: TaskView) -> Option:
        option: Option = self.decide(task)
        return option


class Td3Paper(_Published, Split):
    """The rail paper's TD3 as published: the mean of a Dirichlet distribution over K servers."""

    agent = "td3-paper"
    process_type = Td3PaperProcess

    def split(self, task: SplitView) -> list[float]:
        ratios: list[float] = self.decide(task)
        return ratios
