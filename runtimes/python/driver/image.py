"""Prepares the interpreter whose memory becomes the image that every session starts from."""

import os
import sys
import tempfile
from io import StringIO
from typing import Any

import pandas as pd

from . import (
    cells,
    compat,
    documents,
    errors,
    figures,
    fonts,
    formats,
    host,
    imports,
    interrupts,
    layout,
    processes,
    reserve,
    sharing,
    shield,
    slots,
    sources,
    spreadsheets,
    streams,
    threads,
)
from .ipython import libraries, package
from .patching import Function, wrap
from .request import handle, serve


def boot(slots_address: int) -> None:
    """Set up the notebook, and do once the slow first-time work that most sessions would repeat."""
    os.environ.update(
        HOME=layout.TEMPORARY,
        TMPDIR=layout.TEMPORARY,
        USER="user",
        LOGNAME="user",
        LANG="C.UTF-8",
        PYTEST_ADDOPTS="-p no:cacheprovider",
    )
    slots.install(slots_address)
    streams.install()
    errors.install()
    threads.install()
    compat.install()
    processes.install()
    formats.install()
    fonts.install()
    documents.install()
    spreadsheets.install()
    figures.install()
    _widen_tables()
    _warm_up()
    # Its generator of names is seeded on first use, and sessions must not share the seed.
    vars(tempfile)["_name_sequence"] = None
    imports.install()
    package.install()
    libraries.install()
    cells.install()
    os.chdir(layout.WORKSPACE)
    sys.argv = [""]
    # The host looks for it here, where it outlasts a cell that empties `sys.modules`.
    vars(sys)["_cellkeep_handle"] = handle
    shield.install()
    interrupts.claim()
    sharing.empty_caches()
    _rehearse()
    reserve.release()
    sharing.freeze()
    reserve.install()


def _widen_tables() -> None:
    """pandas hides the columns that would not fit a terminal, and here there is none."""

    def with_wide_lines(original: Function) -> dict[str, Any]:
        settings: dict[str, Any] = original()
        # Not through `display.width`, which would also change how an Index or an array prints.
        return settings | {"line_width": 200} if settings["line_width"] == 80 else settings

    pd.set_option("display.max_columns", 100)
    wrap(pd.io.formats.format, "get_dataframe_repr_params", with_wide_lines)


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


def _rehearse() -> None:
    """Serve some cells, so that the driver's code is specialised here and not in each session."""
    for code in ("print(end='')", "pass\nprint(end='')") * 100:
        serve(host.to_json({"task": "cell", "code": code, "seed": "00"}))
    sources.restart_numbering()
