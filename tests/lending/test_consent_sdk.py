"""The official Python client puts questions to its user, on both transports."""

import asyncio

import mcp.client.session
import pytest
from consent_hosts import COUNT, IMPORT, STATELESS, TOKEN, http_server, lending
from mcp.client.oauth import BearerAuth
from mcp_types import ElicitResult

from mcp import Client, StdioServerParameters

CODE = f"""{IMPORT}
for order in (1, 2, 3):
    try:
        print(tools.shop.refund(order=order)['order'])
    except Exception as error:
        print(type(error).__name__)"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with http_server(tmp_path_factory.mktemp("http")) as url:
        yield url


@pytest.mark.parametrize("revision", ["2025-06-18", "2025-11-25", STATELESS])
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_python_client_asks_its_user(transport, revision, url, tmp_path, monkeypatch):
    mode = "auto"
    if revision != STATELESS:
        # The client has no option to ask for an older revision.
        monkeypatch.setattr(mcp.client.session, "LATEST_HANDSHAKE_VERSION", revision)
        mode = "legacy"
    (command, *args), variables = lending(tmp_path, "serve")
    stdio = StdioServerParameters(command=command, args=args, env=variables)
    server, auth = (stdio, None) if transport == "stdio" else (url, BearerAuth(TOKEN))

    async def user(_context, question):
        assert "shop.refund" in question.message
        return ElicitResult(action="decline" if "2}" in question.message else "accept")

    async def converse():
        async with Client(server, mode=mode, auth=auth, elicitation_callback=user) as client:
            assert client.protocol_version == revision

            async def out(code):
                arguments = {"language": "python3", "code": code}
                reply = (await client.call_tool("execute_code", arguments)).structured_content
                assert reply["ok"], reply
                return reply["stdout"]

            before = int(await out(COUNT))
            assert await out(CODE) == "1\nToolError\n3\n"
            assert int(await out(COUNT)) == before + 2

    asyncio.run(converse())
