"""Joins an MCP server's orders with a web API's customers, with a restart between the two.

Usage: join_rows.py PATH_TO_CELLKEEP
"""

import json
import secrets
import sys
import tempfile
import textwrap
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import orders_server
from mcp_stdio import Server

ROWS = 50_000
KEY = f"Bearer {secrets.token_hex(16)}"
REGIONS = ["north", "east", "south", "west", "islands", "north", "south"]
CUSTOMERS = json.dumps(
    [{"customer": n, "region": REGIONS[n % len(REGIONS)]} for n in range(orders_server.CUSTOMERS)]
).encode()

SEARCH = """\
from cellkeep import tools
tools.search("orders")"""
FETCH = f"""\
import pandas as pd
orders = pd.DataFrame(tools.shop.orders(n={ROWS})["rows"])
orders.shape"""
JOIN = """\
import os, requests
customers = pd.DataFrame(requests.get(os.environ["CUSTOMERS_URL"]).json())
orders.merge(customers).groupby("region").cents.sum().sort_values(ascending=False)"""


class CustomersApi(BaseHTTPRequestHandler):
    """Answers only those who have the key."""

    def do_GET(self) -> None:
        """Send all the customers."""
        if self.headers["Authorization"] != KEY:
            self.send_error(401)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(CUSTOMERS)))
        self.end_headers()
        self.wfile.write(CUSTOMERS)

    def log_message(self, format: str, *args: object) -> None:
        """Keep the example's output to its cells."""


def configuration(origin: str) -> str:
    """Lend one tool and one origin. The key is added on the host, so code never sees it."""
    return f"""\
[servers.shop]
command = {json.dumps(sys.executable, ensure_ascii=False)}
args = [{json.dumps(orders_server.__file__, ensure_ascii=False)}]
allow = ["orders"]

[network]
allow = ["{origin}"]
secrets = [{{ origin = "{origin}", header = "Authorization", env = "API_KEY" }}]

[env]
CUSTOMERS_URL = "{origin}/customers"
"""


def cell(server: Server, session: str, code: str) -> int:
    """Run a cell, print it with its answer, and give the bytes that a model would see."""
    print("\n>>>", textwrap.indent(code, "    ").lstrip())
    reply = server.call("execute_code", session_id=session, language="python3", code=code)
    if not reply["ok"]:
        sys.exit(f"unexpected reply: {reply}")
    print(reply["result"])
    for field in ("tool_calls", "requests"):
        if field in reply:
            print(f"[{field}: {reply[field]}]")
    return len(code) + len(json.dumps(reply))


def main(cellkeep: str, folder: Path, origin: str) -> None:
    """Fetch the orders on one server, and join them on the next."""
    (folder / "cellkeep.toml").write_text(configuration(origin), encoding="utf-8")
    command = [cellkeep, "serve", "--config", str(folder / "cellkeep.toml")]
    variables = {"CELLKEEP_STATE": str(folder / "state"), "API_KEY": KEY}
    server = Server(command, **variables)
    session = server.call("session_start")["session_id"]
    in_context = cell(server, session, SEARCH) + cell(server, session, FETCH)
    server.close()

    print("\n# A new server still has the orders, and does not call the shop again.")
    server = Server(command, **variables)
    in_context += cell(server, session, JOIN)
    server.close()

    fetched = len(json.dumps(orders_server.orders(ROWS))) + len(CUSTOMERS)
    print(f"\n# {fetched:,} bytes of rows stayed out of the model's context.")
    print(f"# The three cells and their replies took {in_context:,}.")


if __name__ == "__main__":
    api = ThreadingHTTPServer(("127.0.0.1", 0), CustomersApi)
    threading.Thread(target=api.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary), f"http://127.0.0.1:{api.server_port}")
