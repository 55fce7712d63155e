"""The codec that Pillow asks for as `jpeg2k`.

pypdf and pdfminer save each such picture again as they extract it, and Pillow saves a picture with
transparency as a PDF through it, so it needs an encoder too.
"""

from typing import Any

from PIL import Image, ImageFile

from . import command

_WRITABLE = ("L", "LA", "I;16", "I;16B", "RGB", "RGBA", "YCbCr", "CMYK")
# In the order in which Pillow passes them.
_OPTIONS = (
    "offset",
    "tile_offset",
    "tile_size",
    "quality_mode",
    "quality_layers",
    "num_resolutions",
    "codeblock_size",
    "precinct_size",
    "irreversible",
    "progression",
    "cinema_mode",
    "mct",
    "signed",
    "descriptor",
    "comment",
    "plt",
)
_ONLY_DEFAULTS = {
    "offset": None,
    "tile_offset": None,
    "codeblock_size": None,
    "precinct_size": None,
    "progression": "LRCP",
    "cinema_mode": "no",
    "signed": False,
    "comment": None,
    "plt": False,
}


class Decoder(ImageFile.PyDecoder):  # type: ignore[misc]
    """Decodes a JP2 file or a bare codestream."""

    _pulls_fd = True

    def decode(self, buffer: object) -> tuple[int, int]:
        kind, reduce, layers, *_ = self.args
        settings = {"shape": _shape(self, kind), "reduce": reduce, "layers": layers}
        output = _run("decode", settings, self.fd.read())
        is_ycbcr, pixels = output[0], memoryview(output)[1:]
        self.set_as_raw(pixels)
        if is_ycbcr:
            bands = Image.Image()._new(self.im).split()
            colours = Image.merge("YCbCr", bands[:3]).convert("RGB").split()
            self.set_as_raw(Image.merge(self.mode, colours + bands[3:]).tobytes())
        return -1, 0


class Encoder(ImageFile.PyEncoder):  # type: ignore[misc]
    """Encodes without loss, unless the options ask otherwise."""

    _pushes_fd = True

    def encode(self, bufsize: int) -> tuple[int, int, bytes]:
        kind, *values = self.args
        options = dict(zip(_OPTIONS, values, strict=True))
        if self.mode not in _WRITABLE:
            raise OSError(f"cannot write mode {self.mode} as JPEG 2000")
        for name, default in _ONLY_DEFAULTS.items():
            if options[name] != default:
                raise ValueError(f"The JPEG 2000 option {name} is not available in this sandbox")
        settings = options | {
            "shape": _shape(self, kind),
            "mode": self.mode,
            "irreversible": bool(options["irreversible"]),
            "mct": bool(options["mct"]),
        }
        raw_mode = "I;16N" if self.mode == "I;16B" else self.mode
        pixels = Image.Image()._new(self.im).tobytes("raw", raw_mode)
        data = _run("encode", settings, pixels)
        return len(data), 1, data


def _run(verb: str, settings: dict[str, Any], data: bytes) -> bytes:
    try:
        return command.run(f"{verb}_jpeg2000", settings, data, f"{verb} JPEG 2000")
    except OSError as error:
        # OpenJPEG outlives a refusal of memory, and reports it like any other failure.
        if any(words in str(error) for words in ("memory", "exceeds system limits")):
            raise MemoryError(str(error)) from None
        raise


def _shape(codec: Any, kind: str) -> dict[str, Any]:
    return {
        "boxed": kind == "jp2",
        "width": codec.state.xsize,
        "height": codec.state.ysize,
        "samples": Image.getmodebands(codec.mode),
        "bytes": 2 if codec.mode.startswith("I;16") else 1,
    }
