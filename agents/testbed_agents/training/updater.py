"""The process that updates an online policy's weights. Its arguments are the agent, a seed and a pipe's descriptor."""

import os
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from time import monotonic

import onnx
import torch

from testbed.seeds import stream
from testbed_agents.online import END, unpack
from testbed_agents.training.agents import AGENTS
from testbed_agents.training.export import load_into, refilled

WARM_UP = 64
TRANSITIONS_PER_UPDATE = 8
PUBLISH_EVERY_S = 2.0
"""Wall time. Loading new weights holds up the orchestrator for a moment, so it is rare."""


def serve(name: str, seed: int, pipe: Connection) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    agent, model = AGENTS[name], onnx.load_from_string(pipe.recv_bytes())
    facts = {entry.key: entry.value for entry in model.metadata_props}
    learner = agent.learner(agent.hyper.model_copy(update={"width": int(facts["width"]), "batch": 64}), None)
    load_into(learner, model)
    learner.rng, learner.progress = stream(seed, "updates"), 1.0  # it goes on at a training's last, low rate
    os.nice(19)
    pipe.send_bytes(END)
    published_s, replay = monotonic(), learner.replay
    for message in iter(pipe.recv_bytes, END):
        replay.add(unpack(message, agent.policy.process_type.columns))
        if replay.added >= WARM_UP and replay.added % TRANSITIONS_PER_UPDATE == 0:
            learner.update()
            if monotonic() - published_s >= PUBLISH_EVERY_S:
                pipe.send_bytes(refilled(model, learner))
                published_s = monotonic()
    pipe.send_bytes(refilled(model, learner))
    pipe.send_bytes(END)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # after Ctrl-C, the orchestrator still wants the weights
    with suppress(EOFError, ConnectionError):  # the orchestrator is gone
        serve(sys.argv[1], int(sys.argv[2]), Connection(int(sys.argv[3])))
