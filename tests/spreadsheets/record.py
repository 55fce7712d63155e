"""Records what LibreOffice and native pandas give, which is what the sandbox must give.

Usage: python record.py, with soffice on the PATH, and with pandas, odfpy, python-calamine, openpyxl
and xlsxwriter installed.
"""

import json
import subprocess
import sys
import tempfile
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import corpus
import xlsxwriter

HERE = corpus.HERE
# The columns of kinds.ods, each with its number format.
KINDS: dict[str, tuple[str, list[Any]]] = {
    "text": ("@", ["Åby &   <日本>", "two\nlines", "007"]),
    "whole": ("General", [3, -4, 12345678901]),
    "fraction": ("0.00", [1.5, 2, 1e-7]),
    "share": ("0%", [1, 0, 2]),
    "money": ("[$€-407]#,##0.00", [20, -5, 0]),
    "day": ("d mmm yyyy", [date(2024, 2, 29), date(1999, 12, 31)]),
    "moment": ("yyyy-mm-dd hh:mm", [datetime(2024, 2, 29, 13, 30, 15), datetime(2000, 1, 1)]),
    "time": ("hh:mm:ss", [time(13, 30, 15), time(0, 0)]),
    "flag": ('"TRUE";"TRUE";"FALSE"', [True, False, True]),
}


def write_kinds(path: Path) -> None:
    with xlsxwriter.Workbook(path) as book:
        kinds = book.add_worksheet("Kinds")
        kinds.write_row(0, 0, [*KINDS, "formula"])
        for column, (code, cells) in enumerate(KINDS.values()):
            kinds.write_column(1, column, cells, book.add_format({"num_format": code}))
        for row, formula in enumerate(["=B2*2", "=1/0", "=NA()"], 1):
            kinds.write_formula(row, len(KINDS), formula, None, "")
        kinds.write_comment("A4", "A comment")
        gaps = book.add_worksheet("Gaps & spans")
        gaps.merge_range("B3:C4", "merged")
        gaps.write_row("C3", ["covered", "right"])
        gaps.write("D4", 0.256, book.add_format({"num_format": "0.0%"}))
        for row in 7, 8, 9:
            gaps.write_row(row, 1, [7, 7, 7])
        gaps.write_formula("F11", '=""', None, "")
        book.add_worksheet("Empty")


def convert(source: Path, kind: str, folder: Path, scratch: Path) -> None:
    profile = f"-env:UserInstallation={(scratch / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", str(folder)]
    subprocess.run([*command, source], check=True)


with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    corpus.build(scratch / "corpus.xlsx")
    convert(scratch / "corpus.xlsx", "xlsx", scratch / "computed", scratch)
    values = corpus.values(scratch / "computed/corpus.xlsx")
    write_kinds(scratch / "kinds.xlsx")
    convert(scratch / "kinds.xlsx", "ods", HERE, scratch)
recorded = {formula: values[formula] for formula, stated in corpus.cases().items() if not stated}
text = json.dumps(recorded, indent=0, ensure_ascii=False)
(HERE / "recorded.json").write_text(text + "\n", encoding="utf-8")
frames = subprocess.check_output([sys.executable, "-Xutf8", HERE / "frames.py"])
(HERE / "frames.out").write_bytes(frames)
