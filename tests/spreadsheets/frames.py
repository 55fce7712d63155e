"""Prints what `read_excel` makes of workbooks with a cell of each kind."""

from datetime import date, datetime, time, timedelta
from io import BytesIO
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd

ODS = Path(__file__).with_name("kinds.ods")


def show(title: str, frame: Any) -> None:
    print(title, frame.shape)
    for name, column in frame.items():
        print(f"  {name!r} {column.dtype}: {column.tolist()}")


def xlsx() -> BytesIO:
    book, file = openpyxl.Workbook(), BytesIO()
    book.active.append([])
    book.active.append([None, "a", 1, 2.5, 1e20, True, "#DIV/0!", date(2024, 2, 29)])
    book.active.append([None, datetime(2024, 2, 29, 13, 30, 15), time(6, 5), timedelta(hours=30)])
    book.save(file)
    return file


for engine in None, "calamine":
    with pd.ExcelFile(ODS, engine=engine) as workbook:
        print(workbook.engine, workbook.sheet_names)
        show("first", pd.read_excel(workbook))
    options: dict[str, Any]
    for options in {}, {"header": None}, {"skiprows": 2, "nrows": 2}:
        frames = pd.read_excel(
            BytesIO(ODS.read_bytes()), [1, "Empty"], engine=engine or "odf", **options
        )
        for name, frame in frames.items():
            show(f"{name} {options}", frame)
    show("as text", pd.read_excel(ODS, usecols="A:H", dtype=str, engine=engine))
show("xlsx", pd.read_excel(xlsx(), header=None, engine="calamine"))
