"""A user with an empty home folder, and only the programs that a test gives them."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# What reaches the package registries from this machine: mirrors, proxies and certificates.
NETWORK_SETTINGS = ("PIP_", "NPM_CONFIG_", "UV_INDEX", "UV_DEFAULT_INDEX", "SSL_", "NODE_EXTRA_CA")
ONE_CELL = """
import json, sys, mcp_stdio
server = mcp_stdio.Server([sys.argv[1], "serve"])
print(json.dumps(server.call("execute_code", language=sys.argv[2], code=sys.argv[3])))
server.close()
"""

# It has a command of each of the toolbox's modules, and Python. `fc-list` also needs the fonts.
PIPELINE = """\
set -e
recalc --help >/dev/null
jbig2dec --help >/dev/null
fc-list :lang=ja | grep -q CJK
seq 100 | gzip | zcat | grep 7 | python3 -c 'import sys; print(list(map(int, sys.stdin)))' | jq add
"""


class Newcomer:
    def __init__(self, folder):
        self.folder, self.home, self.bin = folder, folder / "a home", folder / "bin"
        self.runtimes = self.home / ".local/share/cellkeep/runtimes"
        self.home.mkdir()
        self.bin.mkdir()
        self.variables = {
            name: value
            for name, value in os.environ.items()
            if name.upper().startswith(NETWORK_SETTINGS) or name.upper().endswith("_PROXY")
        }
        self.variables |= {"HOME": str(self.home), "PATH": str(self.bin)}
        # Keeps uv from downloading a Python. This one is on no PATH, so its pip is not found.
        self.variables["UV_PYTHON"] = str(Path(sys.executable).resolve())

    def give(self, *programs):
        """Put programs on the PATH."""
        for program in programs:
            (self.bin / program).symlink_to(tool(program))

    def run(self, *command, check=True):
        done = subprocess.run(
            command,
            check=False,
            env=self.variables,
            cwd=self.home,
            capture_output=True,
            text=True,
            timeout=3600,
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    def reply(self, cellkeep, language, code):
        """What a server answers to one cell."""
        host = self.folder / "examples/one_cell.py"
        host.write_text(ONE_CELL)
        return json.loads(self.run(sys.executable, host, cellkeep, language, code).stdout)

    def runs_the_demo(self, *cellkeep):
        chart = self.folder / "target/demo.png"
        chart.unlink(missing_ok=True)
        compiled = self.compiled()
        shown = self.run(sys.executable, self.folder / "examples/demo.py", *cellkeep).stdout
        assert float(re.search(r"a \+ b\)\n(.*)", shown)[1]) == pytest.approx(self.demo_revenue())
        assert chart.read_bytes().startswith(b"\x89PNG")
        # It needs Python and JavaScript, and none of the toolbox.
        assert self.compiled() == max(compiled, 2)

    def compiled(self):
        return len(list(self.runtimes.glob("compiled/*.cwasm")))

    def runs_a_pipeline(self, *cellkeep):
        assert not shutil.which("cargo", path=self.variables["PATH"])
        script = self.folder / "pipeline.sh"
        script.write_text(PIPELINE)
        total = sum(number for number in range(101) if "7" in str(number))
        assert self.run(*cellkeep, "run", script).stdout == f"{total}\n"

    def demo_revenue(self):
        """The total that the demo works out in Python, and reads back in JavaScript."""
        sales = csv.DictReader((self.folder / "examples/sales.csv").read_text().splitlines())
        return sum(float(sale["units"]) * float(sale["price"]) for sale in sales)


def tool(name):
    """A program of the test tools' environment, or else of the machine."""
    found = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    assert found, f"these tests need {name}"
    return found
