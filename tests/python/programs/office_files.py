"""Word and PowerPoint files are written and read, with each part that comes from a template."""

import io
import struct
import zipfile

import docx
import pandas as pd
import pptx
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import PROG_ID
from pptx.util import Inches

Image.new("RGB", (96, 48), "red").save("logo.jpg", dpi=(96, 96))

report = docx.Document()
report.add_heading("Résumé", 1)
report.add_comment(report.add_paragraph("Up 3%", "List Bullet").runs, "Check", "Ann")
report.add_table(1, 2, "Light Grid Accent 1").cell(0, 1).text = "東京"
report.add_picture("logo.jpg")
report.sections[0].header.paragraphs[0].text = "Head"
report.sections[0].footer.paragraphs[0].text = "Foot"
report.save("report.docx")
report = docx.Document("report.docx")
print([(paragraph.style.name, paragraph.text) for paragraph in report.paragraphs])
print(report.tables[0].cell(0, 1).text, report.inline_shapes[0].width)
print([comment.text for comment in report.comments], report.sections[0].footer.paragraphs[0].text)

deck = pptx.Presentation()
slide = deck.slides.add_slide(deck.slide_layouts[5])
slide.shapes.title.text = "Sales"
slide.notes_slide.notes_text_frame.text = "Speak slowly"
figures = CategoryChartData()
figures.categories = ["North", "South"]
figures.add_series("2026", [2**40, 1.5])
box = [Inches(1)] * 4
slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *box, figures)
slide.shapes.add_table(1, 1, *box).table.cell(0, 0).text = "Köln"
slide.shapes.add_picture("logo.jpg", 0, 0)
slide.shapes.add_ole_object("report.docx", PROG_ID.DOCX, 0, 0)
deck.save("deck.pptx")
slide = pptx.Presentation("deck.pptx").slides[0]
title, chart, table, picture, embedded = slide.shapes
print(title.text, slide.notes_slide.notes_text_frame.text, table.table.cell(0, 0).text)
print(chart.chart.series[0].values, picture.image.size, picture.width, embedded.ole_format.prog_id)
print(pd.read_excel(io.BytesIO(chart.chart.part.chart_workbook.xlsx_part.blob)))


def record(kind, data=b""):
    """A record of a binary workbook. Its kind is written seven bits to a byte."""
    return (
        bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(data)]) + data
    )


def text(value):
    return struct.pack("<I", len(value)) + value.encode("utf-16-le")


sheet = record(148, struct.pack("<4I", 0, 1, 0, 0)) + record(145)
for row, (kind, value) in enumerate([(7, bytes(4)), (5, struct.pack("<d", 2.5))]):
    sheet += record(0, struct.pack("<I", row)) + record(kind, bytes(8) + value)
with zipfile.ZipFile("book.xlsb", "w") as book:
    book.writestr("xl/workbook.bin", record(156, bytes(8) + text("r1") + text("Data")))
    link = '<Relationship Id="r1" Target="worksheets/sheet1.bin"/>'
    book.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{link}</Relationships>")
    book.writestr("xl/sharedStrings.bin", record(19, bytes(1) + text("Größe")))
    book.writestr("xl/worksheets/sheet1.bin", sheet + record(146))
print(pd.read_excel("book.xlsb", sheet_name="Data").to_dict("list"))
