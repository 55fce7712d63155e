"""The fonts in /usr/share/fonts: which of them has a character, and which stands in for another."""

import functools
import os
import re
import unicodedata
from collections.abc import Iterable

from matplotlib.font_manager import FontPath
from matplotlib.ft2font import FT2Font

from .. import current

FOLDER = "/usr/share/fonts"
DEJAVU = FOLDER + "/truetype/dejavu/DejaVu{}.ttf"
CJK = FOLDER + "/opentype/noto/NotoSansCJK-Regular.ttc"
_NOTO = FOLDER + "/truetype/noto/Noto{}-Regular.ttf"
_TEX_GYRE = FOLDER + "/opentype/tex-gyre/texgyre{}-{}.otf"

MOST_KEPT_OPEN = 12
"""Fonts in a cache. Each holds a file open for each of its fallbacks, and a session has few."""

# The faces in `CJK`. Each has every character, in the forms that its readers expect.
_JAPANESE, _KOREAN, _SIMPLIFIED, _TRADITIONAL = range(4)

# Parts of the names of well-known families and of their files, as `_plain` spells them.
_CJK_NAMES = {
    _JAPANESE: r"cjkjp|(sans|serif)jp|^ipa|^takao|^ms(p|ui)?(gothic|mincho)|meiryo|^yu(goth|min)"
    r"|hiragino(?!sansgb)|^osaka|^vlp?gothic|ゴシック|明朝|メイリオ",
    _KOREAN: r"cjkkr|(sans|serif)kr|malgun|nanum|apple(sd)?gothic|gulim|dotum|batang|고딕",
    _TRADITIONAL: r"cjk(tc|hk)|(sans|serif|pingfang|heiti)(tc|hk)|jhenghei|^msjh|mingliu|dfkai"
    r"|taipeisans|正黑|細明",
    _SIMPLIFIED: r"cjk|(sans|serif)sc|sourcehan|^n?sim(hei|sun|kai|fang)|yahei|^msyh|pingfang"
    r"|heiti|songti|kaiti|fangsong|^st(song|xihei)|dengxian|wenquanyi|^wqy|^arplu|hiragino"
    r"|arialuni|droidsansfallback|[黑宋楷]体|雅黑|仿宋",
}
_SAME_WIDTHS = {
    "heros": r"arial|helvetica|liberationsans",
    "termes": r"times|liberationserif",
    "cursor": r"courier|cour(bd|b?i)?$|liberationmono",
}
_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa]")
_HANGUL = re.compile("[\u1100-\u11ff\uac00-\ud7a3]")


def fallbacks(
    lacking: Iterable[str], text: str, names: Iterable[str] = (), bold: bool = False
) -> tuple[FontPath, ...]:
    """The fonts that have the characters which a font lacks for `text`.

    `names` are the families that were asked for. They and the text choose the forms of Han
    characters.
    """
    found = {_first_with(character, bold) for character in lacking}
    face = _cjk_face_for(text, names) if CJK in found else 0
    # Each cluster gets the first font that has all of it, so the general fonts come last.
    general = _general(bold)
    paths = sorted(path for path in found if path and path not in general)
    paths += [path for path in general if path in found]
    return tuple(FontPath(path, face if path == CJK else 0) for path in paths)


def _general(bold: bool) -> list[str]:
    sans = DEJAVU.format("Sans-Bold" if bold else "Sans")
    return [sans, _NOTO.format("Emoji"), CJK, _NOTO.format("Sans")]


@functools.lru_cache(4096)
def _first_with(character: str, bold: bool) -> str | None:
    # A letter's name begins with its script, as in THAI CHARACTER KO KAI.
    script = unicodedata.name(character, "?").split()[0]
    own = CJK if script in ("CJK", "HANGUL") else _NOTO.format(f"Sans{script.title()}")
    for path in (own, *_general(bold)):
        if os.path.exists(path) and _opened(path).get_char_index(ord(character)):
            return path
    return None


@functools.cache
def _opened(path: str) -> FT2Font:
    return FT2Font(path)


def language_of(text: str) -> str | None:
    """The tag of Japanese or Korean, if the text's letters show that it is in one of them."""
    return "ja" if _KANA.search(text) else "ko" if _HANGUL.search(text) else None


def _cjk_face_for(text: str, names: Iterable[str]) -> int:
    if language := language_of(text):
        return _JAPANESE if language == "ja" else _KOREAN
    return next((face for face in map(cjk_face, names) if face is not None), _SIMPLIFIED)


def cjk_face(name: str) -> int | None:
    """The face of `CJK` that stands in for a well-known family or file, if `name` is one."""
    plain = _plain(name)
    return next((face for face, known in _CJK_NAMES.items() if re.search(known, plain)), None)


def with_same_widths(name: str) -> str | None:
    """The font that stands in for Helvetica, Times or Courier, if `name` is one of their kin."""
    plain = _plain(name)
    for family, known in _SAME_WIDTHS.items():
        if re.match(known, plain):
            # Windows has arialbd, ariali and arialbi.
            is_italic = re.search(r"italic|oblique|^(arial|times|cour)b?i$", plain)
            style = "bold" * is_bold(name) + "italic" * bool(is_italic)
            return _TEX_GYRE.format(family, style or "regular")
    return None


def is_bold(name: str) -> bool:
    """Whether the name of a font, a style or a file says that it is bold."""
    return bool(re.search(r"bold|b[di]$", _plain(name)))


def _plain(name: str) -> str:
    return re.sub(r"\.(ttf|ttc|otf)$|[ _-]", "", name.lower())


def file_name(path: str | bytes | os.PathLike[str]) -> str:
    """The last part of a path, which may have been written for Windows."""
    return re.split(r"[/\\]", os.fsdecode(path))[-1]


def named(name: str) -> str | None:
    """The font whose file has this name, with or without its extension."""
    return _by_name().get(_plain(name))


@functools.cache
def _by_name() -> dict[str, str]:
    return {_plain(name): f"{at}/{name}" for at, _, names in os.walk(FOLDER) for name in names}


def tell_of_stand_in(name: str, used: str) -> None:
    """Say that the file `name` is absent, and what was used."""
    current.notify(f"There is no font {name} here, so {used} stands in for it.")


def advice_on(error: BaseException) -> str:
    """Where the fonts are, if `error` says that a font's file is absent."""
    is_file_error = isinstance(error, OSError) or type(error).__name__ == "TTFError"
    absent = r"""(No such file|Can't open file).*\.(tt[fc]|otf)['"]|^cannot open resource"""
    if not (is_file_error and re.search(absent, str(error), re.IGNORECASE)):
        return ""
    return (
        f"The fonts here are in {FOLDER}, such as {DEJAVU.format('Sans')}. Any of them will do: "
        "matplotlib, Pillow and reportlab take the characters that it lacks from the others."
    )
