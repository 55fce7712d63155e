"""A workbook of two sheets, from each writer."""

import pandas as pd
from shop import orders

df = orders(200)
for engine in ("openpyxl", "xlsxwriter"):
    with pd.ExcelWriter("report.xlsx", engine=engine) as book:
        df.to_excel(book, sheet_name="orders", index=False)
        (df.groupby("region").revenue.sum() * 1000).to_excel(book, sheet_name="totals")
    sheets = pd.read_excel("report.xlsx", sheet_name=None)
    print(sheets["totals"], sheets["orders"].iloc[-1].tolist())
