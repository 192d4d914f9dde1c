"""`testbed run`."""

import typer

from testbed.cli import options as o
from testbed.interrupts import interruptible


@interruptible()
def run(
    scenario: o.Scenario = "dsso",
    backend: o.Backend = "local",
    policy: o.Policy = "dsso+td3",
    slices: o.Slices = None,
    vcpu: o.Vcpu = None,
    servers: o.Servers = None,
    load: o.Load = None,
    settings: o.Settings = None,
    duration: o.Duration = None,
    dilation: o.Dilation = None,
    seed: o.Seed = 0,
    dataset: o.Dataset = None,
    workload: o.Workload = "detector",
    out: o.Out = None,
    json: o.Json = False,
    kubeconfig: o.Kubeconfig = None,
    context: o.Context = None,
    namespace: o.Namespace = None,
    image: o.Image = None,
    pull_policy: o.PullPolicy = None,
) -> None:
    """Run one or more policies on the same jobs."""
    from testbed.display.progress import watching
    from testbed.display.summary import show
    from testbed.request import Cluster, Request, recipes_of, scenario_of
    from testbed.runner import Interrupted, execute
    from testbed.scenario.loading import parse_settings

    changes = parse_settings(settings or [])
    request = Request(
        scenario_of(scenario, changes, slices=slices, vcpu=vcpu, servers=servers, load=load, duration=duration),
        recipes_of(policy),
        backend,
        seed,
        dilation,
        dataset,
        workload,
        out,
        Cluster(kubeconfig, context, namespace, image, pull_policy),
    )
    try:
        with watching() as watcher:
            result = execute(request, watcher)
    except Interrupted as stop:
        show(stop.run, json)
        raise typer.Exit(130) from None
    show(result, json)
