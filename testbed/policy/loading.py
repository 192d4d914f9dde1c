"""From what follows --policy to policy objects."""

import importlib.util
import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from zlib import crc32

from testbed.errors import InputError, RunError, suggest
from testbed.policy.interface import Placement, Policy, Split

GROUP = "testbed.policies"
_PACKAGE = Path(__file__).parents[1]


@cache
def registered() -> dict[str, EntryPoint]:
    return {point.name: point for point in sorted(entry_points(group=GROUP))}


@dataclass(frozen=True)
class Piece:
    """A placement or a split, ready to be made anew for each run."""

    name: str
    kind: type[Policy]
    make: Callable[[], Policy]
    source: Path | None = None
    """The user's file that defines it."""
    weights: Path | None = None


@dataclass(frozen=True)
class Recipe:
    """A placement, a split or both, under the label that results show."""

    label: str
    placement: Piece | None
    split: Piece | None

    @property
    def pieces(self) -> list[Piece]:
        """A class that is both a placement and a split counts once."""
        return [piece for piece in dict.fromkeys((self.placement, self.split)) if piece]

    @property
    def name(self) -> str:
        """What it is made of, whatever its label."""
        return "+".join(piece.name for piece in self.pieces)


PolicyLike = str | Policy | type[Policy] | Recipe | tuple["PolicyLike", "PolicyLike"]


def split_label(text: str) -> tuple[str | None, str]:
    """LABEL=POLICY as its two parts. An = in a file's path is no such sign."""
    match = re.fullmatch(r"([^@:/]*)=(.*)", text)
    return (match[1].strip(), match[2].strip()) if match else (None, text)


def recipe_of(policy: PolicyLike, label: str | None = None) -> Recipe:
    """From text such as "new=dsso+my.py:Mine@weights.onnx", a class, an object, or a (placement, split) pair."""
    if isinstance(policy, Recipe):
        return replace(policy, label=label or policy.label)
    if isinstance(policy, str):
        own, policy = split_label(policy)
        label = label or own
    pieces = _pieces(policy)
    name = "+".join(piece.name for piece in pieces)  # in the user's order
    placements = [piece for piece in pieces if issubclass(piece.kind, Placement)]
    splits = [piece for piece in pieces if issubclass(piece.kind, Split)]
    if len(placements) > 1 or len(splits) > 1:
        twice = "placements" if len(placements) > 1 else "splits"
        raise InputError(f'policy "{name}" joins two {twice}; + joins one placement and one split, and , compares')
    return Recipe(label or name, next(iter(placements), None), next(iter(splits), None))


def _pieces(policy: PolicyLike) -> list[Piece]:
    if isinstance(policy, Recipe):
        return policy.pieces
    if isinstance(policy, str):
        return [_named(text.strip()) for text in policy.split("+")]
    if isinstance(policy, tuple):
        return [piece for half in policy for piece in _pieces(half)]
    if isinstance(policy, Policy):
        return [Piece(type(policy).__name__, _checked(type(policy), repr(policy)), lambda: policy)]
    return [Piece(getattr(policy, "__name__", ""), _checked(policy, repr(policy)), policy)]


def _named(text: str) -> Piece:
    name, at, file = text.partition("@")
    source = None
    if ".py:" in name:
        location, _, attribute = name.rpartition(":")
        source = Path(location).expanduser().absolute()
        module = _import_file(source)
        if not hasattr(module, attribute):
            own = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
            raise InputError(f'{location} has no class "{attribute}"; {suggest(attribute, own)}')
        found, name = getattr(module, attribute), f"{source.name}:{attribute}"
    elif name.lower() in registered():
        name = name.lower()
        found = registered()[name].load()
    elif name.endswith(".py"):
        raise InputError(f"policy {name}: name the class too, as {name}:MyPolicy")
    else:
        raise InputError(f'there is no policy "{name}"; {suggest(name, registered())} (or give FILE.py:Class)')
    kind = _checked(found, name)
    if not at:
        return Piece(name, kind, found, source)
    weights = Path(file).expanduser().absolute()
    if not weights.is_file():
        raise InputError(f"policy {text}: there is no file {file}")
    if not inspect.signature(found).parameters:
        raise InputError(f"policy {text}: {name} takes no weights; give it __init__(self, weights)")
    return Piece(f"{name}@{weights.name}", kind, lambda: found(weights), source, weights)


def _checked(found: object, name: str) -> type[Policy]:
    if not (isinstance(found, type) and issubclass(found, Placement | Split)):
        raise InputError(f"policy {name} is not a subclass of testbed.Placement or testbed.Split")
    if inspect.isabstract(found):
        raise InputError(f"policy {name} lacks the method {'place' if issubclass(found, Placement) else 'split'}")
    return found


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise InputError(f"there is no policy file {path}")
    spec = importlib.util.spec_from_file_location(f"_policy_{crc32(bytes(path)):x}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, so that its neighbours import but shadow nothing
    with blamed(path.name, InputError, path):
        # Compiled afresh: a cached copy would hide an edit made within the same second.
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    return module


def source_of(kind: type) -> Path | None:
    method = getattr(kind, "place", None) or getattr(kind, "split", None)
    code = getattr(method, "__code__", None)
    return Path(code.co_filename) if code else None


@contextmanager
def blamed(name: str, kind: type[Exception], source: Path | None) -> Iterator[None]:
    """Turn an exception in a user's code into one line that points into their file."""
    try:
        yield
    except (InputError, RunError):
        raise
    except (Exception, SystemExit) as error:
        raise kind(describe(error, name, source)) from error


def describe(error: BaseException, name: str, source: Path | None) -> str:
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename) == source]
    own = own or [frame for frame in frames if not Path(frame.filename).is_relative_to(_PACKAGE)][1:]
    place = f"{own[-1].filename}:{own[-1].lineno}: " if own else ""
    return " ".join(f"{place}policy {name} raised {type(error).__name__}: {error}".splitlines())
