"""A PDF written and read, and markup parsed."""

import bs4
import jinja2
import pypdf
import yaml
from PIL import Image
from reportlab.lib import utils
from reportlab.pdfgen import canvas

page = canvas.Canvas("invoice.pdf")
page.drawString(72, 720, "Total: 1,234.50")
page.drawImage(utils.ImageReader(Image.new("RGB", (4, 4))), 0, 0)
page.save()
print(pypdf.PdfReader("invoice.pdf").pages[0].extract_text().strip())
print(
    [item.text for item in bs4.BeautifulSoup("<ul><li>é<li>b</ul>", "lxml").select("li")],
    yaml.safe_load("a: [1, 2026-01-01]"),
)
print(jinja2.Template("{{ rows | sum }}").render(rows=[2**40, 1]))
