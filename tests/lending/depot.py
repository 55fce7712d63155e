"""An MCP server that misbehaves on request. Run it for stdio, or give `Depot.route` to a `Site`."""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path

NEWEST = "2026-07-28"
CHANGED = "notifications/tools/list_changed"
NAMES = ["echo", "raw", "reply", "fail", "large", "wait", "events", "change", "about", "die"]
REGIONAL = {"properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}


def line(**message):
    return json.dumps({"jsonrpc": "2.0", **message})


class Depot:
    """`options` has `revision`, `more` (tools to list), `endless` (pages) and `stream` (SSE)."""

    def __init__(self, **options):
        self.options = options
        self.tools = [{"name": name, "inputSchema": {"type": "object"}} for name in NAMES]
        self.tools += [{"name": "regional", "inputSchema": {"type": "object", **REGIONAL}}]
        self.tools += options.get("more", [])
        self.events = {"calls": [], "cancelled": [], "waiting": [], "listeners": 0}
        self.listeners, self.session = [], 1
        self.is_newest = options.get("revision") == NEWEST

    def handle(self, text, send):
        request = json.loads(text)
        method, params = request.get("method"), request.get("params") or {}
        if method == "notifications/cancelled":
            self.events["cancelled"].append(params["requestId"])
        if not method or "id" not in request:
            return
        id, tools = request["id"], {"tools": {"listChanged": True}}
        version = params.get("_meta", {}).get("io.modelcontextprotocol/protocolVersion")
        if self.is_newest != (version == NEWEST):
            send(line(id=id, error={"code": -32022, "message": "not of my revision"}))
        elif method == "initialize":
            revision = self.options.get("revision", "2025-06-18")
            about = {"capabilities": tools, "serverInfo": {"name": "depot", "version": "1"}}
            send(line(id=id, result={"protocolVersion": revision, **about}))
        elif method == "server/discover":
            about = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
            send(
                line(id=id, result={"supportedVersions": [NEWEST], "capabilities": tools, **about})
            )
        elif method == "subscriptions/listen":
            meta = {"_meta": {"io.modelcontextprotocol/subscriptionId": id}}
            accepted = {**meta, "notifications": params["notifications"]}
            send(line(method="notifications/subscriptions/acknowledged", params=accepted))
            self.listeners.append(lambda: send(line(method=CHANGED, params=meta)))
            self.events["listeners"] += 1
        elif method == "tools/list":
            first = int(params.get("cursor", 0))
            page = {"tools": self.tools[first : first + 7]}
            if self.options.get("endless") or first + 7 < len(self.tools):
                page["nextCursor"] = "0" if self.options.get("endless") else str(first + 7)
            send(line(id=id, result=page))
        else:
            self.call(id, params["name"], params["arguments"], text, send)

    def call(self, id, name, arguments, text, send):
        value = arguments
        if name != "events":
            self.events["calls"].append(name)
        if name == "raw":
            return send(f'{{"result": {arguments["json"]}, "jsonrpc": "2.0", "id": {id}}}')
        if name == "reply":
            return send(line(id=id, result=arguments))
        if name == "fail":
            return send(line(id=id, error={"code": -32602, "message": arguments["message"]}))
        if name == "large":
            # As from the SDK for TypeScript, the id comes last.
            rows = [{"id": 0, "text": '"}\\' * 100_000}] * (2 * arguments["mb"])
            return send(line(result={"structuredContent": {"rows": rows}}, id=id))
        if name == "wait":
            return self.events["waiting"].append(id)
        if name == "die":
            print("my password is hunter2", file=sys.stderr, flush=True)
            os._exit(3)
        if name == "events":
            value = self.events
        elif name == "change":
            self.tools.append({"name": arguments["add"], "inputSchema": {"type": "object"}})
            if arguments["tell"] and not self.is_newest:
                send(line(method=CHANGED))
            for tell in self.listeners:
                tell()
        elif name == "about":
            value = {"pid": os.getpid(), "env": dict(os.environ), "cwd": os.getcwd()}
            value |= {"args": sys.argv[2:], "request": text, "child": self.options.get("child")}
        return send(line(id=id, result={"structuredContent": value}))

    def route(self, it):
        session = it.headers.get("Mcp-Session-Id")
        if session not in (None, str(self.session)):
            return it.reply(b"", 404)
        if it.command != "POST":
            return it.reply(b"", 405)
        request, lines = json.loads(it.body), queue.SimpleQueue()
        self.handle(it.body.decode(), lines.put)
        if "id" not in request:
            return it.reply(b"", 202)
        headers = [] if self.is_newest else [("Mcp-Session-Id", str(self.session))]
        is_open = request["method"] == "subscriptions/listen" or lines.empty()
        if not is_open and not self.options.get("stream") and lines.qsize() == 1:
            return it.reply(
                lines.get().encode(), 200, [*headers, ("Content-Type", "application/json")]
            )

        def events():
            while is_open or not lines.empty():
                try:
                    yield b"event: message\r"
                    yield b"\nda"
                    yield b"ta: %b\r\n\r\n" % lines.get(timeout=0.05).encode()
                except queue.Empty:
                    yield b"ta:\n\n: still here\n\n"

        try:
            return it.reply_in_pieces(events(), [*headers, ("Content-Type", "text/event-stream")])
        except ConnectionError:
            # The newest revision cancels a request by closing its stream.
            if self.is_newest:
                self.events["cancelled"].append(request["id"])
            raise


def main(options):
    writing = threading.Lock()

    def send(text):
        with writing:
            sys.stdout.buffer.write(text.encode() + b"\n")
            sys.stdout.buffer.flush()

    if "starts" in options:
        with open(options["starts"], "a") as starts:
            print(os.getpid(), file=starts)
    while "gate" in options and not Path(options["gate"]).exists():
        time.sleep(0.02)
    if options.get("stubborn"):
        deaf = "import signal, time; signal.signal(15, signal.SIG_IGN); time.sleep(300)"
        options["child"] = subprocess.Popen([sys.executable, "-c", deaf]).pid
    depot = Depot(**options)
    for text in sys.stdin.buffer:
        if options.get("noisy"):
            send('Listening…\n\n[1, 2]\n{"level": "info", "id": 2, "result": "ok"}\n{"open": "')
            print("chatter " * 20_000, file=sys.stderr, flush=True)
        depot.handle(text.decode(), send)
    if options.get("stubborn"):
        time.sleep(300)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
