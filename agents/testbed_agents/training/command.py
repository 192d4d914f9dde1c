"""The trainer behind `testbed train`."""

from collections.abc import Callable
from pathlib import Path
from time import monotonic

from msgspec.structs import asdict, replace

from testbed import InputError, Scenario, load_scenario
from testbed.results.folder import claim
from testbed.scenario.documents import validated
from testbed.trainers import Order, Standing
from testbed_agents.training.agents import AGENTS
from testbed_agents.training.folder import Plan, read_checkpoint, write_folder
from testbed_agents.training.loop import Training

CHECKPOINT_EVERY_S = 20.0


def _amended(plan: Plan, order: Order) -> Plan:
    """The plan with whatever the order states."""
    agent = AGENTS[plan.agent]
    if order.scenario or order.settings:
        source = order.scenario or (Scenario.model_validate(plan.scenario) if plan.scenario else agent.scenario)
        plan = replace(plan, scenario=load_scenario(source, order.settings).model_dump(mode="json"))
    if order.steps or order.episodes:
        plan = replace(plan, steps=order.steps, episodes=order.episodes)
    hyper = validated(type(agent.hyper), {**plan.hyperparameters, **order.hyperparameters}, "hyperparameters")
    return replace(plan, seed=plan.seed if order.seed is None else order.seed, hyperparameters=hyper.model_dump())


def _training(plan: Plan) -> Training:
    agent = AGENTS[plan.agent]
    scenario = Scenario.model_validate(plan.scenario) if plan.scenario else None
    hyper = agent.hyper.model_validate(plan.hyperparameters)
    return Training(agent, hyper, scenario, plan.seed, plan.steps, plan.episodes)


def _begin(order: Order) -> tuple[Path, Plan, Training]:
    agent = AGENTS[order.agent]
    default = Plan(
        agent=order.agent,
        scenario=None if agent.worlds else load_scenario(agent.scenario).model_dump(mode="json"),
        seed=0,
        hyperparameters=agent.hyper.model_dump(),
        steps=agent.steps,
        episodes=None,
    )
    plan = _amended(default, order)
    training = _training(plan)
    return claim(order.out, f"train-{order.agent}"), plan, training


def _resume(order: Order) -> tuple[Path, Plan, Training]:
    if order.out is None:
        raise InputError("--resume needs --out, the folder of the training to go on with")
    before, tally, tensors = read_checkpoint(order.out)
    if before.agent != order.agent:
        raise InputError(f"{order.out} holds a training of {before.agent}, not {order.agent}")
    plan = _amended(before, order)
    for key, value in asdict(plan).items():
        if key not in ("steps", "episodes") and value != getattr(before, key):
            raise InputError(f"{order.out} was trained with other {key} flags; leave them out to resume it")
    training = _training(plan)
    training.tally = tally
    training.learner.restore(tensors)
    return order.out, plan, training


def train(order: Order, show: Callable[[Standing], object]) -> Standing:
    folder, plan, training = _resume(order) if order.resume else _begin(order)
    tally = training.tally

    def standing() -> Standing:
        reward = tally.curve[-1].reward if tally.curve else None
        return Standing(folder / f"{plan.agent}.onnx", training.progress, tally.steps, tally.episodes, reward)

    write_folder(folder, plan, training)  # a killed training may have left files older than its checkpoint
    saved_s = monotonic()
    while training.progress < 1:
        training.play_round(lambda: show(standing()))
        if training.progress >= 1 or monotonic() - saved_s >= CHECKPOINT_EVERY_S:
            write_folder(folder, plan, training)
            saved_s = monotonic()
    return standing()
