"""pylint reads the source of what a file imports, and the built-in library has none.

It would report `import os` as an error. Its parser can also describe a module that is loaded, as it
does with compiled ones.
"""

import importlib
import importlib.util
from typing import Any

from .. import current, layout
from ..patching import when_imported


def install() -> None:
    """Have astroid fall back on the loaded module."""
    when_imported("astroid", _describe_built_in_modules)


def _describe_built_in_modules(astroid: Any) -> None:
    def describe(name: str) -> Any:
        try:
            if not _is_built_in(name.partition(".")[0]):
                raise ModuleNotFoundError(name)
            module = importlib.import_module(name)
        except ImportError as error:
            raise astroid.AstroidImportError(modname=name, error=error) from error
        current.notify(
            "The built-in library has no source here, so pylint knows less of it than natively, "
            "and its messages about that library's members and return values may differ."
        )
        return astroid.builder.AstroidBuilder(astroid.MANAGER).inspect_build(module, name)

    astroid.MANAGER.register_failed_import_hook(describe)


def _is_built_in(name: str) -> bool:
    spec = importlib.util.find_spec(name) if name else None
    return spec is not None and (spec.origin or "").startswith(("frozen", layout.LIBRARY))
