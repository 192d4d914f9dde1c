"""`testbed sweep`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from testbed.cli import options as o


def sweep(
    source: Annotated[
        str | None, typer.Argument(metavar="FILE|NAME", help="A YAML file or a shipped sweep; none lists those.")
    ] = None,
    backend: Annotated[
        str | None, typer.Option(metavar="sim|local|kubernetes", help="[default: the file's, or sim]")
    ] = None,
    policy: Annotated[str | None, typer.Option(metavar="P[,P...]", help="In place of the file's policies.")] = None,
    seeds: Annotated[int | None, typer.Option(metavar="N", help="Seeds 0 to N-1, in place of the file's.")] = None,
    settings: o.Settings = None,
    duration: o.Duration = None,
    latency: Annotated[
        str | None, typer.Option(metavar="real|paper", help="paper: judge jobs by the rail paper's formula.")
    ] = None,
    dilation: o.Dilation = None,
    dataset: o.Dataset = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Simulator processes [default: one a core].")] = None,
    pods: Annotated[
        int | None, typer.Option(metavar="N", help="Simulate on a cluster, as an Indexed Job of N pods.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder, or one to resume [default: runs/NAME].")
    ] = None,
    json: o.Json = False,
    kubeconfig: o.Kubeconfig = None,
    context: o.Context = None,
    namespace: o.Namespace = None,
    image: o.Image = None,
    pull_policy: o.PullPolicy = None,
) -> None:
    """Run policies by parameters by seeds. Repeat the command to resume."""
    from testbed.request import Cluster
    from testbed.scenario.documents import read_yaml
    from testbed.scenario.loading import parse_settings
    from testbed.sweeps.display import counting, show
    from testbed.sweeps.loading import load_plan, shipped_sweeps
    from testbed.sweeps.runner import carry_out, default_folder

    if source is None:
        for name, path in shipped_sweeps().items():
            print(f"{name:24}{read_yaml(path)['description']}")
        return
    changes = parse_settings(settings or []) | ({} if duration is None else {"duration": duration})
    plan, recipes = load_plan(
        source,
        backend=backend,
        policies=policy,
        seeds=seeds,
        settings=changes,
        latency=latency,
        dilation=dilation,
        dataset=dataset,
    )
    folder, cluster = out or default_folder(plan), Cluster(kubeconfig, context, namespace, image, pull_policy)
    try:
        with counting() as progress:
            if pods is None:
                result = carry_out(plan, recipes, folder, workers, cluster, progress)
            else:
                from testbed.kubernetes.sweep import spread

                result = spread(plan, recipes, folder, pods, cluster, progress)
    except KeyboardInterrupt:
        print(f"Stopped. The finished cells are in {folder}; the same command resumes.", file=sys.stderr)
        raise typer.Exit(130) from None
    show(result, json)
