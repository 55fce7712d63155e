"""pandas looks for pytz once, as it is imported, which is before any session can install it.

Without it, pandas takes a pytz zone for another kind, and gets its offsets silently wrong.
"""

from types import ModuleType

from pandas._libs.tslibs import timezones

from ..patching import when_imported


def install() -> None:
    """Hand pytz to pandas when a cell imports it."""
    when_imported("pytz", _introduce)


def _introduce(pytz: ModuleType) -> None:
    timezones.pytz = pytz
