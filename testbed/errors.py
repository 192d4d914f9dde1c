"""The errors that a user is meant to read. Each message names the place, the cause and the way out."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad usage or a bad file. The command line exits with 2."""


class RunError(RuntimeError):
    """A run that could not go on. The command line exits with 1."""


class PolicyError(RunError):
    """A policy raised or made an impossible decision."""


class ScenarioWarning(UserWarning):
    """A scenario runs, but perhaps not as its author meant."""


def suggest(name: str, known: Iterable[str]) -> str:
    """The way out of an unknown name: the closest known one, or else a short list of them."""
    names = list(known)
    if close := get_close_matches(name.lower(), names, n=1):
        return f'did you mean "{close[0]}"?'
    shown = names if len(names) <= 16 else [*names[:3], "...", names[-1]]
    return "choose from " + ", ".join(shown)
