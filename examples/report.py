"""From a messy workbook and a PDF to a Word report, a deck, a PDF, a workbook and a notebook.

Usage: report.py FOLDER COMMAND..., such as `report.py target/report cellkeep`. The code that runs
in the sandbox is in `report_cells/`.
"""

import base64
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from mcp_stdio import Server

CELLS = Path(__file__).with_name("report_cells")
INPUTS = ["orders.xlsx", "targets.pdf"]
RESULTS = ["review.docx", "review.pptx", "review.pdf", "review.xlsx", "review.ipynb"]


class Session:
    """A session whose every call must succeed."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._id = server.call("session_start")["session_id"]

    def call(self, tool: str, **arguments: object) -> dict[str, Any]:
        reply = self._server.call(tool, session_id=self._id, **arguments)
        if not reply["ok"]:
            sys.exit(f"unexpected reply: {reply}")
        return reply

    def run(self, script: Path) -> None:
        """Run each cell of a script in which `# %%` begins a cell, and print what it showed."""
        for code in re.split(r"^# %%\n", script.read_text("utf-8"), flags=re.MULTILINE)[1:]:
            reply = self.call("execute_code", language="python3", code=code.strip())
            shown = [code.splitlines()[0], reply["stdout"], reply["stderr"], reply.get("result")]
            shown += [reply.get("notice"), "[a picture]" * len(reply["images"])]
            print(*(text.rstrip() for text in shown if text), sep="\n", end="\n\n")

    def download(self, file: Path) -> None:
        reply = self.call("session_read_file", path=file.name, encoding="base64", max_bytes=4 << 20)
        file.write_bytes(base64.b64decode(reply["content"]))

    def upload(self, file: Path) -> None:
        content = base64.b64encode(file.read_bytes()).decode()
        self.call("session_write_file", path=file.name, content=content, encoding="base64")


def main(folder: Path, server: Server) -> None:
    """Make up the inputs in one session, and do the job in another."""
    folder.mkdir(parents=True, exist_ok=True)
    maker, analyst = Session(server), Session(server)
    maker.run(CELLS / "inputs.py")
    for name in INPUTS:
        maker.download(folder / name)
        analyst.upload(folder / name)

    analyst.run(CELLS / "review.py")
    analyst.call("session_history", export="review.ipynb")
    print(analyst.call("execute_code", language="bash", code="recalc review.xlsx")["stdout"])
    for name in RESULTS:
        analyst.download(folder / name)
    (page,) = analyst.call("session_read_file", path="review.pdf", as_image=True)["images"]
    (folder / "review.png").write_bytes(base64.b64decode(page))
    print(f"# {', '.join(RESULTS)} and a picture of the PDF's page are in {folder}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as state:
        server = Server([*sys.argv[2:], "serve"], CELLKEEP_STATE=state)
        try:
            main(Path(sys.argv[1]), server)
        finally:
            server.close()
