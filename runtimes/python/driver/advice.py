"""What to do instead, for errors that come from the sandbox and not from the user's code."""

import sys

from . import current, missing_modules
from .documents import alternatives
from .fonts import shipped


def on(error: BaseException) -> str:
    """A line to print after the traceback, or nothing."""
    # pandas reports a missing package with an ImportError of its own.
    missing = error.__cause__ if type(error) is ImportError else error
    if isinstance(error, ImportError) and _is_in_stand_in(error.name):
        text = (
            "IPython here is a stand-in, with only IPython.display and get_ipython. The package "
            f"ipython has the rest. {missing_modules.how_to_install('ipython')}"
        )
    elif isinstance(missing, ModuleNotFoundError) and missing.name:
        text = missing_modules.advice_on(missing)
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
