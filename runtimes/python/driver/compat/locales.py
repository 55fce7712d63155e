"""The C library accepts any locale and then formats as "C". Refuses those it cannot honour."""

import locale

from ..patching import Function, wrap

_AVAILABLE = {"", "c", "posix", "c.utf-8", "c.utf8"}


def install() -> None:
    """Check names on their way to the C library."""
    wrap(locale, "_setlocale", _set_locale)


def _set_locale(original: Function, category: int, name: str | None = None) -> object:
    # A query of LC_ALL gives one name for each category, and may be passed back.
    if name is not None and not _AVAILABLE.issuperset(name.lower().split(";")):
        raise locale.Error(
            f"unsupported locale setting: {name!r} is not available in this sandbox, only 'C' and "
            "'C.UTF-8'. Use format specifications such as f'{x:,.2f}'."
        )
    return original(category, name)
