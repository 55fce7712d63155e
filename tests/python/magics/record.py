"""Records in `jupyter.json` what Jupyter gives for each cell of `cells.txt`.

Run it with a Python that has nbclient, ipykernel and matplotlib.
"""

import json
import os
import tempfile
from pathlib import Path

import nbclient
from nbformat import NotebookNode, v4

HERE = Path(__file__).parent


def outcome(cell: NotebookNode, folder: str) -> dict[str, object]:
    printed = "".join(output.text for output in cell.outputs if output.get("name") == "stdout")
    results = [output for output in cell.outputs if output.output_type == "execute_result"]
    return {
        "code": cell.source,
        "ok": cell.metadata["status"] == "ok",
        # Jupyter runs commands on a terminal.
        "stdout": printed.replace("\r\n", "\n").replace(folder, "/workspace"),
        "result": "".join(each.data["text/plain"] for each in results).replace(
            folder, "/workspace"
        ),
    }


def note_status(cell: NotebookNode, execute_reply: dict[str, dict[str, str]], **_: object) -> None:
    cell.metadata["status"] = execute_reply["content"]["status"]


def main() -> None:
    sources = (HERE / "cells.txt").read_text("utf-8").removesuffix("\n").split("\n----\n")
    notebook = v4.new_notebook(cells=[v4.new_code_cell(source) for source in sources])
    with tempfile.TemporaryDirectory() as folder:
        client = nbclient.NotebookClient(notebook, allow_errors=True, on_cell_executed=note_status)
        client.execute(cwd=folder, env=os.environ | {"SHELL": "/bin/bash", "TERM": "dumb"})
    recorded = ",\n".join(json.dumps(outcome(cell, folder)) for cell in notebook.cells)
    (HERE / "jupyter.json").write_text(f"[\n{recorded}\n]\n")


if __name__ == "__main__":
    main()
