"""A small MCP server on stdio, whose one tool lists made-up orders."""

import json
import sys
from typing import Any

CUSTOMERS = 5000
ORDERS = {
    "name": "orders",
    "description": "List the newest orders, with their customers and amounts.",
    "inputSchema": {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]},
}


def orders(n: int) -> dict[str, list[dict[str, int]]]:
    """Give the same orders each time."""
    rows = [
        {"id": i, "customer": i * i % CUSTOMERS, "cents": 500 + i * 37 % 9000} for i in range(n)
    ]
    return {"rows": rows}


def answer(method: str, params: dict[str, Any]) -> dict[str, object]:
    """Give the `result` or the `error` of one request."""
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}}
        return {"result": {"protocolVersion": "2025-06-18", **about}}
    if method == "tools/list":
        return {"result": {"tools": [ORDERS]}}
    if method == "tools/call":
        value = orders(**params["arguments"])
        content = [{"type": "text", "text": json.dumps(value)}]
        return {"result": {"structuredContent": value, "content": content}}
    return {"error": {"code": -32601, "message": f"There is no method {method}."}}


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        if "id" in (request := json.loads(line)):
            reply = answer(request["method"], request.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
