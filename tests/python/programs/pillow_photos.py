"""A thumbnail that keeps its orientation."""

import numpy as np
import pypdf
from PIL import Image, ImageOps

photo = Image.merge(
    "RGB", [Image.linear_gradient("L").rotate(turn) for turn in (0, 90, 180)]
).resize((640, 480))
exif = Image.Exif()
exif[0x0112] = 6
photo.save("photo.jpg", quality=90, exif=exif, dpi=(300, 300), comment="shop")
with Image.open("photo.jpg") as again:
    print(
        again.format,
        again.info["dpi"],
        again.info["comment"],
        np.abs(np.asarray(again, int) - photo).mean() < 2,
    )
    again.thumbnail((100, 100))
    print(ImageOps.exif_transpose(again).size)
photo.putalpha(128)
photo.save("photo.webp", lossless=True, exif=exif)
print(
    Image.open("photo.webp").tobytes() == photo.tobytes(), dict(Image.open("photo.webp").getexif())
)
photo.convert("RGB").save("photo.pdf")
print(pypdf.PdfReader("photo.pdf").pages[0].images[0].image.size)
