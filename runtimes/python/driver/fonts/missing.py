"""Tells in one sentence of all the characters that a cell drew and that no font has."""

import unicodedata

from .. import current

_MOST_NAMED = 5

_characters: dict[str, None] = {}
_sentence = ""


def report(character: str) -> None:
    """Add a character to the reply's sentence."""
    global _sentence
    if _sentence not in current.notices:
        _characters.clear()
    elif character in _characters:
        return
    else:
        current.notices.remove(_sentence)
    _characters[character] = None
    named = ", ".join(map(_describe, list(_characters)[:_MOST_NAMED]))
    more = len(_characters) - _MOST_NAMED
    _sentence = (
        f"No font in use has {named}{f' and {more} more' if more > 0 else ''}, so boxes were "
        "drawn instead. Remove such characters, or use a font file that has them."
    )
    current.notify(_sentence)


def _describe(character: str) -> str:
    return f"U+{ord(character):04X} ({unicodedata.name(character, ascii(character))})"
