"""Prepares the interpreter whose memory becomes the image that every session starts from."""

import gc
import os
import sys
import tempfile
from io import StringIO

import pandas as pd

from . import cells, compat, errors, figures, formats, imports, interrupts, layout, shield, streams
from .request import handle


def boot() -> None:
    """Set up the notebook, and do once the slow first-time work that most sessions would repeat."""
    os.environ.update(
        HOME=layout.TEMPORARY,
        TMPDIR=layout.TEMPORARY,
        USER="user",
        LOGNAME="user",
        LANG="C.UTF-8",
        # Capturing by descriptor and the fault handler both need `os.dup`, which WASI lacks.
        PYTEST_ADDOPTS="--capture=sys -p no:faulthandler -p no:cacheprovider",
    )
    streams.install()
    errors.install()
    compat.install()
    formats.install()
    figures.install()
    pd.set_option("display.max_columns", 100, "display.width", 200)
    _warm_up()
    # Its generator of names is seeded on first use, and sessions must not share the seed.
    vars(tempfile)["_name_sequence"] = None
    imports.install()
    cells.install()
    os.chdir(layout.WORKSPACE)
    sys.argv = [""]
    # The host looks for it here, where it outlasts a cell that empties `sys.modules`.
    vars(sys)["_cellkeep_handle"] = handle
    shield.install()
    interrupts.claim()
    gc.collect()
    # The collector would otherwise write to every object, and so copy every page of the image.
    gc.freeze()


def _warm_up() -> None:
    frame = pd.read_csv(StringIO("key,value,day\na,1,2026-01-01\nb,2.5,2026-01-02\n"))
    frame["day"] = pd.to_datetime(frame["day"])
    totals = frame.groupby("key")["value"].sum()
    repr((frame, frame.describe(), frame.merge(frame), frame.pivot_table("value", "key"), totals))
    frame.to_csv()
    figures.warm_up(totals.plot.bar(title="Totals").figure)
    try:
        repr(frame.valeu)
    except AttributeError as error:
        errors.describe(error)
