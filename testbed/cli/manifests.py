"""`testbed manifests` and `testbed fetch`."""

from pathlib import Path
from typing import Annotated

import typer

from testbed.cli import options as o
from testbed.errors import InputError, RunError


def manifests(
    scenario: o.Scenario = "dsso",
    policy: o.Policy = "dsso+td3,minco,djrom",
    slices: o.Slices = None,
    vcpu: o.Vcpu = None,
    servers: o.Servers = None,
    load: o.Load = None,
    settings: o.Settings = None,
    duration: o.Duration = None,
    seed: o.Seed = 0,
    dilation: Annotated[
        float | None,
        typer.Option(metavar="D", help="Fix it and the CPU limits, for a cluster that cannot resize pods."),
    ] = None,
    frame_ms: Annotated[
        float, typer.Option(metavar="MS", help="A frame's CPU time on your nodes, for the limits.")
    ] = 4,
    namespace: Annotated[
        str | None, typer.Option(metavar="NAME", help="An existing one [default: edge-testbed, which they make].")
    ] = None,
    image: o.Image = None,
    pull_policy: o.PullPolicy = None,
    storage_class: Annotated[str | None, typer.Option(metavar="NAME", help="Keep results on a volume of it.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Earlier manifests there are replaced.")] = Path("manifests"),
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and fail unless DIR is current.")] = False,
) -> None:
    """Write a run as YAML for `kubectl apply -f DIR`."""
    from testbed.kubernetes.manifests import present, render, write
    from testbed.policy.player import Player
    from testbed.recording import Recorder
    from testbed.request import Cluster, Request, recipes_of, scenario_of
    from testbed.scenario.loading import parse_settings

    if not 0 < frame_ms < 1e6:
        raise InputError(f"--frame-ms: {frame_ms:g} is not between 0 and a million")
    changes = parse_settings(settings or [])
    chosen = scenario_of(scenario, changes, slices=slices, vcpu=vcpu, servers=servers, load=load, duration=duration)
    cluster = Cluster(namespace=namespace, image=image, pull_policy=pull_policy)
    request = Request(chosen, recipes_of(policy), "kubernetes", seed, dilation, cluster=cluster)
    for recipe in request.policies:  # a bad trace or a policy that does not fit is better refused here than in a pod
        Recorder(Player(recipe, chosen, seed), "kubernetes")
    files = render(request, frame_ms, storage_class)
    if not check:
        write(files, out)
        print(f"Wrote {len(files)} files. Run them with: kubectl apply -f {out}")
    elif present(out) != files:
        raise RunError(f"{out} is not what `testbed manifests` writes now; run it again without --check")


def fetch(
    out: o.Out = None,
    run: Annotated[str, typer.Option(metavar="NAME", help="The manifests' run, or one that was launched.")] = "testbed",
    json: o.Json = False,
    kubeconfig: o.Kubeconfig = None,
    context: o.Context = None,
    namespace: o.Namespace = "edge-testbed",
) -> None:
    """Bring a run's folder from a cluster to this machine."""
    from testbed.display.summary import show
    from testbed.kubernetes import launch
    from testbed.request import Cluster
    from testbed.results.run import Run

    folders = launch.fetch(Cluster(kubeconfig, context, namespace), run, out)
    if (folders[-1] / "run.json").exists():
        show(Run(folders[-1]), json)
    else:
        print(f"Results: {folders[-1]}")
