"""The orchestrator's pod. It runs the policies that its arguments name, or else what the launcher left in the depot."""

import argparse
import os
import sys
from datetime import UTC, datetime
from pathlib import Path

from testbed.backends.fleet import worker_names
from testbed.backends.session import prepare, run_live
from testbed.data.pool import Frame
from testbed.display.progress import watching
from testbed.display.summary import show
from testbed.errors import InputError, PolicyError, RunError
from testbed.kubernetes import bundle
from testbed.kubernetes.api import from_pod
from testbed.kubernetes.fleet import PodFleet
from testbed.kubernetes.objects import CORES_VARIABLE, INPUTS, NODE_VARIABLE
from testbed.kubernetes.outbox import Outbox
from testbed.kubernetes.transfer import Folder, Shelf, mirror
from testbed.policy.player import Player
from testbed.request import Request, recipes_of
from testbed.runner import record
from testbed.scenario import load_scenario


def _carry_out(task: str, request: Request, pool: list[Frame], fleet: PodFleet, outbox: Outbox) -> None:
    players = [Player(recipe, request.scenario, request.seed) for recipe in request.policies]
    names = worker_names(request.scenario)
    outbox.status(f"Waiting for {len(names)} workers")
    fleet.gather(names)
    try:
        with fleet.watched():
            if task == "run":
                run = record(request, lambda folder: run_live(request, players, fleet, pool, folder, outbox))
                show(run, as_json=False)
            else:
                from testbed.fidelity.checks import measure

                outbox.folder.mkdir(parents=True)
                measure(request, fleet, pool, task == "full-fidelity", outbox.folder, outbox)
    except PolicyError:
        raise
    except RunError as error:  # gRPC knows only that a worker is gone
        raise RunError(fleet.cause_of_death() or str(error)) from None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", required=True, help="what the names of the run's objects start with")
    parser.add_argument("--policy")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dilation", type=float)
    parser.add_argument("--name", default=f"{datetime.now(UTC):%Y%m%d-%H%M%S}", help="of its folder in the depot")
    arguments = parser.parse_args()
    node_cores = {os.environ[NODE_VARIABLE]: int(os.environ[CORES_VARIABLE]) / 1000}
    try:
        fleet = PodFleet(from_pod(), arguments.run, node_cores)
        depot, inputs = fleet.depot(), Path(INPUTS)
        if not arguments.policy:
            mirror(Shelf(depot, "inputs"), Folder(inputs))
    except (InputError, RunError) as error:
        sys.exit(f"error: {error}")

    def work() -> None:
        if arguments.policy:
            scenario, recipes = load_scenario(inputs / "scenario.yaml"), recipes_of(arguments.policy)
            request = Request(scenario, recipes, "kubernetes", arguments.seed, arguments.dilation, out=outbox.folder)
            _carry_out("run", request, prepare(request), fleet, outbox)
            print(f"To bring them home: testbed fetch --namespace {fleet.api.namespace}", file=sys.stderr)
        else:
            request, order = bundle.unpack(inputs, outbox.folder)
            fleet.node_cores.update(order.node_cores)
            _carry_out(order.task, request, order.pool, fleet, outbox)

    with watching() as log:
        outbox = Outbox(depot, arguments.name, log)
        fleet.notify = outbox.status
        outbox.carry(work)


if __name__ == "__main__":
    main()
