"""What a tool call from a cell adds to calling its server directly.

Usage: lent_calls.py PATH_TO_CELLKEEP

Each side makes calls back to back, times itself and checks every answer. They take turns, in
rounds, so that noise on the machine falls on all alike. Each figure is a median.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import orders_server
from mcp_stdio import Server

ROUNDS, CALLS, TARGET_MS = 15, 200, 1
SHOP = [sys.executable, orders_server.__file__]
PYTHON = """import time
from cellkeep import tools
started = time.perf_counter()
for _ in range({calls}):
    assert ({call})["rows"][0]["cents"] == 500
print(time.perf_counter() - started)"""
JAVASCRIPT = f"""import {{ tools }} from "cellkeep";
const started = performance.now();
for (let n = 0; n < {CALLS}; n++) {{
  if ((await tools.shop.orders({{ n: 1 }})).rows[0].cents !== 500) throw new Error("wrong");
}}
console.log((performance.now() - started) / 1000);"""
CELLS = {
    "Python": ("python3", PYTHON.format(calls=CALLS, call="tools.shop.orders(n=1)")),
    "Python, awaited": (
        "python3",
        PYTHON.format(calls=CALLS, call="await tools.shop.orders.call_async(n=1)"),
    ),
    "JavaScript": ("node", JAVASCRIPT),
}


def directly(shop: Server) -> float:
    """Give the milliseconds of a call from a native client."""
    started = time.perf_counter()
    for _ in range(CALLS):
        assert shop.call("orders", n=1)["rows"][0]["cents"] == 500
    return (time.perf_counter() - started) * 1e3 / CALLS


def in_cell(server: Server, language: str, code: str) -> float:
    """Give the milliseconds of a call from a cell."""
    reply = server.call("execute_code", language=language, code=code)
    if reply.get("tool_calls") != {"shop.orders": CALLS} or not reply["ok"]:
        sys.exit(f"unexpected reply: {reply}")
    return float(reply["stdout"]) * 1e3 / CALLS


def main(cellkeep: str, folder: Path) -> None:
    """Print a Markdown table."""
    entry = {"command": SHOP[0], "args": SHOP[1:], "allow": ["orders"]}
    (folder / "servers.json").write_text(json.dumps({"mcpServers": {"shop": entry}}))
    command = [cellkeep, "serve", "--remember", "--servers", str(folder / "servers.json")]
    server, shop = Server(command, CELLKEEP_STATE=str(folder / "state")), Server(SHOP)
    print("| From | Directly, ms | In a cell, ms | Ratio | Added, ms | Target | Met |")
    print("|---" * 7 + "|")
    for name, cell in CELLS.items():
        rounds = [(directly(shop), in_cell(server, *cell)) for _ in range(ROUNDS)]
        direct, lent = map(statistics.median, zip(*rounds, strict=True))
        figures = " | ".join(f"{each:.2f}" for each in (direct, lent, lent / direct, lent - direct))
        met = "yes" if lent - direct < TARGET_MS else "NO"
        print(f"| {name} | {figures} | < {TARGET_MS} | {met} |")
    server.close()
    shop.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
