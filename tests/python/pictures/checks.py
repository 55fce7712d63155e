"""What `tests/integration/python/pictures.rs` runs in the sandbox. Each function asserts."""

import io
import random
import struct
import subprocess
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pypdf
from exchange import FILL_ORDER, SIZE, cases, picture
from PIL import Image, ImageChops, ImageFile, features

WIDTH, HEIGHT = SIZE
SCAN = picture("1")


def saved(image: Image.Image, format: str = "TIFF", **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def opened(data: bytes) -> Image.Image:
    image = Image.open(io.BytesIO(data))
    image.load()
    return image


def same(one: Image.Image, other: Image.Image) -> bool:
    return bool(np.array_equal(np.asarray(one), np.asarray(other)))


def layouts_give_the_pictures_that_they_hold() -> None:
    paths = [path for path in Path("data").iterdir() if not path.name.startswith("lossy")]
    assert len(paths) == 9
    for path in paths:
        mode = path.name.split("-")[0].replace("I16", "I;16")
        assert same(Image.open(path), picture(mode)), path


def a_tiff_saved_again_keeps_its_pixels_and_tags() -> None:
    exif = Image.Exif()
    exif[315] = exif[42112] = "Ada"
    exif[0x8769] = {0x9003: "2026:01:02 03:04:05"}
    image = opened(saved(SCAN, compression="group4", exif=exif.tobytes()))
    assert image.getexif().get_ifd(0x8769) == {0x9003: "2026:01:02 03:04:05"}
    tags = opened(saved(image)).tag_v2
    assert tags[315] == tags[42112] == "Ada"
    for path in Path("data").glob("*.tif"):
        image = Image.open(path)
        for compression in "packbits", "tiff_lzw", *["group3"] * (image.mode == "1"):
            assert same(opened(saved(image, compression=compression)), image), path


def _strip(tiff: bytes) -> bytes:
    tags = Image.open(io.BytesIO(tiff)).tag_v2
    ((offset,), (length,)) = tags[273], tags[279]
    return tiff[offset : offset + length]


def _jbig2(group_4: bytes) -> bytes:
    """A page, and a region that covers it, which JBIG2 allows to be coded as a fax."""
    page = struct.pack(">4IBH", *SIZE, 0, 0, 0, 0)
    region = struct.pack(">4IBB", *SIZE, 0, 0, 0, 1) + group_4
    segments = enumerate([(48, page), (38, region)])
    return b"".join(
        struct.pack(">IBBBI", n, t, 0, 1, len(body)) + body for n, (t, body) in segments
    )


def scanned_pdf(data: bytes, coding: str, parameters: str = "") -> io.BytesIO:
    """A page that is one picture."""
    image = (
        f"<</Subtype/Image/Width {WIDTH}/Height {HEIGHT}/BitsPerComponent 1/ColorSpace/DeviceGray"
        f"/Filter/{coding}/DecodeParms<</Columns {WIDTH}{parameters}>>/Length {len(data)}>>"
    )
    resources = b"/Resources<</XObject<</Scan 5 0 R>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count 1/Kids[3 0 R]>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 1 1]/Contents 4 0 R%s>>" % resources,
        b"<</Length 8>>stream\n/Scan Do\nendstream",
        image.encode() + b"stream\n" + data + b"\nendstream",
    ]
    pdf, table = b"%PDF-1.4\n", b"xref\n0 6\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(pdf)
        pdf += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    end = b"trailer\n<</Root 1 0 R/Size 6>>\nstartxref\n%d\n%%%%EOF\n" % len(pdf)
    return io.BytesIO(pdf + table + end)


def _first_picture(pdf: io.BytesIO) -> Any:
    return pypdf.PdfReader(pdf).pages[0].images[0]


def scans_come_out_of_pdfs() -> None:
    from pdfminer.high_level import extract_pages
    from pdfminer.image import ImageWriter

    group_4 = _strip(saved(SCAN, compression="group4"))
    for data, parameters in [
        (group_4, "/K -1"),
        (_strip(saved(SCAN, compression="group3")), "/EndOfLine true"),
        (_strip(saved(SCAN, compression="tiff_ccitt")), "/EncodedByteAlign true"),
        (_strip(Path("data/1-group3-2d.tif").read_bytes()), "/K 4/EndOfLine true"),
    ]:
        for colours, expected in ("/BlackIs1 true", SCAN), ("", ImageChops.invert(SCAN)):
            pdf = scanned_pdf(data, "CCITTFaxDecode", parameters + colours)
            assert same(_first_picture(pdf).image, expected), parameters + colours
            ((figure,),) = extract_pages(pdf)
            (image,) = figure
            assert image.stream.get_data() == expected.tobytes(), parameters + colours
    found = _first_picture(scanned_pdf(_jbig2(group_4), "JBIG2Decode"))
    assert same(found.image, ImageChops.invert(SCAN))
    ((figure,),) = extract_pages(scanned_pdf(_jbig2(group_4), "JBIG2Decode"))
    name = ImageWriter(".").export_image(*figure)
    subprocess.run(["jbig2dec", "-o", "scan.pbm", name], check=True)
    assert same(Image.open("scan.pbm"), ImageChops.invert(SCAN))
    try:
        _first_picture(scanned_pdf(_jbig2(group_4)[:-9], "JBIG2Decode"))
    except pypdf.errors.PdfStreamError:
        return
    raise AssertionError("a truncated JBIG2 picture was read")


def pictures_are_saved_as_pdfs() -> None:
    fax = opened(saved(SCAN, compression="group3", tiffinfo={FILL_ORDER: 2}))
    for image, name in (fax, "image.tiff"), (picture("RGBA"), "image.jp2"):
        found = _first_picture(io.BytesIO(saved(image, "PDF")))
        assert found.name == name and same(found.image, image), name


def a_jpeg_keeps_its_quality_on_the_way_out_of_a_pdf() -> None:
    for quality in 30, 75, 95:
        photo = saved(picture("RGB"), "JPEG", quality=quality)
        found = _first_picture(scanned_pdf(photo, "DCTDecode"))
        assert found.image.quantization == opened(photo).quantization, quality


def a_chart_is_saved_as_a_compressed_tiff() -> None:
    import matplotlib.pyplot as plt

    plt.figure(figsize=(2, 1)).text(0.1, 0.5, "Totals")
    plt.savefig("chart.png", dpi=150)
    plt.savefig("chart.tif", dpi=150, pil_kwargs={"compression": "tiff_lzw"})
    plt.close()
    chart = Image.open("chart.tif")
    assert (chart.info["compression"], chart.info["dpi"]) == ("tiff_lzw", (150, 150))
    assert same(chart, Image.open("chart.png"))


def features_tell_what_works() -> None:
    probes = {"jpg": "JPEG", "jpg_2000": "JPEG2000", "zlib": "PNG", "libtiff": "TIFF"}
    for name, format in (probes | {"webp": "WEBP", "avif": "AVIF"}).items():
        try:
            opened(saved(picture("RGB"), format, compression="tiff_lzw"))
        except OSError:
            works = False
        else:
            works = True
        assert features.check(name) == (name in features.get_supported()) == works, name
    assert features.version("libtiff") is None and not features.check("littlecms2")
    features.pilinfo(report := io.StringIO())
    assert "--- LIBTIFF support ok\n" in report.getvalue()
    assert [line for line in report.getvalue().splitlines() if "AVIF" in line] == [
        "*** AVIF support not installed"
    ]


def a_file_that_is_cut_short_never_gives_other_pixels() -> None:
    """The strips of these come first, so each is cut by giving it a smaller length."""
    for compression in "tiff_lzw", "tiff_adobe_deflate", "packbits", "zstd", "group4", "jpeg":
        image = SCAN if compression == "group4" else picture("L")
        whole = saved(image, compression=compression)
        entry = struct.pack("<HHI", 279, 4, 1)
        length = len(_strip(whole))
        cut = whole.replace(
            entry + length.to_bytes(4, "little"), entry + struct.pack("<I", length // 2)
        )
        _must_fail(cut, compression)
        if compression in ("tiff_lzw", "group4"):
            ImageFile.LOAD_TRUNCATED_IMAGES = True
            assert same(opened(cut).crop((0, 0, WIDTH, 9)), image.crop((0, 0, WIDTH, 9)))
            ImageFile.LOAD_TRUNCATED_IMAGES = False
    whole = saved(picture("L"), "JPEG2000")
    for length in range(200, len(whole) - 2, 150):
        _must_fail(whole[:length], f"JPEG 2000 of {length} bytes")


def _must_fail(data: bytes, name: str) -> None:
    try:
        opened(data)
    except OSError as error:
        assert str(error).startswith("cannot "), error
    else:
        raise AssertionError(f"{name} was read")


def damage_is_an_exception() -> None:
    warnings.simplefilter("ignore")
    choose = random.Random(1)
    files = [path.read_bytes() for path in sorted(Path("data").iterdir())]
    files += [saved(image, **options) for name, image, options in cases() if name[:2] == "1-"]
    refused = 0
    for file in files * 25:
        data = bytearray(file)
        # The tags are at the end, and the other headers at the start.
        at = choose.choice([choose.randrange(len(data)), choose.randrange(-200, 200)])
        data[at] = choose.choice([0, 0xFF, choose.randrange(256)])
        try:
            opened(data)
        except (OSError, ValueError, OverflowError, MemoryError, Image.DecompressionBombError):
            refused += 1
    assert refused > 50, refused
