"""Writes the encrypted PDFs in data/, with reportlab and the command qpdf."""

import subprocess
import tempfile
from pathlib import Path

from reportlab.pdfgen.canvas import Canvas

DATA = Path(__file__).parent / "data"
# By the revision of PDF's security handler.
CIPHERS = {
    "r2_rc4_40": ["40"],
    "r3_rc4_128": ["128", "--use-aes=n"],
    "r4_aes_128": ["128", "--use-aes=y"],
    "r5_aes_256": ["256", "--force-R5"],
    "r6_aes_256": ["256"],
}

with tempfile.TemporaryDirectory() as folder:
    plain = f"{folder}/plain.pdf"
    page = Canvas(plain, invariant=True)
    page.setTitle("Accounts")
    page.drawString(72, 720, "Total 42")
    page.save()
    for name, cipher in CIPHERS.items():
        for kind, password in [("open", ""), ("locked", "secret")]:
            encrypt = ["--allow-weak-crypto", "--encrypt", password, "owner", *cipher, "--"]
            subprocess.run(["qpdf", *encrypt, plain, DATA / f"{name}_{kind}.pdf"], check=True)
