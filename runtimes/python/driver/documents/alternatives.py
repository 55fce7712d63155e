"""The programs for documents that the sandbox lacks, and what does their work here."""

_READ_PDF = "pdfplumber reads a PDF's text and tables, and pypdf merges, splits and encrypts."
_WRITE_PDF = "Build the PDF with reportlab, or save figures as PDF with matplotlib."
_OFFICE = (
    "Read and write Office files with python-docx, python-pptx and openpyxl. The command recalc "
    "computes a workbook's formulas."
)
_CONVERT = f"{_OFFICE} {_WRITE_PDF}"
_OCR = (
    "There is no OCR. To read a scan, look at it: session_read_file with as_image shows a picture "
    "or a PDF's page."
)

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
