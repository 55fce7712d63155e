"""An exported history is a valid notebook, and Jupyter and Python run it to the same output."""

import asyncio
import copy
import subprocess
import sys

import nbclient
import nbformat
import pytest

from mcp import Client


def cell(code, language="python3", **more):
    return "execute_code", {"language": language, "code": code, **more}


def write(path, content):
    return "session_write_file", {"path": path, "content": content}


WORK = [
    cell("rows = [3, 1, 2]\nprint('žluť', sum(rows))"),
    cell("{n: list(range(n, 30)) for n in rows}"),
    cell("sorted(rows);"),
    cell("import sys\nprint('careful', file=sys.stderr)\nrows.append(4)\n1 / 0"),
    cell("try:\n    {}['k']\nexcept KeyError as e:\n    raise ValueError('two: parts') from e"),
    cell("if True print(1)"),
    cell("rows.append('undone')\nimport os\nos._exit(1)"),
    cell("# ```\nwhile True: pass", timeout=0.1),
    cell("print(rows)"),
    cell("print(input('name? '), sys.stdin.read())", stdin='Ann """\\\nrest"'),
    cell("import asyncio\nawait asyncio.sleep(0, 'awaited')"),
    cell("mkdir -p out; cd out; word='a b'; list=(1 2); twice() { echo $1 $1; }", "bash"),
    cell("set -e; twice ${list[1]} | tee made.txt; echo oops >&2; exit 3", "bash"),
    cell('read -r line; echo "$word" "$line" """${PWD##*/}"""', "bash", stdin="it's $HOME\n"),
    cell("{ total += $1 } END { print total }", "awk", stdin="1\n2\n"),
    cell("const n = 6; n * 7", "node"),
    write("tool.py", "print('draft')"),
    ("session_run", {"entry_file": "tool.py"}),
    write("tool.py", "import sys; print(sys.argv[1:])"),
    ("session_run", {"entry_file": "tool.py", "args": ["two words", "$(x)"]}),
    cell("print(open('out/made.txt').read(), end='')"),
]
PRINTED = """\
žluť 6
[3, 1, 2, 4]
name? Ann \"\"\"\\ rest"
2 2
a b it's $HOME out
3
['two words', '$(x)']
2 2
"""


async def export(server, calls, *paths):
    async with Client(server, mode="legacy") as client:
        session = (await client.call_tool("session_start", {})).structured_content["session_id"]

        async def call(tool, arguments):
            reply = await client.call_tool(tool, {"session_id": session, **arguments})
            assert not reply.is_error, reply
            return reply.structured_content

        for tool, arguments in calls:
            await call(tool, arguments)
        texts = {}
        for path in paths:
            resource = (await call("session_history", {"export": path}))["resource"]
            texts[path] = (await client.read_resource(resource)).contents[0].text
        return texts


@pytest.fixture(scope="module")
def exports(stdio):
    return asyncio.run(export(stdio, WORK, "work.ipynb", "work.py"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Holds only the file that no cell wrote."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    (tmp_path / "tool.py").write_text("import sys; print(sys.argv[1:])")
    return tmp_path


def valid(text):
    notebook = nbformat.reads(text, as_version=nbformat.NO_CONVERT)
    assert list(nbformat.validator.iter_validate(notebook)) == []
    return notebook


def shown(code_cell):
    """Its output by kind, less the traceback, which IPython words in its own way."""
    found = {}
    for output in code_cell.outputs:
        if output.output_type == "stream":
            found[output.name] = found.get(output.name, "") + output.text
        elif output.output_type == "error":
            found["error"] = (output.ename, output.ename == "SyntaxError" or output.evalue)
        else:
            found[output.output_type] = output.data["text/plain"]
    return found


def test_jupyter_runs_the_notebook_again_to_the_same_output(exports, folder):
    notebook = valid(exports["work.ipynb"])
    again = copy.deepcopy(notebook)
    nbclient.execute(again, cwd=folder, timeout=120)
    before, after = (
        [(one.source, shown(one)) for one in each.cells if one.cell_type == "code"]
        for each in (notebook, again)
    )
    assert after == before
    assert "".join(output.get("stdout", "") for _, output in after) == PRINTED
    errors = [output["error"][0] for _, output in after if "error" in output]
    assert errors == ["ZeroDivisionError", "ValueError", "SyntaxError", "ShellError"]


def test_the_cells_that_are_not_run_again_are_shown_with_the_reason(exports):
    head, *texts = [c.source for c in valid(exports["work.ipynb"]).cells if "outputs" not in c]
    expected = [
        (7, "rolled back", "os._exit(1)"),
        (8, "stopped by a limit", "````python\n# ```\nwhile True: pass\n````"),
        (16, "another language", "```text\n42\n```"),
        (17, "edited", "print('draft')"),
    ]
    for text, (number, reason, part) in zip(texts, expected, strict=True):
        assert text.startswith(f"Cell {number} ") and reason in text and part in text
        assert f": cell {number}." in head


def test_python_runs_the_script_to_the_same_output(exports, folder):
    (folder / "work.py").write_text(exports["work.py"], encoding="utf-8")
    ran = subprocess.run([sys.executable, "work.py"], cwd=folder, capture_output=True, check=True)
    assert ran.stdout.decode() == PRINTED


def test_a_figure_is_in_a_valid_notebook(stdio):
    chart = cell("import matplotlib.pyplot as plt; plt.plot([1, 2]);")
    notebook = valid(asyncio.run(export(stdio, [chart], "chart.ipynb"))["chart.ipynb"])
    [[figure]] = [one.outputs for one in notebook.cells]
    assert figure.data["image/png"].startswith("iVBORw0KGgo")
