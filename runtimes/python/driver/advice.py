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
    elif _is_awaited_result(error):
        text = (
            "If that is a tool's result, the call has been made. Leave out `await`, or write "
            "`await tools.SERVER.TOOL.call_async(...)`."
        )
    else:
        text = shipped.advice_on(error)
    return text and text + "\n"


def _is_awaited_result(error: BaseException) -> bool:
    if type(error) is not TypeError or f"{__package__}.lending.tools" not in sys.modules:
        return False
    return str(error) in (f"'{kind}' object can't be awaited" for kind in ("dict", "list", "str"))


def _is_in_stand_in(name: str | None) -> bool:
    spec = getattr(sys.modules.get("IPython"), "__spec__", None)
    return str(name).split(".")[0] == "IPython" and getattr(spec, "origin", None) == "stand-in"
