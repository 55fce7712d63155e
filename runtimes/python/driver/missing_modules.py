"""What to do about a module that cannot be found. The host has the table of known packages."""

import sys
from typing import Any

from . import services
from .compat.refusals import FORKS

_CHARTS = "Draw with matplotlib: open figures come back as images."
_STANDARD = {
    "_ctypes": "It calls native libraries. struct reads and writes C's layouts of data.",
    "_multiprocessing": FORKS,
    "_tkinter": _CHARTS,
    "tkinter": _CHARTS,
    "turtle": _CHARTS,
}
# Modules that Python has dropped, and what took the place of each.
_SUCCESSORS = {
    "ConfigParser": "configparser",
    "HTMLParser": "html.parser",
    "Queue": "queue",
    "StringIO": "io",
    "Tkinter": "matplotlib",
    "__builtin__": "builtins",
    "cPickle": "pickle",
    "cStringIO": "io",
    "crypt": "hashlib",
    "imp": "importlib",
    "pipes": "shlex",
    "urllib2": "urllib.request",
    "urlparse": "urllib.parse",
}
_OWN_MODULE = "For a module of your own, put its folder on sys.path or PYTHONPATH."


def advice_on(error: ModuleNotFoundError) -> str:
    """Sentences to print after the traceback, or nothing."""
    name = str(error.name)
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names:
        text = f"The standard module {name} is not available in this sandbox."
        return f"{text} {_STANDARD.get(name, '')}".strip() if name == top else ""
    if name in _SUCCESSORS:
        return f"Python no longer has {name}. Use {_SUCCESSORS[name]}."
    if name == "pip":
        return "pip is only a command here: run `pip install NAME` or `pip list`."
    if name == "google":
        # Many packages share this name, and Python reports only the part that it failed at.
        return f"google.protobuf is in the package protobuf. {how_to_install('protobuf')}"
    if name == "distutils":
        how = "" if _installed("setuptools") else how_to_install("setuptools")
        return f"Python no longer has distutils, but `import setuptools` provides it. {how}".strip()
    if name == "pkg_resources":
        return (
            "setuptools has dropped pkg_resources. Use importlib.metadata or importlib.resources."
        )

    hint = _ask_host(name)
    if not hint["is_known"]:
        if name != top:
            return ""
        if found := _installed(name):
            return _on_other_modules(found)
    text = _wording(hint)
    return text if hint["is_known"] else f"{text} {_OWN_MODULE}"


def how_to_install(package: str) -> str:
    """How to add a package that is known to work, or why that cannot be done."""
    return _wording(_ask_host(package) | {"is_known": True})


def _ask_host(module: str) -> Any:
    return services.call("import_hint", {"ecosystem": "python", "module": module[:200]}).header


def _wording(hint: Any) -> str:
    if not (package := hint["install"]):
        more = " That goes for install_package and pip. list_languages names the built-in packages."
        return f"{hint['text']}{'' if hint['is_known'] else more}"
    how = f"the install_package tool or `pip install {package}`"
    if hint["is_known"]:
        return f"{hint['text']} Add {package} with {how}.".strip()
    return f"If it is a pure-Python package, add it with {how} (its name there may differ)."


def _installed(package: str) -> Any:
    # Most sessions never need this module, so the image does without it.
    from importlib import metadata

    return next(iter(metadata.distributions(name=package)), None)


def _on_other_modules(package: Any) -> str:
    sources = [file for file in package.files or () if file.suffix == ".py"]
    modules = sorted({file.parts[0].removesuffix(".py") for file in sources} - {".."})
    listing = f" Its modules are: {', '.join(modules)}." if modules else ""
    return f"The package {package.name} is installed, but has no module of that name.{listing}"
