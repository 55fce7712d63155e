"""Runs a cell of an exported script, which anywhere else is given to IPython."""

import itertools
import sys
from typing import Any

from .. import cells, errors, sources
from . import shell

_numbers = itertools.count(1)


def run_cell(source: str, variables: dict[str, Any]) -> None:
    """Run it among the script's variables. Neither a failure nor an exit ends the script."""
    name = f"<exported cell {next(_numbers)}>"
    outer = cells.main, cells.namespace, shell._is_notebook
    # Under `%run` the script has a module of its own, which is where magics must look.
    cells.main = sys.modules.get(variables["__name__"], cells.main)
    cells.namespace, shell._is_notebook = variables, True
    try:
        parts = cells.compile_cell(source, name)
        sources.keep(name, source, filter(None, parts))
        cells.run_compiled(*parts)
    except SystemExit:
        pass
    except Exception as error:  # noqa: BLE001 - the cell is the user's.
        sys.stderr.write(errors.describe(error))
    finally:
        cells.main, cells.namespace, shell._is_notebook = outer
