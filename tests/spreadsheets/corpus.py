"""Builds a workbook with every formula of formulas.txt, and reads their values back."""

import json
import math
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import openpyxl
import xlsxwriter
from openpyxl.utils.datetime import to_excel

HERE = Path(__file__).parent
SALES = [
    (date(2024, 1, 15), "North", "Apple", 10, 2.5),
    (date(2024, 1, 20), "South", "Pear", 5, 3.25),
    (date(2024, 1, 31), "North", "Pear", 22, 3.1),
    (date(2024, 2, 1), "East", "Fig", 25, 7.0),
    (date(2024, 2, 10), "South", "Apple", 7, 2.5),
    (date(2024, 2, 29), "South", "Fig", 30, 6.8),
    (date(2024, 3, 1), "north", "Apple", 1, 2.75),
    (date(2024, 3, 9), "East", "Pear", 3, 3.3),
    (date(2024, 3, 17), "South", "Pear", 12, 2.5),
    (date(2024, 3, 31), "East", "Apple", 9, 2.4),
    (date(2024, 4, 2), "North", "Fig", 18, 7.15),
    (date(2024, 4, 30), "South", "Apple", 14, 2.6),
]
SHEETS: dict[str, list[list[Any]]] = {
    "Jan": [[1, 2], [3, 4]],
    "Feb": [[10, 20], [30, 40]],
    "Mar": [[100, "none"], [300, 400]],
    "Q1 '24": [[7], [8], [9]],
    "Übersicht": [[0.07]],
    "Bands": [
        ["From", "Band", None, "Region"],
        [0, "none", None, "South"],
        *([start, band] for start, band in [(10, "low"), (20, "a"), (20, "b"), (20, "c")]),
        [50, "top"],
    ],
    "Mixed": [
        [2.5, None, 1],
        ["text", None, "=NA()"],
        ["7", None, 2],
        [True, "true"],
        [None, "empty"],
        [0, "zero"],
        ["a*b"],
        ['=""'],
        [-2],
    ],
    "Cash": [
        [date(2024 + year, 1 + year, 15), amount]
        for year, amount in enumerate([-1000, 200, 300, 400, 250, 150])
    ],
    "Hidden": [[1], [2], [4], ["=SUBTOTAL(9,A1:A3)"], [8]],
    "Filtered": [["Size"], [1], [2], [4], [8]],
    "Unknown": [["=NOSUCH()", "=B2"], ["=A1+1", "=B1"], [5]],
}
NAMES = {
    "Rate": "Übersicht!$A$1",
    "Units": "Data!$D$2:$D$13",
    "Vat": "0.19",
    "Total": "SUM(Units)",
    "Growing": "OFFSET(Data!$D$2,0,0,COUNT(Data!$D:$D),1)",
    "Letters": '{"a","b"}',
    "Twice": "_xlfn.LAMBDA(_xlpm.n,_xlpm.n*2)",
    "Relative": "Data!A1",
    "Endless": "Endless+1",
}


def cases() -> dict[str, str | None]:
    """Each formula, with the JSON of its value if the file states one."""
    lines = (HERE / "formulas.txt").read_text(encoding="utf-8").splitlines()
    parts = (line.partition(" => ") for line in lines if line and not line.startswith("#"))
    return {formula: stated or None for formula, _, stated in parts}


def build(path: Path) -> None:
    """Write the workbook. A formula gets no value, or LibreOffice would keep that."""
    with xlsxwriter.Workbook(path, {"use_future_functions": True}) as book:
        results = book.add_worksheet("Results")
        for row, formula in enumerate(cases()):
            results.write_formula(row, 0, formula, None, "")
        data = book.add_worksheet("Data")
        titles = ["Day", "Region", "Product", "Units", "Unit Price", "Amount"]
        data.add_table("A1:F13", {"name": "Sales", "columns": [{"header": t} for t in titles]})
        amount = "=Sales[[#This Row],[Units]]*Sales[[#This Row],[Unit Price]]"
        for row, sale in enumerate(SALES, 1):
            data.write_row(row, 0, sale)
            data.write_formula(row, 5, amount, None, "")
        sheets = {name: book.add_worksheet(name) for name in SHEETS}
        for name, rows in SHEETS.items():
            for row, values in enumerate(rows):
                for column, value in enumerate(values):
                    no_value = [None, ""] if str(value).startswith("=") else []
                    sheets[name].write(row, column, value, *no_value)
        sheets["Hidden"].set_row(1, options={"hidden": True})
        sheets["Filtered"].autofilter("A1:A5")
        sheets["Filtered"].filter_column("A", "x > 1")
        sheets["Filtered"].set_row(1, options={"hidden": True})
        sheets["Unknown"].write_dynamic_array_formula("E1", "=NOSUCH()", None, "")
        for name, meaning in NAMES.items():
            book.define_name(name, f"={meaning}")


def values(path: Path) -> dict[str, Any]:
    """The stored value of each formula, with a date as its number."""
    sheet = openpyxl.load_workbook(path, data_only=True)["Results"]
    found = {}
    for formula, (cell,) in zip(cases(), sheet.iter_rows(), strict=True):
        is_moment = isinstance(cell.value, datetime | time | timedelta)
        is_empty_text = cell.value is None and cell.data_type == "str"
        found[formula] = to_excel(cell.value) if is_moment else "" if is_empty_text else cell.value
    return found


def differences(path: Path) -> list[str]:
    """A line for each formula whose stored value is not the expected one."""
    expected = json.loads((HERE / "recorded.json").read_text(encoding="utf-8"))
    expected |= {formula: json.loads(stated) for formula, stated in cases().items() if stated}
    return [
        f"{formula} gave {value!r}, not {expected[formula]!r}"
        for formula, value in values(path).items()
        if not agree(value, expected[formula])
    ]


def agree(a: Any, b: Any) -> bool:
    if {type(a), type(b)} <= {int, float}:
        return math.isclose(a, b, rel_tol=1e-9)
    return type(a) is type(b) and bool(a == b)
