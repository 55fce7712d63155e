"""PDFs that qpdf encrypted are read, and pypdf writes its own, with each cipher."""

import io
import logging
import random
from pathlib import Path

import pdfplumber
import pypdf
from pdfminer.high_level import extract_text
from pdfminer.pdfdocument import PDFPasswordIncorrect

for path in sorted(Path("data").glob("r?_*.pdf")):
    for password in ["secret" if "locked" in path.name else "", "owner"]:
        reader = pypdf.PdfReader(path, password=password)
        with pdfplumber.open(path, password=password) as pdf:
            plumbed = pdf.metadata["Title"], pdf.pages[0].extract_text()
        mined = extract_text(path, password=password).strip()
        print(
            path.name,
            reader.metadata.title,
            reader.pages[0].extract_text().strip(),
            *plumbed,
            mined,
        )
    try:
        extract_text(path, password="wrong")
    except PDFPasswordIncorrect:
        print("refused", pypdf.PdfReader(path).decrypt("wrong").name)

# The host takes this in several steps.
attachment = random.Random(1).randbytes((2 << 20) + 5)
for algorithm in ["RC4-40", "RC4-128", "AES-128", "AES-256-R5", "AES-256"]:
    writer = pypdf.PdfWriter(clone_from="data/r2_rc4_40_open.pdf")
    writer.add_attachment("noise", attachment)
    writer.encrypt("sésame", algorithm=algorithm)
    writer.write(file := io.BytesIO())
    read = pypdf.PdfReader(file, password="sésame").attachments["noise"]
    is_hidden = attachment[-64:] not in file.getvalue()
    print(algorithm, is_hidden, read == [attachment], extract_text(file, "sésame").strip())

# A change to the last block of the page's stream spoils its padding.
logging.disable(logging.WARNING)
whole = Path("data/r4_aes_128_open.pdf").read_bytes()
end = whole.index(b"endstream") - 8
damaged = whole[:end] + bytes([whole[end] ^ 1]) + whole[end + 1 :]
for strict in (False, True):
    try:
        contents = pypdf.PdfReader(io.BytesIO(damaged), strict=strict).pages[0]["/Contents"]
        print(type(contents).__name__)
    except pypdf.errors.PdfReadError as error:
        print(type(error).__name__, error)
