"""What pandas and openpyxl lack here: ods files, and the values of formulas."""

from . import engines, uncomputed


def install() -> None:
    """Give `read_excel` its engines, and watch what openpyxl reads."""
    engines.install()
    uncomputed.install()
