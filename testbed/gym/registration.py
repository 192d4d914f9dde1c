"""Gymnasium learns of the environments whether it is imported before the testbed or after it.

Importing it here would slow every command down, and so would a library of import hooks.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType


def _register(gymnasium: ModuleType) -> None:
    for name in ("Placement", "Split"):
        # Unwrapped, so that action_masks() is in reach. The environments enforce reset() themselves.
        gymnasium.register(
            f"testbed/{name}-v0",
            f"testbed.gym.environments:{name}Env",
            vector_entry_point=f"testbed.gym.environments:{name.lower()}s",
            order_enforce=False,
            disable_env_checker=True,
        )


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _register(module)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        # The later ones are asked in turn, because an editable install has a finder of its own.
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path[sys.meta_path.index(self) + 1 :])
        if (spec := next(filter(None, specs), None)) and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


def register_with_gymnasium() -> None:
    if gymnasium := sys.modules.get("gymnasium"):
        _register(gymnasium)
    else:
        sys.meta_path.insert(0, _Finder())
