"""Makes `import IPython` give a stand-in, and has the real package, if installed, show things here.

The real `display` would only print, since IPython's own shell is not running.
"""

import importlib
import os
import sys
from collections.abc import Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .. import current, layout
from ..patching import when_imported
from . import shell, showing

_DISPLAY_MODULES = {
    "IPython.core.display",
    "IPython.core.display_functions",
    "IPython.display",
    "IPython.lib.display",
}
_PACKAGES = {"IPython", "IPython.core", "IPython.lib"}
_MODULES = {*_DISPLAY_MODULES, *_PACKAGES, "IPython.core.getipython"}
_VERSION = (9, 0, 0, "")
"""The release whose interface it follows. Libraries compare it, to work around old ones."""


def install() -> None:
    """Add the stand-in as the last place to look, so that any other `IPython` comes first."""
    sys.meta_path.append(_stand_in)
    # Before version 8, the functions were beside the classes.
    for name in ("IPython.core.display_functions", "IPython.core.display"):
        when_imported(name, _adapt_display)
    when_imported("IPython.core.getipython", _adapt_get_ipython)


def yield_to_installed() -> None:
    """Before a cell: forget the stand-in, if the real package has been installed since."""
    if _stand_in.is_imported and os.path.isdir(f"{layout.PACKAGES}/IPython"):
        _stand_in.is_imported = False
        for name in _MODULES:
            if _is_stand_in(sys.modules.get(name)):
                del sys.modules[name]


def report_ignored_setting() -> None:
    """After a cell: some notebooks ask the real package to show every expression's value."""
    if module := sys.modules.get("IPython.core.interactiveshell"):
        setting = getattr(getattr(module, "InteractiveShell", None), "ast_node_interactivity", None)
        if isinstance(setting, str) and setting != "last_expr":
            current.notify(
                "ast_node_interactivity has no effect: only a cell's last expression is shown. "
                "Call display() for the others."
            )


def _adapt_display(module: ModuleType) -> None:
    for name in ("display", "publish_display_data", "clear_output"):
        if getattr(vars(module).get(name), "__module__", None) == module.__name__:
            setattr(module, name, getattr(showing, name))


def _adapt_get_ipython(module: Any) -> None:
    """This fills the stand-in's module too."""
    module.get_ipython = shell.get_ipython


def _is_stand_in(module: object) -> bool:
    return isinstance(module, _Module)


class _Module(ModuleType):
    """A module of the stand-in."""


class _StandIn(Loader):
    is_imported = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _MODULES:
            return None
        if name != "IPython" and not _is_stand_in(sys.modules.get("IPython")):
            return None
        return ModuleSpec(name, self, origin="stand-in", is_package=name in _PACKAGES)

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Module(spec.name, "cellkeep's stand-in, with IPython.display and get_ipython.")

    def exec_module(self, module: ModuleType) -> None:
        names = vars(module)
        if module.__name__ in _DISPLAY_MODULES:
            from . import objects

            names.update({name: getattr(objects, name) for name in objects.__all__})
            names["__all__"] = list(objects.__all__)
        elif module.__name__ == "IPython":
            self.is_imported = True
            version = ".".join(map(str, _VERSION[:3])) + "+cellkeep"
            names.update(get_ipython=shell.get_ipython, version_info=_VERSION, __version__=version)
            # Code counts on `import IPython` to bring `IPython.display` and the others.
            for name in sorted(_MODULES - {"IPython"}):
                importlib.import_module(name)


_stand_in = _StandIn()
