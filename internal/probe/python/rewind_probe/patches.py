"""Changes a module of the standard library at the moment when the program imports it."""
from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from functools import partial
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Callable, Sequence
else:
    from _functools import partial

STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep

_waiting: dict[str, list[Callable[[ModuleType], None]]] = {}


def replace(owner: object, name: str, value: object) -> None:
    """Replaces an attribute of a module or class, if this version of Python has it."""
    if hasattr(owner, name):
        setattr(owner, name, value)


class _Builtin(partial):  # type: ignore[type-arg]
    """Like a function written in C, it does not become a method in a class, and is pickled by name."""

    __name__: str

    def __get__(self, instance: object, owner: type | None = None) -> _Builtin:
        return self

    def __reduce__(self) -> str:
        return self.__name__


def replace_function(module: ModuleType, name: str, function: Callable[..., object]) -> None:
    """Replaces a built-in function of a module, if this version of Python has it."""
    builtin = _Builtin(function)
    builtin.__dict__.update(__name__=name, __qualname__=name, __module__=module.__name__)
    replace(module, name, builtin)


def after_import(name: str, patch: Callable[[ModuleType], None]) -> None:
    """Calls patch once the standard module of that name is loaded."""
    if name in sys.modules:
        patch(sys.modules[name])
        return
    if not _waiting:
        sys.meta_path.insert(0, _Finder())
    _waiting.setdefault(name, []).append(patch)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _waiting:
            return None
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is None or spec.loader is None or not (spec.origin or "").startswith(STANDARD_LIBRARY):
            return spec
        run = spec.loader.exec_module

        def run_and_patch(module: ModuleType) -> None:
            run(module)
            if module.__name__ == name:  # The loader of a zip file loads other modules too.
                for patch in _waiting[name]:
                    patch(module)

        replace(spec.loader, "exec_module", run_and_patch)
        return spec
