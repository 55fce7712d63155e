"""The cells that make up the report's inputs. They run in the sandbox."""

# %%
# Make up orders.xlsx: a title above the header, merged cells, numbers as text, a repeat, subtotals.
from datetime import date

import openpyxl
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

CITIES = {"Köln": 40, "São Paulo": 25, "東京": 55, "서울": 30}

book = openpyxl.Workbook()
sheet = book.active
sheet.append(["Orders, first quarter"])
sheet.append([])
sheet.append(["Office", "Order", " Date", "Units ", "Price", "Amount"])
order = 1000
for city, base in CITIES.items():
    first = sheet.max_row + 1
    for step in [*range(12), 11]:
        row, units = sheet.max_row + 1, base + 3 * step
        day = date(2026, 1 + step // 4, 2 + 7 * (step % 4))
        typed_day = day.isoformat() if step % 5 == 0 else day
        typed_units = f" {units} " if step % 3 == 0 else units
        sheet.append([city, order + step, typed_day, typed_units, 12.5, f"=TRIM(D{row})*E{row}"])
    sheet.merge_cells(f"A{first}:A{row}")
    sheet.append(["Subtotal", None, None, None, None, f"=SUM(F{first}:F{row})"])
    order += 100
book.save("orders.xlsx")

# %%
# Make up targets.pdf: a memo with a table in it.
targets = [
    ["Office", "Manager's target"],
    ["Köln", "8,000.00"],
    ["São Paulo", "7,000.00"],
    ["Tokyo", "10,000.00"],
    ["Seoul", "7,500.00"],
]
title = Paragraph("Targets for the first quarter", getSampleStyleSheet()["Title"])
table = Table(targets, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])
SimpleDocTemplate("targets.pdf").build([title, table])
