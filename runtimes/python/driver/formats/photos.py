"""JPEG and WebP for Pillow, and so for `savefig` and `imread`.

Pillow's JPEG plugin reads and checks everything but the pixels in Python, so it needs only a
decoder and an encoder. Its WebP plugin needs a whole C module, and is replaced.
"""

import struct
from collections.abc import Iterator
from typing import IO, Any, NoReturn

from PIL import Image, ImageFile, JpegImagePlugin, WebPImagePlugin

from ..patching import replace, when_imported
from . import codec

_DEFAULT_QUALITY = 75
# Of the table for brightness in the JPEG standard, which is quality 50.
_STANDARD_TABLE_SUM = 3688
_WEBP_METADATA = {b"ICCP": "icc_profile", b"EXIF": "exif", b"XMP ": "xmp"}
_WEBP_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}
_WEBP_ALPHA = 0x10


def install() -> None:
    """Register the codecs."""
    Image.preinit()
    Image.register_decoder("jpeg", _JpegDecoder)
    Image.register_encoder("jpeg", _JpegEncoder)
    # A draft asks libjpeg to shrink while it decodes. Answering None declines.
    replace(JpegImagePlugin.JpegImageFile, "draft", lambda *_, **__: None)
    Image.register_decoder("webp", _WebPDecoder)
    Image.register_open("WEBP", _WebPFile, lambda start: start[:4] + start[8:12] == b"RIFFWEBP")
    Image.register_save("WEBP", _save_webp)
    Image.register_save_all("WEBP", _save_all_webp)
    Image.register_extension("WEBP", ".webp")
    Image.register_mime("WEBP", "image/webp")
    WebPImagePlugin.WebPImageFile = _WebPFile
    when_imported("PIL.PdfParser", _read_pdf_without_mapping)


def _read_pdf_without_mapping(module: Any) -> None:
    """Pillow saves a photo as a PDF through the JPEG encoder, but first maps the file."""

    def read(file: IO[bytes]) -> bytes:
        position = file.tell()
        file.seek(0)
        data = file.read()
        file.seek(position)
        return data

    module.PdfParser.get_buf_from_file = staticmethod(read)


def _decode(decoder: Any, name: str, data: bytes) -> tuple[int, int]:
    header, pixels = codec.call("decode_image", {"format": name}, data, doing=f"decode {name}")
    image = Image.frombytes(header["mode"], (header["width"], header["height"]), pixels)
    if image.size != (decoder.state.xsize, decoder.state.ysize):
        raise OSError(f"cannot decode {name}: its headers disagree on its size")
    decoder.im.paste(image.convert(decoder.mode).im, decoder.state.extents())
    return -1, 0


def _encode(image: Image.Image, name: str, quality: int = _DEFAULT_QUALITY) -> bytes:
    header = {"format": name, "mode": image.mode, "quality": quality}
    header |= {"width": image.width, "height": image.height}
    return bytes(codec.call("encode_image", header, image.tobytes(), doing=f"encode {name}")[1])


class _JpegDecoder(ImageFile.PyDecoder):  # type: ignore[misc]
    _pulls_fd = True

    def decode(self, buffer: object) -> tuple[int, int]:
        data = self.fd.read()
        # The host's decoder would fill the missing rows with grey and say nothing.
        if not ImageFile.LOAD_TRUNCATED_IMAGES and data.find(b"\xff\xd9", _scan_start(data)) < 0:
            raise OSError("image file is truncated")
        return _decode(self, "JPEG", data)


def _scan_start(data: bytes) -> int:
    """Where the pixels begin. A thumbnail in the headers before that has an end marker too."""
    at = 2
    while data[at : at + 1] == b"\xff" and (marker := data[at + 1 : at + 2]) not in (b"\xda", b""):
        at += 1 if marker == b"\xff" else 2 + int.from_bytes(data[at + 2 : at + 4])
    return at


class _JpegEncoder(ImageFile.PyEncoder):  # type: ignore[misc]
    _pushes_fd = True

    def encode(self, bufsize: int) -> tuple[int, int, bytes]:
        _, quality, _, _, _, _, _, dpi, _, _, _, tables, comment, extra, exif = self.args
        if self.mode == "CMYK":
            raise OSError("CMYK JPEG is not available in this sandbox: use convert('RGB') first")
        image = Image.Image()._new(self.im).convert("L" if self.mode in ("1", "L") else "RGB")
        if quality < 0:
            quality = _nearest_quality(tables[0]) if tables else _DEFAULT_QUALITY
        data = _encode(image, "JPEG", min(quality, 100))
        density = struct.pack(">BHH", 1, *dpi) if min(dpi) > 0 else struct.pack(">BHH", 0, 1, 1)
        head = _segment(0xE0, b"JFIF\0\1\1" + density + b"\0\0") + _segment(0xE1, exif)
        head += (extra.encode() if isinstance(extra, str) else extra) + _segment(0xFE, comment)
        # Our JFIF segment takes the place of the encoder's, which comes first.
        data = data[:2] + head + data[4 + int.from_bytes(data[4:6]) :]
        return len(data), 1, data


def _nearest_quality(table: list[int]) -> int:
    """The quality that is as coarse as a table. pypdf saves each JPEG again with its own tables."""
    percent = 100 * sum(table) / _STANDARD_TABLE_SUM
    return max(1, round(100 - percent / 2 if percent <= 100 else 5000 / percent))


def _segment(marker: int, content: bytes | str | None) -> bytes:
    if not content:
        return b""
    data = content.encode() if isinstance(content, str) else content
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data


class _WebPDecoder(ImageFile.PyDecoder):  # type: ignore[misc]
    _pulls_fd = True

    def decode(self, buffer: object) -> tuple[int, int]:
        return _decode(self, "WebP", self.fd.read())


class _WebPFile(ImageFile.ImageFile):  # type: ignore[misc]
    format = "WEBP"
    format_description = "WebP image"

    def _open(self) -> None:
        data = self.fp.read()
        header, _ = codec.call(
            "decode_image", {"format": "WebP", "header_only": True}, data, doing="read WebP"
        )
        self._size = (header["width"], header["height"])
        self._mode = header["mode"]
        chunks = list(_chunks(data))
        self.info |= {_WEBP_METADATA[tag]: body for tag, body in chunks if tag in _WEBP_METADATA}
        self.n_frames = max(1, sum(tag == b"ANMF" for tag, _ in chunks))
        self.is_animated = self.n_frames > 1
        self.tile = [ImageFile._Tile("webp", (0, 0, *self.size), 0, None)]

    def seek(self, frame: int) -> None:
        if self._seek_check(frame):
            _refuse_animation()


def _chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = 12
    while at + 8 <= len(data):
        tag, size = struct.unpack_from("<4sI", data, at)
        yield tag, data[at + 8 : at + 8 + size]
        at += 8 + size + size % 2


def _save_webp(image: Any, file: IO[bytes], _name: object) -> None:
    alpha = image.has_transparency_data
    data = _encode(image.convert("RGBA" if alpha else "RGB"), "WebP")
    given = {tag: image.encoderinfo.get(key) for tag, key in _WEBP_METADATA.items()}
    metadata = {
        tag: (body.tobytes() if isinstance(body, Image.Exif) else body).removeprefix(b"Exif\0\0")
        for tag, body in given.items()
        if body
    }
    if metadata:
        flags = sum(_WEBP_FLAGS[tag] for tag in metadata) | (_WEBP_ALPHA if alpha else 0)
        canvas = b"".join((side - 1).to_bytes(3, "little") for side in image.size)
        body = _chunk(b"VP8X", struct.pack("<I", flags) + canvas)
        body += _chunk(b"ICCP", metadata.pop(b"ICCP", b"")) + data[12:]
        data = _chunk(b"RIFF", b"WEBP" + body + b"".join(map(_chunk, metadata, metadata.values())))
    file.write(data)


def _chunk(tag: bytes, body: bytes) -> bytes:
    return body and struct.pack("<4sI", tag, len(body)) + body + b"\0" * (len(body) % 2)


def _save_all_webp(image: Any, file: IO[bytes], name: object) -> None:
    if image.encoderinfo.get("append_images") or getattr(image, "n_frames", 1) > 1:
        _refuse_animation()
    _save_webp(image, file, name)


def _refuse_animation() -> NoReturn:
    raise OSError(
        "Animated WebP is not available in this sandbox, beyond reading the first frame. "
        "GIF and PNG can be animated."
    )
