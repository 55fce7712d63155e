"""An MCP server on stdio, with a tool for each kind of result."""

import json
import sys
import threading
import time

INTEGER = {"type": "integer"}
TOOLS = {
    "orders": ("List the newest orders.", {"n": {**INTEGER, "description": "How many"}}, []),
    "echo": ("Give the arguments back.", {}, []),
    "greet": ("Greet a customer in plain text.", {"name": {"type": "string"}}, ["name"]),
    "picture": ("Show the shop's front.", {}, []),
    "get-sum": ("Add two numbers.", {"a": INTEGER, "b": INTEGER}, ["a", "b"]),
    "slow": ("Wait.", {"seconds": {"type": "number"}}, ["seconds"]),
    "broken": ("Always fail.", {}, []),
    "events": ("Tell the calls so far, the cancelled ones, and the most at once.", {}, []),
    "refund": ("Pay an order back.", {"order": INTEGER}, ["order"]),
    "erase": ("Delete every order.", {}, []),
}
events = {"calls": [], "cancelled": 0, "most_at_once": 0}
waiting = []
writing = threading.Lock()


def text(words):
    return {"type": "text", "text": words}


def structured(value):
    return {"structuredContent": value, "content": [text(json.dumps(value))]}


def call(name, arguments):
    if name == "events":
        return structured(events)
    events["calls"].append(name)
    if name == "orders":
        return structured({"rows": [{"id": n, "cents": 2**40 + n} for n in range(arguments["n"])]})
    if name == "greet":
        return {"content": [text(f"Hello, {arguments['name']}")]}
    if name == "picture":
        image = {"type": "image", "data": "AAEC", "mimeType": "image/png"}
        return {"content": [text("The front"), image]}
    if name == "get-sum":
        return structured({"sum": arguments["a"] + arguments["b"]})
    if name == "broken":
        return {"isError": True, "content": [text("out of order")]}
    if name == "slow":
        waiting.append(name)
        events["most_at_once"] = max(events["most_at_once"], len(waiting))
        time.sleep(arguments["seconds"])
        waiting.pop()
    return structured(arguments)


def listed(name, description, properties, required):
    schema = {"type": "object", "properties": properties, "required": required}
    return {"name": name, "description": description, "inputSchema": schema}


def answer(request):
    method, params = request["method"], request.get("params", {})
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}}
        reply = {"result": {"protocolVersion": "2025-06-18", **about}}
    elif method == "tools/list":
        reply = {"result": {"tools": [listed(name, *rest) for name, rest in TOOLS.items()]}}
    elif method == "tools/call":
        reply = {"result": call(params["name"], params.get("arguments", {}))}
    else:
        reply = {"error": {"code": -32601, "message": "no such method"}}
    with writing:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


for line in sys.stdin.buffer:
    message = json.loads(line)
    if message.get("method") == "notifications/cancelled":
        events["cancelled"] += 1
    elif "id" in message:
        threading.Thread(target=answer, args=(message,), daemon=True).start()
