"""Installs each client, and sets it up with its lines from docs/hosts.md."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import isolated
from isolated import MODEL_URL, Conversation, Launch
from scripted_model import Call

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BINARY = Path(os.environ.get("CELLKEEP_BIN", ROOT / "target/release/cellkeep")).absolute()
RUNTIMES = Path(os.environ.get("CELLKEEP_RUNTIMES", ROOT / "target/runtimes")).absolute()
INSTALLED = ROOT / "target/hosts"
PROMPT = "Plot the first ten squares."
PAGE = (ROOT / "docs/hosts.md").read_text()

# Installs a client, writes its files into the given folder, and says how to start it.
Client = Callable[[Path], Launch]


def documented(heading: str, language: str) -> str:
    """The first block of code in a language, under a heading of docs/hosts.md."""
    section = PAGE.split(f"\n### {heading}\n")[1].split("\n##")[0]
    return section.split(f"```{language}\n")[1].split("```")[0]


def quoted(code: str) -> str:
    """Code that docs/hosts.md gives within a sentence."""
    assert f"`{code}`" in PAGE, f"docs/hosts.md no longer gives {code}"
    return code


def replace_once(text: str, old: str, new: str) -> str:
    assert text.count(old) == 1, f"docs/hosts.md should have {old!r} once in:\n{text}"
    return text.replace(old, new)


def install(pins: Path, stamp: Path, *commands: list[str | Path]) -> None:
    """Runs the commands, unless the stamp shows that they have installed the same pins."""
    if stamp.exists() and stamp.read_bytes() == pins.read_bytes():
        return
    for command in commands:
        subprocess.run(command, cwd=HERE, check=True)
    shutil.copy(pins, stamp)


def python_with(package: str) -> str:
    """Each framework has its own environment, since they need different releases of `mcp`."""
    pins, folder = HERE / f"requirements/{package}.txt", INSTALLED / package
    python = folder / "bin/python"
    pip: list[str | Path] = [sys.executable, "-m", "pip", "--python", python]
    install(
        pins,
        folder / "installed",
        [sys.executable, "-m", "venv", "--clear", "--without-pip", folder],
        [*pip, "install", "--quiet", "--disable-pip-version-check", "--no-compile", "-r", pins],
    )
    return str(python)


def node_modules() -> Path:
    folder = HERE / "node_modules"
    npm: list[str | Path] = ["npm", "ci", "--silent", "--no-audit", "--no-fund", "--ignore-scripts"]
    install(HERE / "package-lock.json", folder / ".installed", npm)
    return folder


def write(path: Path, text: str) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)


def codex(folder: Path, entry: str | None = None) -> Launch:
    provider = f"""
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "{MODEL_URL}/v1"
"""
    write(folder / "home/.codex/config.toml", provider + (entry or documented("Codex", "toml")))
    program = str(node_modules() / ".bin/codex")
    return Launch([program, "exec", "--skip-git-repo-check", "--model", "gpt-5.5", PROMPT], {})


def gemini_cli(folder: Path, entry: str | None = None) -> Launch:
    settings = json.loads(entry or documented("Gemini CLI", "json"))
    settings["security"] = {"auth": {"selectedType": "gemini-api-key"}}
    settings["privacy"] = {"usageStatisticsEnabled": False}
    write(folder / "home/.gemini/settings.json", json.dumps(settings))
    variables = {
        "GEMINI_API_KEY": "unused",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GOOGLE_GEMINI_BASE_URL": MODEL_URL,
    }
    program = str(node_modules() / ".bin/gemini")
    return Launch([program, "--model", "gemini-3-pro-preview", "--prompt", PROMPT], variables)


def framework(package: str, changes: dict[str, str] | None = None) -> Client:
    """The documented program, with changes that the page describes beside it."""

    def launch(folder: Path) -> Launch:
        program = documented(package, "python")
        for old, new in (changes or {}).items():
            program = replace_once(program, old, new)
        path = write(folder / "project/main.py", program)
        variables = {"OPENAI_API_KEY": "unused", "OPENAI_BASE_URL": f"{MODEL_URL}/v1"}
        return Launch([python_with(package), path], variables)

    return launch


def typescript_sdk(folder: Path, more_code: str) -> Launch:
    """The documented program, which runs more code before it closes the connection."""
    close = "await client.close();"
    program = replace_once(documented("TypeScript SDK", "js"), close, more_code + close)
    (folder / "project/node_modules").symlink_to(node_modules())
    return Launch(["node", write(folder / "project/main.mjs", program)], {})


STRICT = quoted('mcp_config={"convert_schemas_to_strict": True}')
LONG_STEPS = quoted('executor_kwargs={"timeout_seconds": 3700}')
CLIENTS: dict[str, Client] = {
    "codex": codex,
    "gemini-cli": gemini_cli,
    "openai-agents": framework("openai-agents"),
    "openai-agents-strict": framework("openai-agents", {"mcp_servers=": f"{STRICT}, mcp_servers="}),
    "pydantic-ai": framework("pydantic-ai"),
    "langchain": framework("langchain-mcp-adapters"),
    "smolagents": framework("smolagents"),
    "smolagents-code": framework(
        "smolagents", {"ToolCallingAgent": "CodeAgent", "max_steps=": f"{LONG_STEPS}, max_steps="}
    ),
}


def make_path(folder: Path) -> str:
    """A PATH with `node`, and with a `cellkeep` that keeps its sessions in the folder.

    Most clients drop cellkeep's variables, so a script sets them.
    """
    script = f"""#!/bin/sh
export CELLKEEP_STATE={shlex.quote(str(folder / "state"))}
export CELLKEEP_RUNTIMES={shlex.quote(str(RUNTIMES))}
exec {shlex.quote(str(BINARY))} "$@"
"""
    Path(write(folder / "bin/cellkeep", script)).chmod(0o755)
    node = shutil.which("node")
    assert node, "These tests need Node 20 or later."
    (folder / "bin/node").symlink_to(node)
    return f"{folder / 'bin'}:/usr/bin:/bin"


def converse(client: Client, folder: Path, script: dict[str, Call]) -> Conversation:
    (folder / "home").mkdir(exist_ok=True)
    (folder / "project").mkdir()
    (folder / "tmp").mkdir()
    launch = client(folder)
    launch.environment |= {
        "HOME": str(folder / "home"),
        "TMPDIR": str(folder / "tmp"),
        "PATH": make_path(folder),
    }
    return isolated.run(folder, launch, script)
