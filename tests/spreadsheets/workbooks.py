"""Makes small workbooks, and looks inside them."""

import re
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl
import xlsxwriter
from cellkeep import recalculate
from PIL import Image

SHEET = "xl/worksheets/sheet1.xml"


def saved(path: str, *rows: list[Any]) -> str:
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


def decorated(path: str) -> None:
    """A workbook with formulas, and with all that a library would drop on saving it."""
    picture = BytesIO()
    Image.new("RGB", (4, 4), "red").save(picture, "PNG")
    with xlsxwriter.Workbook(path) as book:
        sheet, chart = book.add_worksheet(), book.add_chart({"type": "line"})
        sheet.write_row("A1", [2, "=A1*2", '=" <"&A1&"> "', "=A1<3"], book.add_format({"bold": 1}))
        chart.add_series({"values": "=Sheet1!$A$1:$B$1"})
        book.add_chartsheet().set_chart(chart)
        sheet.insert_image("A5", "red.png", {"image_data": picture})
        sheet.write_comment("A1", "A comment")
        sheet.data_validation("A1", {"validate": "list", "source": [1, 2]})
        sheet.conditional_format("A1:B1", {"type": "data_bar", "data_bar_2010": True})
        sheet.add_sparkline("F1", {"range": "A1:B1"})
        book.add_vba_project(BytesIO(b"macros"), is_stream=True)


def rows(path: str) -> list[list[Any]]:
    """The stored values, as far as the sheet says that it reaches."""
    book = openpyxl.load_workbook(BytesIO(Path(path).read_bytes()), read_only=True, data_only=True)
    return [list(row) for row in book.active.values]


def parts(path: str) -> dict[str, bytes]:
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def without_values(xml: bytes) -> bytes:
    return re.sub(rb'(?: t="\w+")?(><f>[^<]*</f>)<v[^<]*</v>', rb"\1", xml)


def edited(path: str, part: str, pattern: str, replacement: str) -> str:
    """A copy in which the first match in one part is replaced."""
    contents, copy = parts(path), "edited" + Path(path).suffix
    text, count = re.subn(pattern, replacement, contents[part].decode(), count=1, flags=re.DOTALL)
    assert count, pattern
    with ZipFile(copy, "w") as archive:
        for name, content in (contents | {part: text.encode()}).items():
            archive.writestr(name, content)
    return copy


def with_cells(xml: str) -> str:
    """A workbook with these rows, as a spreadsheet program would have saved it."""
    path = edited(saved("blank.xlsx", [1]), "xl/workbook.xml", ' fullCalcOnLoad="1"', "")
    path = edited(path, SHEET, "<dimension[^>]*>", "")
    return edited(path, SHEET, "<row.*</row>", xml)


def repeated(height: int, width: int) -> str:
    """An ods file of a few bytes, whose first sheet has so many ones."""
    row = (
        f'<table:table-row table:number-rows-repeated="{height}"><table:table-cell '
        f'table:number-columns-repeated="{width}" office:value-type="float" office:value="1"/>'
        "</table:table-row></table:table>"
    )
    return edited("kinds.ods", "content.xml", "<table:table-row.*?</table:table>", row)


def cut_short(path: str) -> str:
    Path(path).write_bytes(Path(path).read_bytes()[:-100])
    return path


def refused(path: str) -> None:
    """Print why a file cannot be recalculated, if it is indeed unchanged."""
    before = Path(path).read_bytes()
    try:
        recalculate(path)
    except OSError as error:
        assert Path(path).read_bytes() == before
        print(error)
