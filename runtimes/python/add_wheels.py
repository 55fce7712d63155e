"""Moves the wheels in the library folder into the archive of built-in packages, as bytecode.

Setup runs this in the guest, before it boots the driver. See `src/language/python/wheels.rs`.
"""

import marshal
from importlib.util import MAGIC_NUMBER
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

LIBRARY = Path("/usr/local/lib")
ARCHIVE = LIBRARY / "python315.zip"
CERTIFICATES = "certifi/cacert.pem"
# The flags, and the time and size of a source file, which is not there to be compared.
HEADER = MAGIC_NUMBER + bytes(12)

# A pattern of paths, text that must occur there, and what takes its place.
CHANGES = [
    # The driver has the three ciphers that PDFs use.
    ("pdfminer_six-*/METADATA", "Requires-Dist: cryptography>=36.0.0\n", ""),
    ("pdfminer/pdfdocument.py", "cryptography.hazmat.backends", "cellkeep.documents.for_pdfminer"),
    (
        "pdfminer/pdfdocument.py",
        "cryptography.hazmat.primitives.ciphers",
        "cellkeep.documents.for_pdfminer",
    ),
    ("pdfminer/pdfdocument.py", "pdfminer.arcfour", "cellkeep.documents.for_pdfminer"),
    # Its CMaps stay in the archive.
    (
        "pdfminer/cmapdb.py",
        "import gzip\n",
        "import gzip\nfrom cellkeep.documents.for_pdfminer import open_cmap\n",
    ),
    (
        "pdfminer/cmapdb.py",
        "os.path.exists(resolved_json_path)",
        "(packed := open_cmap(resolved_json_path, __spec__.loader))",
    ),
    ("pdfminer/cmapdb.py", "gzip.open(resolved_json_path,", "gzip.open(packed,"),
    # The toolbox draws pages.
    ("pdfplumber-*/METADATA", "Requires-Dist: pypdfium2>=5.15.2\n", ""),
    ("pdfplumber/display.py", "import pypdfium2", "from cellkeep.documents import for_pdfplumber"),
    ("pdfplumber/display.py", "= get_page_image(", "= for_pdfplumber.get_page_image("),
    # It would drop what pdftoppm says, and give too few pages if that failed.
    ("pdf2image/pdf2image.py", "import tempfile\n", "import tempfile\nimport cellkeep.toolbox\n"),
    (
        "pdf2image/pdf2image.py",
        'if b"Syntax Error" in err and strict:',
        """cellkeep.toolbox.report("pdftoppm", proc.returncode, err, doing="draw the PDF")
            if b"is not exact" in err and strict:""",
    ),
    # A path cannot go up from a folder that is only in the archive.
    ("docx/parts/*.py", 'split(__file__)[0], "..",', "dirname(os.path.dirname(__file__)),"),
    ("pptx/oxml/__init__.py", 'thisdir, "..",', "os.path.dirname(thisdir),"),
    # It would read the list of the archive's files again for each of 600 zones.
    (
        "pytz/__init__.py",
        "files(__name__).joinpath('zoneinfo', *name_parts).open('rb')",
        "__import__('io').BytesIO(__spec__.loader.get_data(filename))",
    ),
    # It would copy its certificates to each session's /tmp.
    ("certifi/core.py", "_CACERT_PATH = None", f"_CACERT_PATH = '{LIBRARY / CERTIFICATES}'"),
    # The driver does httpx's waiting.
    ("httpx-*/METADATA", "Requires-Dist: anyio\n", ""),
]
unused = set(CHANGES)


def changed(path: PurePosixPath, contents: bytes) -> bytes:
    """A file's contents, with the changes that apply to it."""
    for change in CHANGES:
        pattern, old, new = change
        if path.full_match(pattern) and old.encode() in contents:
            contents = contents.replace(old.encode(), new.encode())
            unused.discard(change)
    return contents


def add(wheel: ZipFile, archive: ZipFile) -> None:
    """Copy a wheel's files, but not its scripts, or the data that the host has unpacked."""
    for name in wheel.namelist():
        path = PurePosixPath(name)
        if path.parts[0].endswith(".data") or path.name == "RECORD" or (ARCHIVE / path).exists():
            continue
        if name == CERTIFICATES:
            wheel.extract(name, LIBRARY)
        contents = changed(path, wheel.read(name))
        if path.suffix == ".py":
            code = compile(contents, ARCHIVE / path, "exec", dont_inherit=True)
            name, contents = f"{name}c", HEADER + marshal.dumps(code)
        archive.writestr(ZipInfo(name), contents, ZIP_DEFLATED)


def main() -> None:
    """Add every wheel, and fail if a new version of one no longer has the text to be changed."""
    with ZipFile(ARCHIVE, "a") as archive:
        for file in sorted(LIBRARY.glob("*.whl")):
            with ZipFile(file) as wheel:
                add(wheel, archive)
            file.unlink()
    if unused:
        raise LookupError(f"these changes fit no file: {sorted(unused)}")


main()
