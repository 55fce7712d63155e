"""A server on the official SDK. With the argument `http`, it prints its URL."""

import socket
import sys

import uvicorn
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("official", log_level="CRITICAL")


@server.tool()
def double(n: int) -> int:
    return 2 * n


@server.tool(structured_output=False)
async def grow(context: Context) -> str:
    server.add_tool(double, name="extra")
    await context.session.send_tool_list_changed()
    return "grown"


if sys.argv[1] == "http":
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    config = uvicorn.Config(server.streamable_http_app(), log_level="critical")
    uvicorn.Server(config).run([listener])
else:
    server.run()
