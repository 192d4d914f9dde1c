"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Scenario = Annotated[str, Option(metavar="NAME|FILE", help="A shipped scenario or a YAML file.")]
Backend = Annotated[str, Option(metavar="local|sim|kubernetes", help="Where the work is done.")]
Policy = Annotated[
    str,
    Option(
        metavar="P[,P...]", help="A placement, a split, or both joined by +; a name or FILE.py:Class. LABEL=P names it."
    ),
]
Slices = Annotated[int | None, Option(metavar="N", help="Cut the vCPUs and the band into N equal slices.")]
Vcpu = Annotated[float | None, Option(metavar="V", help="vCPUs over all servers.")]
Servers = Annotated[int | None, Option(metavar="N", help="How many servers.")]
Load = Annotated[float | None, Option(metavar="FACTOR", help="Multiplies the arrival rate.")]
Settings = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change any key of the scenario.")]
Duration = Annotated[float | None, Option(metavar="SECONDS", help="Emulated time in which jobs arrive.")]
Dilation = Annotated[float | None, Option(metavar="D", help="Wall seconds for one emulated second [default: auto].")]
Seed = Annotated[int, Option(metavar="N", help="Decides the jobs, channels and mobility.")]
Dataset = Annotated[Path | None, Option(metavar="DIR", help="A KITTI folder [default: synthetic scenes].")]
Workload = Annotated[str, Option(metavar="SPEC", help="detector, an ONNX file, or FILE.py:function.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="A new or empty folder [default: a new one under runs/].")]
Json = Annotated[bool, Option("--json", help="Print JSON in place of the table.")]
Kubeconfig = Annotated[Path | None, Option(metavar="FILE", help="Kubernetes: the kubeconfig.")]
Context = Annotated[str | None, Option(metavar="NAME", help="Kubernetes: the context [default: the current one].")]
Namespace = Annotated[str | None, Option(metavar="NAME", help="Kubernetes: an existing namespace to run in.")]
Image = Annotated[str | None, Option(metavar="NAME:TAG", help="Kubernetes: the image.")]
PullPolicy = Annotated[str | None, Option(metavar="POLICY", help="Kubernetes: IfNotPresent, Always or Never.")]
