"""The files of examples/report.py open in native libraries, and hold the right figures."""

import subprocess
import sys
from pathlib import Path

import docx
import nbformat
import openpyxl
import pptx
import pypdf
import pytest
from conftest import BINARY

EXAMPLE = Path(__file__).parents[2] / "examples/report.py"
BASES = {"Köln": 40, "São Paulo": 25, "Tokyo": 55, "Seoul": 30}
REVENUE = [sum(12.5 * (base + 3 * step) for step in range(12)) for base in BASES.values()]
TARGETS = [8000, 7000, 10000, 7500]
SUMMARY = "Revenue was 32,400. São Paulo and Seoul fell short of their targets."


@pytest.fixture(scope="module")
def folder(environment, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    subprocess.run([sys.executable, "-B", EXAMPLE, folder, BINARY], env=environment, check=True)
    return folder


def test_the_word_report(folder):
    report = docx.Document(folder / "review.docx")
    assert report.paragraphs[1].text == SUMMARY
    revenue = [cell.text for cell in report.tables[0].columns[1].cells]
    assert revenue == ["Revenue", *(f"{amount:,.0f}" for amount in REVENUE)]
    assert len(report.inline_shapes) == 1


def test_the_deck(folder):
    plot = pptx.Presentation(folder / "review.pptx").slides[1].shapes[1].chart.plots[0]
    assert list(plot.categories) == list(BASES)
    assert [list(series.values) for series in plot.series] == [REVENUE, TARGETS]


def test_the_pdf(folder):
    (page,) = pypdf.PdfReader(folder / "review.pdf", strict=True).pages
    assert SUMMARY in page.extract_text()


def test_the_workbook_keeps_its_formulas_and_has_their_values(folder):
    formulas = openpyxl.load_workbook(folder / "review.xlsx").active
    values = openpyxl.load_workbook(folder / "review.xlsx", data_only=True).active
    assert formulas["D2"].value == "=B2-C2"
    differences = [got - wanted for got, wanted in zip(REVENUE, TARGETS, strict=True)]
    assert [cell.value for cell in values["D"][1:]] == differences


def test_the_notebook(folder):
    notebook = nbformat.read(folder / "review.ipynb", as_version=4)
    nbformat.validate(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 2
    assert f"{SUMMARY}\n" in [output.get("text") for output in outputs]
