"""Runs CPython 3.11's `test_decimal.py`, unchanged, with all of `decimaltestdata`.

This runs inside the sandbox, in a folder that has both. Debian 12 has them in the package
`libpython3.11-testsuite`.
"""

import decimal
import importlib
import sys
import unittest
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from types import ModuleType
from typing import Any


def import_fresh_module(
    name: str, fresh: Sequence[str] = (), blocked: Sequence[str] = ()
) -> ModuleType | None:
    """The module that cells get, and not a fresh one, which would lack the fast path."""
    return None if "_decimal" in fresh else importlib.import_module(name)


def unchanged(test: Any) -> Any:
    return test


def decorator(*_: object, **__: object) -> Callable[[Any], Any]:
    return unchanged


def run_unittest(*classes: type[unittest.TestCase]) -> None:
    suite = unittest.TestSuite(map(unittest.defaultTestLoader.loadTestsFromTestCase, classes))
    sys.exit(not unittest.TextTestRunner().run(suite).wasSuccessful())


def stand_in_for_support() -> None:
    """The sandbox has no `test.support`. One module stands for it and for all its parts."""
    support = ModuleType("test.support")
    vars(support).update(
        dict.fromkeys(["requires_IEEE_754", "requires_docstrings", "cpython_only"], unchanged),
        **dict.fromkeys(["run_doctest", "is_resource_enabled", "darwin_malloc_err_warning"]),
        import_fresh_module=import_fresh_module,
        run_unittest=run_unittest,
        requires_legacy_unicode_capi=unittest.skip("needs the C API"),
        run_with_locale=lambda *_: unittest.skip("needs another locale"),
        requires_working_threading=decorator,
        ignore_warnings=decorator,
        check_warnings=lambda *_, **__: nullcontext(),
        check_sanitizer=lambda **_: False,
        is_emscripten=False,
        TestFailed=AssertionError,
        threading_helper=support,
        warnings_helper=support,
    )
    for name in ["test", "test.support", "test.support.import_helper"]:
        sys.modules[name] = support


if __name__ == "__main__":
    stand_in_for_support()
    sys.path.insert(0, ".")
    suite = importlib.import_module("test_decimal")
    assert suite.P is decimal
    suite.test_main(arith=True)
