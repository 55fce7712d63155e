"""Tables as Markdown, HTML and XML."""

import io

import pandas as pd
from shop import orders

table = orders().groupby("region").revenue.sum().to_frame()
print(
    table.to_markdown(intfmt=","), table.style.format("{:,}").to_latex(), table.to_xml(), sep="\n"
)
print(pd.read_html(io.StringIO(table.reset_index().to_html(index=False)))[0])
