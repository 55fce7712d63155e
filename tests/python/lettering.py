"""Checks of text in many scripts. tests/integration/python/fonts.rs runs them in the sandbox."""

import io
import itertools
import subprocess

import matplotlib.pyplot as plt
import numpy as np
import pypdf
from fontTools.ttLib import TTFont as FontFile
from matplotlib import font_manager
from matplotlib.textpath import TextPath
from PIL import Image, ImageDraw, ImageFont, features
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

CJK = "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc"
NOTO = "/usr/share/fonts/truetype/noto/Noto{}-Regular.ttf"
HINDI = NOTO.format("SansDevanagari")
# Each text, with the file and the face that it should be drawn from.
SAMPLES = {
    "北京骨": (CJK, 2),
    "骨のラーメン": (CJK, 0),
    "서울": (CJK, 1),
    "क्षत्रिय": (HINDI, 0),
    "น้ำที่นี่": (NOTO.format("SansThai"), 0),
    "🚀👍🏽": (NOTO.format("Emoji"), 0),
}
RARE = "".join(map(chr, range(0x13000, 0x13008)))


def outline(text, **font):
    return TextPath((0, 0), text, prop=font_manager.FontProperties(**font)).vertices


def drawn(text, font):
    image = Image.new("L", (200, 60))
    ImageDraw.Draw(image).text((5, 40), text, 255, font, anchor="ls")
    return image.tobytes()


def check_latin_opens_no_shipped_font():
    from cellkeep.fonts import shipped

    figure = plt.figure()
    figure.text(0, 0, "Café \N{MINUS SIGN}5 °C $x^2$")
    figure.savefig(io.BytesIO())
    plt.close()
    assert shipped._opened.cache_info().currsize == 0
    assert "mpl-data" in font_manager.findfont("DejaVu Sans:bold")
    assert subprocess.check_output(["ls", CJK], text=True) == CJK + "\n"


def check_chart():
    for text, (path, face) in SAMPLES.items():
        family = font_manager.get_font(font_manager.FontPath(path, face)).family_name
        assert np.array_equal(outline(text), outline(text, family=family)), text
    plt.figure(figsize=(2, 1)).text(0, 0, " ".join(SAMPLES) + "\n面积 $x^2$", weight="bold")


def check_han_forms():
    japanese, chinese = (outline("骨", family=f"Noto Sans CJK {name}") for name in ("JP", "SC"))
    assert not np.array_equal(japanese, chinese)
    assert np.array_equal(outline("骨", family="Meiryo"), japanese)


def check_many_mixtures_leave_files_to_open():
    for letters in itertools.combinations("हนবதಕខકമ", 4):
        outline("".join(letters))


def check_chart_files():
    figure = plt.figure()
    figure.text(0.1, 0.5, "北京 서울")
    figure.savefig(svg := io.StringIO(), format="svg")
    assert "NotoSansCJK" in svg.getvalue()
    for kind in 3, 42:
        with plt.rc_context({"pdf.fonttype": kind}):
            figure.savefig(pdf := io.BytesIO(), format="pdf")
        page = pypdf.PdfReader(pdf).pages[0]
        assert page.extract_text().split() == ["北京", "서울"], page.extract_text()
    for font in page["/Resources"]["/Font"].values():
        file = font["/DescendantFonts"][0]["/FontDescriptor"]["/FontFile2"]
        assert "glyf" in FontFile(io.BytesIO(file.get_data()))
    plt.close()


def check_pillow():
    assert features.check("freetype2") and features.check("raqm")
    for text, (path, face) in SAMPLES.items():
        expected = drawn(text, ImageFont.truetype(path, 24, face))
        assert any(expected)
        for font in ImageFont.load_default(24), ImageFont.truetype("DejaVuSans.ttf", 24):
            assert drawn(text, font) == expected, text
    # Three characters make one narrow conjunct.
    hindi = ImageFont.truetype(HINDI, 24)
    assert hindi.getlength("क्ष") < hindi.getlength("कष") * 0.7
    # The figures are native Pillow's.
    thai = ImageFont.truetype("NotoSansThai-Regular", 30)
    assert thai.get_variation_names() == [b"Regular", b"Medium", b"SemiBold", b"Bold"]
    thai.set_variation_by_name("Bold")
    assert (thai.getname()[1], thai.getlength("น้ำที่นี่")) == ("Bold", 71.109375)


def check_reportlab():
    pdfmetrics.registerFont(TTFont("Bold", "/usr/share/fonts/truetype/dejavu/DejaVuSans-Bold.ttf"))
    pdfmetrics.registerFont(TTFont("Noto", CJK, subfontIndex=2))
    pdfmetrics.registerFont(TTFont("Hindi", HINDI))
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    # The reader's own Chinese font has no Hangul.
    assert pdfmetrics.stringWidth("北서", "STSong-Light", 1000) == 1000 + 920
    # More clusters than one font of Type 3 holds.
    many = "".join(map(chr, range(0x4E00, 0x4F00)))
    for name in "Helvetica", "Bold", "Noto", "Hindi":
        lines = [f"a {text} żł z" for text in SAMPLES] + [many] * (name == "Helvetica")
        canvas = Canvas(pdf := io.BytesIO())
        canvas.setFont(name, 10)
        for number, line in enumerate(lines):
            canvas.drawString(10, 800 - 20 * number, line)
        canvas.save()
        assert pypdf.PdfReader(pdf).pages[0].extract_text().splitlines() == lines, name
        for text, (path, face) in SAMPLES.items():
            shaped = ImageFont.truetype(path, 1000, face).getlength(text, features=["-kern"])
            assert abs(pdfmetrics.stringWidth(text, name, 1000) - shaped) < 20, (name, text)
