"""An MCP server on stdio with 500 tools. It makes the file that it is given when it starts."""

import json
import sys
from pathlib import Path

Path(sys.argv[1]).touch()
TOOLS = [
    {"name": f"report-{n}", "description": "A report. " * 100, "inputSchema": {"type": "object"}}
    for n in range(500)
]
RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "many", "version": "1"},
    },
    "tools/list": {"tools": TOOLS},
    "tools/call": {"content": [{"type": "text", "text": "done"}]},
}

for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        result = RESULTS.get(message["method"])
        reply = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
