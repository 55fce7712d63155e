import io
import random
import zlib
from pathlib import Path

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

FOLDER = Path(get_data_path(), "fonts/ttf")
TEXTS = ["Hello AVATAR fi", "jumpy Ågé e\u0301", " ", "", "To.\nWay g", "שלום abc!", "مرحبا 12"]
chance = random.Random(16)

for number in range(60):
    size = chance.choice([chance.randint(6, 60), chance.randint(60, 400) / 10])
    engine, text = ImageFont.Layout(number % 2), chance.choice(TEXTS)
    if number % 10 == 0:
        font, text = ImageFont.load_default(size), "Sale 42 AV"
    elif number % 10 < 3:
        file = io.BytesIO((FOLDER / "DejaVuSerif-BoldItalic.ttf").read_bytes())
        font, text = ImageFont.truetype(file, size, layout_engine=engine), "fjord Wave"
    else:
        font = ImageFont.truetype(FOLDER / "DejaVuSans.ttf", size, layout_engine=engine)
    how = {"font": font, "anchor": chance.choice("lmr") + chance.choice("amsd")}
    if engine == ImageFont.Layout.RAQM:
        how["direction"] = chance.choice([None, "ltr", "rtl"])
        how["features"] = chance.choice([None, ["-kern", "-liga"]])
    place = 200 + chance.random(), 70 + chance.random()
    image = Image.new(chance.choice(["RGB", "L", "1"]), (400, 140))
    draw = ImageDraw.Draw(image)
    draw.text(place, text, "orange" if image.mode == "RGB" else 255, **how)
    print(
        font.getname(),
        font.getmetrics(),
        font.getlength(text.split("\n")[0]),
        draw.textbbox((0, 0), text, stroke_width=number % 3, **how),
        zlib.crc32(image.tobytes()),
    )

# A stroke's edges differ by a few levels, so only its extent and its amount of ink are compared.
image = Image.new("L", (300, 100))
font = ImageFont.truetype(FOLDER / "DejaVuSans.ttf", 50)
ImageDraw.Draw(image).text((10, 10), "Stroke", 0, font, stroke_width=3, stroke_fill=255)
print(image.getbbox(), round(sum(image.tobytes()) / 255, -2))
