"""`testbed fidelity`."""

from typing import Annotated

import typer

from testbed.cli import options as o
from testbed.interrupts import interruptible


@interruptible()
def fidelity(
    backend: Annotated[str, typer.Option(metavar="local|kubernetes", help="Where the workers run.")] = "local",
    full: Annotated[bool, typer.Option("--full", help="Add queueing, isolation, dilation and more policies.")] = False,
    scenario: o.Scenario = "dsso",
    policy: o.Policy = "dsso+td3",
    dilation: o.Dilation = None,
    seed: o.Seed = 0,
    out: o.Out = None,
    json: o.Json = False,
    kubeconfig: o.Kubeconfig = None,
    context: o.Context = None,
    namespace: o.Namespace = None,
    image: o.Image = None,
    pull_policy: o.PullPolicy = None,
) -> None:
    """Measure how faithful the emulation and the simulator are on this host or cluster."""
    from testbed.display.progress import watching
    from testbed.fidelity.checks import fidelity_scenario, run_checks
    from testbed.fidelity.figures import draw
    from testbed.fidelity.show import show
    from testbed.request import Cluster, Request, recipes_of

    cluster = Cluster(kubeconfig, context, namespace, image, pull_policy)
    chosen = fidelity_scenario(scenario, full)
    request = Request(chosen, recipes_of(policy), backend, seed, dilation, out=out, cluster=cluster)
    with watching() as watcher:
        folder = run_checks(request, full, watcher)
    draw(folder)
    show(folder, json)
