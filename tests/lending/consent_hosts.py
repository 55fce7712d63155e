"""Hosts that show a test each message, so that it can answer questions as it likes."""

import http.client
import itertools
import json
import os
import queue
import re
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from harness import BINARY, RUNTIMES, shop_entry

TOKEN = "a-token-for-these-tests"
STATELESS = "2026-07-28"
FORMS = {"elicitation": {}}
ACCEPT = {"action": "accept", "content": {}}
IMPORT = "from cellkeep import tools\n"
REFUND = IMPORT + "print(tools.shop.refund(order=1))"
# Prints how many refunds have reached the shop.
COUNT = IMPORT + "print(tools.shop.events()['calls'].count('refund'))"
PATIENCE = 120


def lending(folder, command, *flags):
    """The arguments and variables of a cellkeep that asks before a refund."""
    (folder / "cellkeep.toml").write_text(shop_entry(ask=["refund"]), encoding="utf-8")
    variables = {"CELLKEEP_STATE": str(folder / "state"), "CELLKEEP_RUNTIMES": RUNTIMES}
    arguments = [BINARY, command, "--config", str(folder / "cellkeep.toml"), *flags]
    return arguments, {**os.environ, **variables, "CELLKEEP_TOKEN": TOKEN}


@contextmanager
def http_server(folder):
    command, variables = lending(folder, "serve", "--http", "127.0.0.1:0")
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.terminate()


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Host:
    def __init__(self, revision, capabilities):
        self.messages, self.ids = queue.Queue(), itertools.count(1)
        self.revision, self.meta = revision, {}
        about = {"name": "test", "version": "1"}
        if revision == STATELESS:
            self.meta = {
                "io.modelcontextprotocol/protocolVersion": revision,
                "io.modelcontextprotocol/clientInfo": about,
                "io.modelcontextprotocol/clientCapabilities": capabilities,
            }
            return
        hello = {"protocolVersion": revision, "capabilities": capabilities, "clientInfo": about}
        self.result(self.request("initialize", hello))
        self.send(method="notifications/initialized")

    def request(self, method, params):
        id = next(self.ids)
        self.send(id=id, method=method, params=params)
        return id

    def begin(self, tool, arguments, meta=None, **params):
        meta = {**self.meta, **(meta or {})}
        return self.request(
            "tools/call", {"name": tool, "arguments": arguments, "_meta": meta, **params}
        )

    def cell(self, code, **options):
        return self.begin("execute_code", {"language": "python3", "code": code, **options})

    def receive(self):
        return self.messages.get(timeout=PATIENCE)

    def question(self):
        message = self.receive()
        assert message.get("method") == "elicitation/create", message
        return message

    def result(self, id):
        """The next message must be the result of `id`."""
        message = self.receive()
        assert "result" in message and message["id"] == id, message
        return message["result"]

    def reply(self, id):
        return self.result(id)["structuredContent"]

    def call(self, tool, **arguments):
        return self.reply(self.begin(tool, arguments))

    def refunds(self):
        return int(self.reply(self.cell(COUNT))["stdout"])


class StdioHost(Host):
    def __init__(self, folder, revision, capabilities=FORMS, flags=()):
        command, variables = lending(folder, "serve", *flags)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, env=variables, **pipes)
        self.reader = threading.Thread(target=self.read, daemon=True)
        super().__init__(revision, capabilities)

    def read(self):
        for line in self.process.stdout:
            self.messages.put(json.loads(line))

    def send(self, **message):
        if self.reader.ident is None:
            self.reader.start()
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        assert self.process.wait(PATIENCE) == 0


class HttpHost(Host):
    def __init__(self, url, revision, capabilities=FORMS):
        self.url = urlsplit(url)
        self.headers = {
            "Authorization": f"Bearer {TOKEN}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": revision,
        }
        super().__init__(revision, capabilities)

    def post(self, message, **headers):
        headers = {**self.headers, **headers}
        if self.revision == STATELESS:
            headers |= {"Mcp-Method": message["method"], "Mcp-Name": message["params"]["name"]}
        connection = http.client.HTTPConnection(self.url.netloc)
        connection.request("POST", "/mcp", json.dumps({"jsonrpc": "2.0", **message}), headers)
        return connection

    def status(self, message, **headers):
        return self.post(message, **headers).getresponse().status

    def send(self, **message):
        if "id" in message and "method" in message:
            threading.Thread(target=self.read, args=(self.post(message),), daemon=True).start()
        else:
            assert self.status(message) == 202

    def read(self, connection):
        with suppress(ConnectionError):
            response = connection.getresponse()
            if "Mcp-Session-Id" in response.headers:
                self.headers["Mcp-Session-Id"] = response.headers["Mcp-Session-Id"]
            for line in response:
                if line.startswith((b"data: {", b"{")):
                    self.messages.put(json.loads(line.removeprefix(b"data: ")))
