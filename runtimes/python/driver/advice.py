"""What to do instead, for errors that come from the sandbox and not from the user's code."""

import sys

from . import current
from .compat.refusals import FORKS, NETWORK
from .documents import alternatives
from .fonts import shipped

_PARQUET = "pandas.read_parquet and DataFrame.to_parquet work without it."
_SQL = "Use pandas or sqlite3."
_LEARNING = "Use scikit-learn or statsmodels."
_CHARTS = "Draw with matplotlib: open figures come back as images."
_PICTURES = "Nothing here reads HEIC or AVIF: ask for the picture as JPEG, PNG, WebP or TIFF."
_NATIVE_PACKAGES = {
    "catboost": _LEARNING,
    "cv2": "Use Pillow or scipy.ndimage.",
    "duckdb": _SQL,
    "fastparquet": _PARQUET,
    "jax": _LEARNING,
    "lightgbm": _LEARNING,
    "numba": "Use numpy.",
    "pillow_avif": _PICTURES,
    "pillow_heif": _PICTURES,
    "polars": _SQL,
    "pyarrow": _PARQUET,
    "pyheif": _PICTURES,
    "tensorflow": _LEARNING,
    "torch": _LEARNING,
    "xgboost": _LEARNING,
}
_NETWORK_MODULES = {"aiohttp", "httpx", "requests", "urllib3", "yfinance"}


def on(error: BaseException) -> str:
    """A line to print after the traceback, or nothing."""
    # pandas reports a missing package with an ImportError of its own.
    missing = error.__cause__ if type(error) is ImportError else error
    if isinstance(error, ImportError) and _is_in_stand_in(error.name):
        text = (
            "IPython here is a stand-in, with only IPython.display and get_ipython. Install the "
            "ipython package for the rest, which the next cell can then import."
        )
    elif isinstance(missing, ModuleNotFoundError) and missing.name:
        text = _on_missing_module(missing.name)
    elif isinstance(error, FileNotFoundError) and str(error.filename) == current.absent_command:
        text = f"This sandbox has no {error.filename}. Its commands are those in /usr/bin."
        if instead := alternatives.COMMANDS.get(str(error.filename)):
            text += f" {instead}"
    else:
        text = shipped.advice_on(error)
    return text and text + "\n"


def _is_in_stand_in(name: str | None) -> bool:
    spec = getattr(sys.modules.get("IPython"), "__spec__", None)
    return str(name).split(".")[0] == "IPython" and getattr(spec, "origin", None) == "stand-in"


def _on_missing_module(name: str) -> str:
    if "." in name:
        return ""
    if name in _NETWORK_MODULES:
        return NETWORK
    if name == "_multiprocessing":
        return FORKS
    if alternative := alternatives.to_module(name):
        return alternative
    if name in _NATIVE_PACKAGES:
        return (
            f"{name} has native code and is not available in this sandbox. "
            + (_NATIVE_PACKAGES[name])
        )
    if name in sys.stdlib_module_names:
        instead = f" {_CHARTS}" if "tkinter" in name else ""
        return f"The standard module {name} is not available in this sandbox.{instead}"
    return (
        "list_languages names the packages that are built in. Add a pure-Python package with the "
        "install_package tool, or write the module into the workspace."
    )
