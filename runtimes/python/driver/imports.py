"""Imports from folders that change between cells, and reloads modules whose files were edited."""

import importlib
import os
import sys
import warnings
import zlib
from dataclasses import dataclass
from importlib.machinery import (
    FileFinder,
    ModuleSpec,
    PathFinder,
    SourceFileLoader,
    SourcelessFileLoader,
)
from types import CodeType, ModuleType

from . import current, layout
from .patching import Function, when_imported, wrap

_EDITABLE = ".editable"
"""A file that `pip install -e` leaves in a module's place. It names the folder that has it."""


@dataclass
class _Loaded:
    path: str
    stamp: tuple[int, int] | None
    checksum: int | None
    names: frozenset[str]
    """Every word of the names that its top level uses, which includes what it imports."""


_loaded: dict[str, _Loaded] = {}
"""The user's modules in the order they finished loading: each comes after those it imports."""


def install() -> None:
    """Search the working folder, the workspace, the bundled library, then installed packages."""
    sys.dont_write_bytecode = True
    sys.path[:] = ["", layout.WORKSPACE, layout.BUNDLED.rstrip("/"), layout.PACKAGES]
    sys.path_hooks.insert(0, _path_hook)
    when_imported("_pytest.config", lambda config: wrap(config, "main", _run_pytest))
    # It would try to link to each `tmp_path`, and the reply would then say that there are no links.
    when_imported(
        "_pytest.pathlib", lambda paths: setattr(paths, "_force_symlink", lambda *_: None)
    )


def _run_pytest(main: Function, *args: object, **kwargs: object) -> object:
    """pytest loads tests itself and leaves them imported, so a second run would miss any edit."""
    try:
        return main(*args, **kwargs)
    finally:
        for name, module in list(sys.modules.items()):
            spec = getattr(module, "__spec__", None)
            rewritten = spec and type(spec.loader).__name__ == "AssertionRewritingHook"
            if spec and rewritten and not spec.origin.startswith(layout.PACKAGES):
                del sys.modules[name]


def reload_edited() -> None:
    """Before a cell: reload the modules whose files changed, and those that import them."""
    reloaded: list[str] = []
    for name, loaded in list(_loaded.items()):
        if name not in sys.modules:
            del _loaded[name]
        elif _is_edited(loaded) or any(done.split(".")[-1] in loaded.names for done in reloaded):
            reloaded += [name] if _reload(name) else []
    if reloaded:
        current.notify(
            f"Reloaded after an edit: {', '.join(reloaded)}. Objects made earlier, and names taken "
            "with `from ... import` in earlier cells, are stale until those lines run again."
        )


def report_edited() -> None:
    """After a cell: name the modules whose files it changed."""
    stale = [name for name, loaded in _loaded.items() if name in sys.modules and _is_edited(loaded)]
    if stale:
        current.notify(
            f"Edited since it was imported, and stale until the next cell: {', '.join(stale)}."
        )


def _reload(name: str) -> bool:
    del _loaded[name]
    try:
        importlib.reload(sys.modules[name])
    except (Exception, SystemExit) as error:  # noqa: BLE001 - a module can raise anything.
        sys.modules.pop(name, None)
        package, _, child = name.rpartition(".")
        if package in sys.modules:
            vars(sys.modules[package]).pop(child, None)
        current.notify(
            f"The module {name} changed and could not be reloaded ({type(error).__name__}: "
            f"{error}). What was imported from it is stale."
        )
        return False
    return True


def _is_edited(loaded: _Loaded) -> bool:
    stamp = _stamp(loaded.path)
    if stamp == loaded.stamp:
        return False
    # A fork or a restore gives the same text a new time.
    if _checksum(loaded.path) != loaded.checksum:
        return True
    loaded.stamp = stamp
    return False


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _checksum(path: str) -> int | None:
    try:
        with open(path, "rb") as file:
            return zlib.crc32(file.read())
    except OSError:
        return None


class _PackageLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType | None:
        # pip compiles a package as it installs it, so its users never see the compiler's warnings.
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            return super().get_code(fullname)


class _WatchingLoader(SourceFileLoader):
    _code: CodeType | None = None

    def get_code(self, fullname: str) -> CodeType | None:
        # Always the source: a `__pycache__` from elsewhere is checked only to the second.
        self._code = self.source_to_code(self.get_data(self.path), self.path)
        return self._code

    def exec_module(self, module: ModuleType) -> None:
        stamp, checksum = _stamp(self.path), _checksum(self.path)
        super().exec_module(module)
        used = self._code.co_names if self._code else ()
        self._code = None
        names = frozenset(word for name in used for word in name.split("."))
        _loaded.pop(self.name, None)
        _loaded[self.name] = _Loaded(self.path, stamp, checksum, names)


class _FreshFinder(FileFinder):
    """Lists its folder again after each request and each child: its time may not show a change."""

    _listed_in = (0, 0)

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        if self._listed_in != (now := (current.number, current.children_ended)):
            self._listed_in = now
            self.invalidate_caches()
        spec = super().find_spec(fullname, target)
        if spec and spec.origin and spec.origin.endswith(_EDITABLE):
            with open(spec.origin, "rb") as file:
                return PathFinder.find_spec(fullname, [os.fsdecode(file.read())], target)
        return spec


def _path_hook(path: str) -> FileFinder:
    """Takes folders that do not exist yet too, whose absence Python would cache for good."""
    archive = any(part.endswith((".zip", ".whl", ".egg")) for part in path.split("/"))
    if not os.path.isdir(path) and (archive or os.path.exists(path)):
        raise ImportError("not a folder", path=path)
    loader = _PackageLoader if path.startswith(layout.PACKAGES) else _WatchingLoader
    suffixes = [".py", _EDITABLE] if path == layout.PACKAGES else [".py"]
    return _FreshFinder(path, (loader, suffixes), (SourcelessFileLoader, [".pyc"]))
