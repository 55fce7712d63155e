"""The magics that set a notebook up. What they usually ask for is how cells work anyway."""

from ... import current
from .registry import Call, Takes, UsageError, magic

_STILL_BACKENDS = ("", "inline", "agg")
_RELOADING_MODES = ("", "1", "2", "3", "now", "explicit", "all", "complete")


@magic("%matplotlib", takes=Takes.TEXT)
def choose_backend(call: Call) -> None:
    """Does nothing: figures always come back as images."""
    if _setting(call).lower() not in _STILL_BACKENDS:
        current.notify(f"`%matplotlib {_setting(call)}` has no effect: figures are still images.")


@magic("%config", takes=Takes.TEXT)
def configure(call: Call) -> None:
    """Accepts the settings of `InlineBackend` and of the completer, which have no effect."""
    owner = call.text.partition(".")[0]
    if owner == "InlineBackend":
        current.notify(
            "`%config InlineBackend` has no effect: figures come back as PNG, at the size and "
            "figure.dpi of matplotlib's rcParams."
        )
    elif owner not in ("Completer", "IPCompleter"):
        raise UsageError(f"%config cannot set {_setting(call)!r} in this sandbox.")


@magic("%load_ext", "%reload_ext", takes=Takes.TEXT)
def load_extension(call: Call) -> None:
    """Accepts `autoreload`: a module that was edited is always reloaded before the next cell."""
    if _setting(call) != "autoreload":
        raise UsageError(
            f"The extension {_setting(call)!r} is not available in this sandbox, which has only "
            "autoreload."
        )


@magic("%autoreload", takes=Takes.TEXT)
def choose_reloading(call: Call) -> None:
    """Does nothing: a module that was edited is always reloaded before the next cell."""
    if _setting(call) not in _RELOADING_MODES:
        raise UsageError(
            f"`%autoreload {_setting(call)}` is not available in this sandbox, which always "
            "reloads a module that was edited."
        )


def _setting(call: Call) -> str:
    return call.text.partition("#")[0].strip()
