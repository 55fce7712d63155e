"""Runs a client and the scripted model in a network namespace that has only loopback.

`run` starts this file under `unshare`, and the two exchange files in the client's folder.
"""

import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from scripted_model import Call, Json, Received, ScriptedModel

# Any port is free in a new namespace.
MODEL_PORT = 8000
MODEL_URL = f"http://127.0.0.1:{MODEL_PORT}"
TIMEOUT_SECONDS = 300
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


@dataclass
class Launch:
    command: list[str]
    environment: dict[str, str]


@dataclass
class Conversation:
    """Calls and what they brought back are under the names that the script gave them."""

    output: str
    requests: list[Json]
    sent: dict[str, Call]
    received: dict[str, Received]


def run(folder: Path, launch: Launch, script: dict[str, Call]) -> Conversation:
    job = {**asdict(launch), "script": [asdict(call) for call in script.values()]}
    (folder / "job.json").write_text(json.dumps(job))
    unshare = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
    log = folder / "client.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*unshare, sys.executable, __file__, str(folder)],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        status = process.wait(TIMEOUT_SECONDS)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert status == 0, f"The client failed. The end of {log}:\n{log.read_text()[-3000:]}"
    record = json.loads((folder / "model.json").read_text())
    assert len(record["received"]) == len(script), f"The client stopped early. See {log}."
    return Conversation(
        log.read_text(),
        record["requests"],
        {name: Call(**call) for name, call in zip(script, record["sent"], strict=True)},
        {name: Received(**got) for name, got in zip(script, record["received"], strict=True)},
    )


def start_loopback() -> None:
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"]:
        sys.exit(f"No client is started, since the namespace has more than loopback: {interfaces}")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def main(folder: Path) -> int:
    start_loopback()
    job = json.loads((folder / "job.json").read_text())
    model = ScriptedModel(MODEL_PORT, [Call(**call) for call in job["script"]])
    threading.Thread(target=model.serve_forever, daemon=True).start()
    status = subprocess.call(job["command"], env=job["environment"], cwd=folder / "project")
    record = {
        "requests": model.requests,
        "sent": [asdict(call) for call in model.sent],
        "received": [asdict(received) for received in model.received],
    }
    (folder / "model.json").write_text(json.dumps(record, indent=1))
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
