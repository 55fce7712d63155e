"""`cellkeep.recalculate`, which does what the command `recalc` does."""

import json
import os
import time
from textwrap import shorten

from .. import current, toolbox

Path = str | os.PathLike[str]

_MAX_NOTICE = 1000


class Recalculation:
    """What `recalculate` found. Cells are named like `Sheet1!B2`."""

    def __init__(self, report: bytes) -> None:
        fields = json.loads(report)
        self.formulas: int = fields["formulas"]
        """How many the workbook has."""
        self.errors: dict[str, str] = dict(fields["errors"])
        """The cells whose value is an error, such as `#DIV/0!`."""
        self.uncomputed: dict[str, str] = dict(fields["uncomputed"])
        """The cells that were left without a value, each with the reason."""
        self._text: str = fields["text"]

    def __repr__(self) -> str:
        return self._text


def recalculate(path: Path, output: Path | None = None) -> Recalculation:
    """Compute the formulas of an xlsx or xlsm file, and store their values in it or in `output`.

    Nothing else in the workbook changes. A formula that cannot be computed is left without a
    value, as is each that depends on it.
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(
            f"recalculate takes the path of a saved workbook, not a {type(path).__name__}"
        )
    name = os.fspath(path)
    # For the usual `FileNotFoundError`.
    os.stat(name)
    paths = os.path.abspath(name), os.path.abspath(name if output is None else output)
    offset = str(time.localtime().tm_gmtoff)
    report = toolbox.run("cellkeep-sheet", "recalc", *paths, offset, doing=f"recalculate {name}")
    result = Recalculation(report)
    # The lines after the first name what went wrong, and the cell may well drop its result.
    if len(lines := repr(result).splitlines()) > 1:
        current.notify(f"Recalculated {name}: {shorten('. '.join(lines), _MAX_NOTICE)}.")
    return result
