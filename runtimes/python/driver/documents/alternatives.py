"""The tools for documents that the sandbox lacks, and what does their work here."""

_READ_PDF = "pdfplumber reads a PDF's text and tables, and pypdf merges, splits and encrypts."
_DRAW_PAGE = "pdfplumber.open(FILE).pages[0].to_image(resolution=150).original is a page's picture."
_TABLES = "pdfplumber.open(FILE).pages[0].extract_tables() reads a PDF's tables."
_WRITE_PDF = "Build the PDF with reportlab, or save figures as PDF with matplotlib."
_OFFICE = (
    "Read and write Office files with python-docx, python-pptx and openpyxl. The command recalc "
    "computes a workbook's formulas."
)
_CONVERT = f"{_OFFICE} {_WRITE_PDF}"
_RECALCULATE = "`from cellkeep import recalculate; recalculate(FILE)` computes an xlsx's formulas."
_READ_ODS = "pd.read_excel reads ods files without it, also with engine='calamine'."
_OCR = (
    "There is no OCR. To read a scan, look at it: session_read_file with as_image shows a picture "
    "or a PDF's page."
)

_NATIVE = "has native code and is not available in this sandbox"
_NOT_BUILT_IN = "is not built in"


def _needs(program: str) -> str:
    return f"needs {program}, which this sandbox cannot run"


# Why each module is absent, and what to do.
_MODULES = {
    "camelot": (_NATIVE, _TABLES),
    "comtypes": (_needs("Windows"), _CONVERT),
    "cryptography": (
        _NATIVE,
        "pypdf, pdfminer and pdfplumber handle encrypted PDFs without it. hashlib has digests.",
    ),
    "docx2pdf": (_needs("Microsoft Word"), _WRITE_PDF),
    "docx2txt": (_NOT_BUILT_IN, "docx.Document(FILE) has a Word file's paragraphs and tables."),
    "easyocr": (_NATIVE, _OCR),
    "fitz": (_NATIVE, f"{_READ_PDF} {_DRAW_PAGE}"),
    "formulas": (_NOT_BUILT_IN, _RECALCULATE),
    "fpdf": (_NOT_BUILT_IN, f"{_WRITE_PDF} Or add fpdf2 with the install_package tool."),
    "msoffcrypto": (_NATIVE, "Ask for a copy of the file that is saved without the password."),
    "odf": (_NOT_BUILT_IN, _READ_ODS),
    "pdfkit": (_needs("wkhtmltopdf"), _WRITE_PDF),
    "pikepdf": (_NATIVE, _READ_PDF),
    "pycel": (_NOT_BUILT_IN, _RECALCULATE),
    "pymupdf": (_NATIVE, f"{_READ_PDF} {_DRAW_PAGE}"),
    "pypandoc": (_needs("pandoc"), _CONVERT),
    "PyPDF2": (
        _NOT_BUILT_IN,
        "Its successor is, with the same PdfReader and PdfWriter: import pypdf.",
    ),
    "pypdfium2": (_NATIVE, f"{_READ_PDF} {_DRAW_PAGE}"),
    "pyreadstat": (_NATIVE, "SPSS files cannot be read: ask for a copy as CSV, Excel or Stata."),
    "pytesseract": (_needs("tesseract"), _OCR),
    "python_calamine": (_NATIVE, _READ_ODS),
    "tabula": (_needs("Java"), _TABLES),
    "weasyprint": (_NATIVE, _WRITE_PDF),
    "win32com": (_needs("Windows"), _CONVERT),
    "xlwings": (_needs("Microsoft Excel"), _OFFICE),
}

# The shell says the same, in `runtimes/toolbox/shell/support/src/missing.rs`.
COMMANDS = {
    "libreoffice": _CONVERT,
    "ocrmypdf": _OCR,
    "pandoc": _CONVERT,
    "pdftk": _READ_PDF,
    "qpdf": _READ_PDF,
    "soffice": _CONVERT,
    "tesseract": _OCR,
    "wkhtmltopdf": _WRITE_PDF,
}


def to_module(name: str) -> str | None:
    """Why a module is absent and what to use, if it is one of these."""
    if name not in _MODULES:
        return None
    cause, instead = _MODULES[name]
    return f"{name} {cause}. {instead}"
