"""The cells that an analyst's model might send. They run in the sandbox."""

# %%
# Read the workbook. Its amounts are formulas that were never computed, and the reply says so.
import docx
import matplotlib.pyplot as plt
import pandas as pd
import pdfplumber
import pptx
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Image, Paragraph, SimpleDocTemplate, Table

orders = pd.read_excel("orders.xlsx", header=2).rename(columns=str.strip)
print(orders.head(3))

# %%
# Clean it: fill the merged cells, drop subtotals and repeats, and make numbers and dates of text.
orders["Office"] = orders["Office"].ffill()
orders = orders.dropna(subset="Order").drop_duplicates("Order")
orders["Date"] = pd.to_datetime(orders["Date"])
orders["Amount"] = pd.to_numeric(orders["Units"]) * orders["Price"]
print(len(orders), "orders worth", orders["Amount"].sum())

# %%
# Take the targets from the PDF's table, and look at what was found.
with pdfplumber.open("targets.pdf") as memo:
    _, *rows = memo.pages[0].extract_table()
    memo.pages[0].crop((100, 60, 500, 240)).to_image().debug_tablefinder().show()
targets = pd.Series({office: float(target.replace(",", "")) for office, target in rows})

# %%
# Compare, and draw a chart with the offices' own names.
in_english = {"東京": "Tokyo", "서울": "Seoul"}
review = orders.groupby("Office", sort=False)["Amount"].sum().to_frame("Revenue")
review["Target"] = review.index.map(lambda office: targets[in_english.get(office, office)])
review.plot.bar(rot=0, xlabel="", title="Revenue against target", figsize=(7, 3.5))
plt.savefig("chart.png", dpi=150, bbox_inches="tight")
plt.show()

review = review.rename(index=in_english)
behind = " and ".join(review.index[review["Revenue"] < review["Target"]])
title = "First quarter review"
summary = f"Revenue was {review['Revenue'].sum():,.0f}. {behind} fell short of their targets."
table = [["Office", "Revenue", "Target"]]
table += [[office, f"{got:,.0f}", f"{wanted:,.0f}"] for office, got, wanted in review.itertuples()]
print(summary)

# %%
# Write the Word report.
report = docx.Document()
report.add_heading(title, 0)
report.add_paragraph(summary)
grid = report.add_table(0, 3, style="Light Grid Accent 1")
for row in table:
    for cell, text in zip(grid.add_row().cells, row, strict=True):
        cell.text = text
report.add_paragraph()
report.add_picture("chart.png", width=docx.shared.Inches(6))
report.save("review.docx")

# %%
# Write the deck, with a chart that PowerPoint can edit.
deck = pptx.Presentation()
opening = deck.slides.add_slide(deck.slide_layouts[0])
opening.shapes.title.text, opening.placeholders[1].text = title, summary
slide = deck.slides.add_slide(deck.slide_layouts[5])
slide.shapes.title.text = "Revenue against target"
series = CategoryChartData()
series.categories = review.index
for column in review:
    series.add_series(column, review[column])
place = map(pptx.util.Inches, (0.5, 1.6, 9, 5.4))
slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *place, series).chart.has_legend = True
deck.save("review.pptx")

# %%
# Write the PDF.
styles = getSampleStyleSheet()
ruled = [("LINEBELOW", (0, 0), (-1, 0), 1, "black"), ("ALIGN", (1, 0), (-1, -1), "RIGHT")]
story = [Paragraph(title, styles["Title"]), Paragraph(summary, styles["BodyText"])]
story += [Table(table, style=ruled, spaceBefore=18, spaceAfter=18)]
story += [Image("chart.png", 440, 240, kind="proportional")]
SimpleDocTemplate("review.pdf").build(story)

# %%
# Write a workbook whose differences are live formulas.
rows_in_sheet = range(2, len(review) + 2)
review.assign(Difference=[f"=B{row}-C{row}" for row in rows_in_sheet]).to_excel("review.xlsx")
