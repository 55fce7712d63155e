"""What stands in for compiled modules of the standard library that this build lacks."""

import importlib
import sys
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType


class _Provider(Loader):
    def __init__(self, name: str, own_name: str) -> None:
        self._name, self._own_name = name, own_name

    def find_spec(self, name: str, _path: object, _target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, origin="stand-in") if name == self._name else None

    def exec_module(self, module: ModuleType) -> None:
        own = importlib.import_module(f"{__name__}.{self._own_name}")
        vars(module).update({key: value for key, value in vars(own).items() if key[:2] != "__"})


def provide(name: str, own_name: str) -> None:
    """Let `name` be imported, with the contents of a module of this package."""
    sys.meta_path.append(_Provider(name, own_name))
