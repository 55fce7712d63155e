"""Changes libraries that come without source: now, or when a cell first imports them."""

import functools
import gc
import sys
from collections.abc import Callable, Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Function = Callable[..., Any]
Hook = Callable[[Any], None]

_IMMUTABLE_TYPE = 1 << 8
_hooks: dict[str, list[Hook]] = {}
# Specialised bytecode can hold a method of a C type without owning a reference to it.
_replaced: list[object] = []


def replace(owner: Any, name: str, function: Function) -> None:
    """Put `function` in place of a module's function or a class's method, under the same name."""
    original = getattr(owner, name)
    functools.update_wrapper(function, original)
    if isinstance(owner, type) and owner.__flags__ & _IMMUTABLE_TYPE:
        _replaced.append(original)
        (attributes,) = gc.get_referents(vars(owner))
        attributes[name] = function
        vars(sys)["_clear_internal_caches"]()
    else:
        setattr(owner, name, function)


def wrap(owner: Any, name: str, around: Function) -> None:
    """Route calls of a function through `around`, which gets the original as first argument."""
    original = getattr(owner, name)
    replace(owner, name, lambda *args, **kwargs: around(original, *args, **kwargs))


def resolve(module: ModuleType, path: str) -> tuple[Any, str]:
    """The owner and the name of `function` or `Class.method` in a module."""
    holder, _, name = path.rpartition(".")
    return (getattr(module, holder) if holder else module), name


def when_imported(name: str, hook: Hook) -> None:
    """Call `hook` with a module once it has loaded, before any importer can take names from it."""
    if name in sys.modules:
        hook(sys.modules[name])
        return
    _hooks.setdefault(name, []).append(hook)
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)


class _HookedLoader(Loader):
    def __init__(self, loader: Loader, hooks: list[Hook]) -> None:
        self._loader = loader
        self._hooks = hooks

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__:
            module.__spec__.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        for hook in self._hooks:
            hook(module)


class _HookFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _hooks:
            return None
        for finder in sys.meta_path:
            spec = None if finder is self else finder.find_spec(name, path, target)
            if spec and spec.loader:
                spec.loader = _HookedLoader(spec.loader, _hooks[name])
                return spec
        return None


_finder = _HookFinder()
