"""Keeps the image's pages shared, by keeping cells from writing to the objects in it."""

import gc
import sys
from types import CodeType

from . import slots

# CPython's `_Py_IMMORTAL_INITIAL_REFCNT` on 32 bits. The count is an object's first word.
_IMMORTAL = 5 << 28
_WORD = 4


def empty_caches() -> None:
    """Empty CPython's caches of methods and of functions, which point all over the image.

    Reusing a slot reads the object that was in it. Every cell reuses some, and would then have a
    page fault, after which the host has to ask the system again which pages have been written.
    """
    sys._clear_internal_caches()
    # That leaves the 4,096 slots of functions. Each new function takes the next, until it is freed.
    for _ in range(200):
        exec("lambda: 0\n" * 64, {})  # noqa: S102


def freeze() -> None:
    """Exempt every live object from reference counting and from the collector.

    Either would write to each object that a cell merely uses, and so copy its page.
    """
    gc.collect()
    _make_immortal(gc.get_objects())
    gc.collect()
    gc.freeze()


def _make_immortal(roots: list[object]) -> None:
    is_immortal = vars(sys)["_is_immortal"]
    # All of memory up to 1 GiB, from its second word, since numpy refuses a null pointer.
    words = slots.words_at(_WORD, 1 << 28)
    for root in roots:
        pending = [root]
        while pending:
            found = pending.pop()
            if not is_immortal(found):
                words[id(found) // _WORD - 1] = _IMMORTAL
                if not is_immortal(found):
                    raise RuntimeError("this CPython marks immortal objects in another way")
                pending += _parts(found)


def _parts(found: object) -> list[object]:
    """The collector's view leaves out a code object's constants and a dict's text keys."""
    parts = gc.get_referents(found)
    if type(found) is CodeType:
        parts += (found.co_consts, found.co_names, found.co_filename, found.co_qualname)
    elif type(found) is dict:
        parts += found
    return parts
