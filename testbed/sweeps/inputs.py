"""The files that a sweep depends on: their hashes, and a copy that runs anywhere."""

import hashlib
import inspect
import shutil
import sys
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

import msgspec
from msgspec.structs import replace

from testbed.errors import InputError
from testbed.policy.interface import Policy
from testbed.policy.loading import Piece, Recipe
from testbed.results.folder import replace_file
from testbed.scenario.loading import FILE_SECTIONS
from testbed.sweeps.plan import Plan, workload_file
from testbed.sweeps.results import VERSION

IN_MEMORY = "a policy that was given as a class or an object, and so cannot be checked, may have"
OUR_PACKAGES = ("testbed", "testbed_agents", "edge_worker")
_MODEL = ("engine", "model", "world")
"""The folders of the code that turns decisions into results. In a clone it can change within one version."""


def _code_of(piece: Piece) -> dict[str, Path]:
    """Its own file, those that it declares, and for a user's file the neighbours that have been imported."""
    source = piece.source or Path(inspect.getfile(piece.kind))
    files = {name: source.parent / name for name in (source.name, *piece.kind.files)}
    for name, module in list(sys.modules.items()) if piece.source else []:
        for relative in (f"{name.replace('.', '/')}.py", f"{name.replace('.', '/')}/__init__.py"):
            if name.partition(".")[0] not in OUR_PACKAGES and getattr(module, "__dict__", {}).get("__file__") == str(
                source.parent / relative
            ):
                files[relative] = source.parent / relative
    return files


def _installed_with(piece: Piece) -> dict[str, Path]:
    """The modules of the packaged policies that it is or extends, and the ONNX weights that ship beside them."""
    files = {}
    for kind in piece.kind.__mro__:
        package = kind.__module__.rpartition(".")[0]
        if issubclass(kind, Policy) and package and not package.startswith("testbed."):
            source = Path(inspect.getfile(kind))
            for path in (source, *sorted(source.parent.rglob("*.onnx"))):
                files[f"{path.relative_to(source.parent)} in the package {package}"] = path
    return files


def _traces(plan: Plan) -> list[str]:
    files = (point.scenario[section]["file"] for point in plan.points for section in FILE_SECTIONS)
    return [file for file in dict.fromkeys(files) if file]


def files_of(plan: Plan, recipes: Mapping[int, Recipe]) -> dict[str, dict[str, Path]]:
    """Under each policy's label, and under "" for all of them: each file by the name that messages give it."""
    found = {"": {f"trace {number}, {Path(file).name},": Path(file) for number, file in enumerate(_traces(plan), 1)}}
    if workload := workload_file(plan.workload):
        found[""]["the workload"] = Path(workload)
    for index, contender in enumerate(plan.policies):
        files = found[contender.label] = {}
        for piece in recipes[index].pieces if contender.policy else []:
            own = _code_of(piece) | ({piece.weights.name: piece.weights} if piece.weights else {})
            files.update({f"{name} of the policy {piece.name}": path for name, path in own.items()})
            files.update(_installed_with(piece))
    return found


def hash_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()


def fingerprints(plan: Plan, files: Mapping[str, Mapping[str, Path]]) -> dict[str, dict[str, str]]:
    """Paths are left out, so that a project may move between a kill and its resumption."""
    prints = {label: {name: hash_of(path) for name, path in own.items()} for label, own in files.items()}
    portable = _with_traces(plan, {file: str(number) for number, file in enumerate(_traces(plan))})
    code = [path for name in _MODEL for path in Path(__file__).parents[1].glob(f"{name}/*.py")]
    prints[""] = {
        "the list of policies": digest([(contender.label, contender.policy) for contender in plan.policies]),
        "the list of seeds": digest(plan.seeds),
        "the list of parameters": digest([(point.parameters, point.train, point.policies) for point in plan.points]),
        "the scenario": digest([point.scenario for point in portable.points]),
        "the backend": plan.backend,
        "the dilation, dataset, workload or latency formula": digest(
            [plan.dilation, plan.dataset, Path(plan.workload).name, plan.latency]
        ),
        "the testbed's version": version("edge-testbed"),
        "the testbed's model of the system": digest([hash_of(path) for path in sorted(code)]),
    } | prints[""]
    for contender in plan.policies:
        if not contender.policy:
            prints[contender.label][IN_MEMORY] = uuid4().hex
    return prints


def _with_traces(plan: Plan, places: Mapping[str, str]) -> Plan:
    copy = msgspec.json.decode(msgspec.json.encode(plan), type=Plan)
    for section in (point.scenario[key] for point in copy.points for key in FILE_SECTIONS):
        section["file"] = section["file"] and places[section["file"]]
    return copy


def pack(plan: Plan, recipes: Mapping[int, Recipe], folder: Path) -> None:
    """Fill `folder` with plan.json and every trace and policy file that the simulator needs."""

    def kept(source: Path, relative: str) -> str:
        (folder / relative).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / relative)
        return relative

    folder.mkdir(parents=True, exist_ok=True)
    traces = {file: kept(Path(file), f"trace-{n}/{Path(file).name}") for n, file in enumerate(_traces(plan), 1)}
    packed = _with_traces(plan, traces)
    for index, contender in enumerate(plan.policies):
        texts = []
        for half, piece in enumerate(recipes[index].pieces if contender.policy else [], 1):
            home, text = f"policy-{index + 1}-{half}", piece.name.partition("@")[0]
            if piece.source:
                text = f"{home}/{text}"
                for name, path in _code_of(piece).items():
                    if not Path(name).is_absolute() and ".." not in Path(name).parts:
                        kept(path, f"{home}/{name}")
            texts.append(f"{text}@{kept(piece.weights, f'{home}/{piece.weights.name}')}" if piece.weights else text)
        packed.policies[index] = replace(contender, policy="+".join(texts), folder=".")
    replace_file(folder / "plan.json", msgspec.json.encode(packed))


def unpack(folder: Path) -> Plan:
    """The plan in a packed folder, wherever that now lies."""
    try:
        plan = msgspec.json.decode((folder / "plan.json").read_bytes(), type=Plan)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"{folder}: not a packed sweep ({error})") from None
    if plan.version != VERSION:
        raise InputError(f"{folder}: a sweep of format {plan.version}; this testbed reads {VERSION}")
    for contender in plan.policies:
        contender.folder = str(folder.absolute())
    return _with_traces(plan, {file: str(folder.absolute() / file) for file in _traces(plan)})
