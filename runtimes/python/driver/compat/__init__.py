"""Makes this WASI build behave as native Python does, or fail with the reason where it cannot.

Each module here mends one difference, which its docstring describes, and has an `install`.
"""

import importlib
import pkgutil


def install() -> None:
    """Apply every change. They do not depend on each other's order."""
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        importlib.import_module(module.name).install()
