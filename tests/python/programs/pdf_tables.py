"""Tables, positions and Japanese text are read from a PDF."""

import pdfplumber
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.platypus import SimpleDocTemplate, Table

# This font is not embedded, so reading it takes pdfminer's character maps.
registerFont(UnicodeCIDFont("HeiseiMin-W3"))
rows = [["Town", "Sales"], ["Köln", "1,234.50"], ["東京", "7"]]
style = [("GRID", (0, 0), (-1, -1), 1, "black"), ("FONT", (0, 2), (0, 2), "HeiseiMin-W3")]
SimpleDocTemplate("sales.pdf").build([Table(rows, style=style)])
with pdfplumber.open("sales.pdf") as pdf:
    print(pdf.pages[0].extract_tables())
    print([(word["text"], round(word["x0"], 2)) for word in pdf.pages[0].extract_words()])
