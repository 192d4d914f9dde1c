"""One simulator run, stepped by a learner."""

from typing import Any

from testbed import Placement, Setting, Split, TaskView
from testbed.engine.core import Engine
from testbed.policy.loading import recipe_of
from testbed_agents.process import Action, Process
from testbed_agents.training.worlds import World


class Episode:
    """`state` awaits an action until `over`. The partner, if any, answers the other kind of view."""

    def __init__(self, process_type: type[Process[Any]], world: World, seed: int) -> None:
        placing = process_type.view is TaskView
        setting = Setting(world.scenario, seed, not placing or world.partner is not None)
        self.process = process = process_type(setting)
        self._partner: Any = None
        if world.partner:
            partner = recipe_of(world.partner).pieces[0].make()
            partner.start(setting)
            assert isinstance(partner, Placement | Split)
            self._partner = partner.place if isinstance(partner, Placement) else partner.split
        engine = Engine(
            world.scenario,
            seed,
            placing=placing or world.partner is not None,
            splitting=setting.splitting,
            on_task=process.task_done,
            on_job=process.job_done,
        )
        self._send = engine.decisions().send
        self.over = False
        self._advance(None)

    def step(self, action: Action) -> None:
        answer = self.process.answer(self._view, action)
        self.process.remember(self._view, self.state, action)
        self._advance(answer)

    def _advance(self, answer: Any) -> None:
        try:
            view = self._send(answer)
            while type(view) is not self.process.view:
                view = self._send(self._partner(view))
        except StopIteration:
            self.over = True
        else:
            self._view, self.state = view, self.process.observe(view)
