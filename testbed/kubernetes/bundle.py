"""A request as a folder that a pod can run: a sweep's packed inputs, with the encoded frames and the workload."""

import inspect
import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import msgspec
from msgspec import Struct

from testbed.data.pool import Frame
from testbed.errors import InputError
from testbed.kubernetes.objects import INPUTS
from testbed.policy.loading import Piece, Recipe, registered
from testbed.request import Request
from testbed.sweeps import inputs
from testbed.sweeps.plan import Contender, Plan, Point, workload_file


class Order(Struct, kw_only=True):
    """What a pod is to do with the folder."""

    version: str
    """Of the testbed that packed it."""
    task: str
    """run, fidelity or full-fidelity."""
    node_cores: dict[str, float]
    pool: list[Frame]


def _portable(piece: Piece) -> Piece:
    """The same, named so that a pod can load it."""
    kind, name = piece.kind, piece.name.partition("@")[0]
    if piece.source or (name in registered() and registered()[name].load() is kind):
        return piece
    way_out = "put its class in a file of its own and name it as FILE.py:Class, or as FILE.py:Class@WEIGHTS"
    if piece.make is not kind:
        raise InputError(f"policy {name} is an object, whose state cannot travel to a cluster; {way_out}")
    for point in registered().values():
        if point.value == f"{kind.__module__}:{kind.__qualname__}":
            return replace(piece, name=point.name)
    module = sys.modules.get(kind.__module__)
    # A script would start over when the pod imported it, and a package's module needs the rest of its package.
    if kind.__module__ == "__main__" or "." in kind.__module__ or getattr(module, name, None) is not kind:
        raise InputError(f"policy {name} has no file that could travel to a cluster; {way_out}")
    source = Path(inspect.getfile(kind)).absolute()
    return replace(piece, name=f"{source.name}:{name}", source=source)


def check_files(recipes: Sequence[Recipe]) -> None:
    for piece in (piece for recipe in recipes for piece in recipe.pieces):
        for name in piece.kind.files if piece.source else ():
            _beside(piece.source or Path(), name, f"policy {piece.name}")


def _beside(source: Path, name: str, owner: str) -> Path:
    if Path(name).is_absolute() or ".." in Path(name).parts or not (source.parent / name).is_file():
        raise InputError(f'{owner}: files: "{name}" must be a file in or under {source.parent}, to travel to a cluster')
    return source.parent / name


def _pack_workload(spec: str, folder: Path) -> str:
    """Returns the workload as pods name it. One that is no file must be in the image."""
    if not (file := workload_file(spec)):
        return spec
    function = spec.removeprefix(file)[1:]
    source = Path(file).expanduser().resolve()
    names = {source.name}
    if function:
        names |= set(getattr(sys.modules[f"_workload_{Path(file).stem}"], "files", ()))
        for top in {name.partition(".")[0] for name in sys.modules} - set(inputs.OUR_PACKAGES):
            neighbours = (*source.parent.glob(f"{top}.py"), *source.parent.glob(f"{top}/**/*.py"))
            names |= {str(path.relative_to(source.parent)) for path in neighbours}
    else:  # weights over 2 GB, and some exporters' always, lie in a second file
        names |= {other.name for other in source.parent.iterdir() if other.name.startswith(source.name)}
    for name in names:
        found = _beside(source, name, f"workload {spec}")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(found, folder / name)
    return f"{INPUTS}/{source.name}{':' * bool(function)}{function}"


def pack(request: Request, folder: Path) -> Plan:
    """Fill inputs/ for the orchestrator and, if the workload is a file, workload/ for the workers."""
    recipes = [
        Recipe(recipe.label, recipe.placement and _portable(recipe.placement), recipe.split and _portable(recipe.split))
        for recipe in request.policies
    ]
    check_files(recipes)
    plan = Plan(
        name=request.scenario.name,
        description="",
        parameters=[],
        points=[Point({}, request.scenario.model_dump(mode="json"), None, list(range(len(recipes))))],
        policies=[Contender(recipe.label, recipe.name, ".") for recipe in recipes],
        seeds=[request.seed],
        backend="kubernetes",
        dilation=request.dilation,
        dataset=str(request.dataset) if request.dataset else None,
        workload=_pack_workload(request.workload, folder / "workload"),
        latency="real",
    )
    inputs.pack(plan, dict(enumerate(recipes)), folder / "inputs")
    return plan


def add_order(folder: Path, task: str, node_cores: dict[str, float], pool: list[Frame]) -> None:
    order = Order(version=version("edge-testbed"), task=task, node_cores=node_cores, pool=pool)
    (folder / "inputs" / "order.msgpack").write_bytes(msgspec.msgpack.encode(order))


def unpack(folder: Path, out: Path) -> tuple[Request, Order]:
    """`folder` is a copy of inputs/."""
    order = msgspec.msgpack.decode((folder / "order.msgpack").read_bytes(), type=Order)
    if order.version != version("edge-testbed"):
        raise InputError(f"the image holds testbed {version('edge-testbed')}, and you run {order.version}; rebuild it")
    plan = inputs.unpack(folder)
    recipes, seed = list(plan.recipes().values()), plan.seeds[0]
    request = Request(plan.points[0].load(), recipes, "kubernetes", seed, plan.dilation, None, plan.workload, out)
    # Only its name is wanted here, for run.json: the folder is on the user's machine, and its frames are in the pool.
    object.__setattr__(request, "dataset", plan.dataset and Path(plan.dataset))
    return request, order
