"""Defines `uncalled`, which gives the verbs in the driver's source that it has not yet sent."""

import pathlib
import re

from cellkeep import host

sources = pathlib.Path(host.__file__).parent.rglob("*.py")
verbs = {verb for file in sources for verb in re.findall(r'\bcall\(\s*"(\w+)"', file.read_text())}
assert {"request", "read_parquet"} <= verbs
send = host._call


def watched(frame):
    verbs.discard(frame[: frame.index(b"\n")].decode())
    return send(frame)


def uncalled():
    return sorted(verbs)


host._call = watched
