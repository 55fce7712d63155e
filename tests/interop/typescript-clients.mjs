// Runs a stateful exchange with the official TypeScript clients, once for each protocol revision
// that they offer, and prints the revision that each negotiated.
import assert from "node:assert/strict";

import * as current from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as FirstClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as FirstStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as FirstHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [kind, target, token] = process.argv.slice(2);
const info = { name: "interop", version: "1" };
const MODERN = "2026-07-28";

async function converse(client, Stdio, Http) {
  const headers = { Authorization: `Bearer ${token}` };
  await client.connect(
    kind === "stdio"
      ? new Stdio({ command: target, args: ["serve"], env: process.env })
      : new Http(new URL(target), { requestInit: { headers } }),
  );
  const { tools } = await client.listTools();
  assert.ok(tools.some((tool) => tool.name === "execute_code"));
  const call = async (name, given) =>
    (await client.callTool({ name, arguments: given })).structuredContent;
  const { session_id } = await call("session_start", {});
  for (const [language, first] of [
    ["python3", "n = 6"],
    ["node", "const n = 6"],
  ]) {
    await call("execute_code", { session_id, language, code: first });
    const reply = await call("execute_code", { session_id, language, code: "n * 7" });
    assert.equal(reply.result, "42");
  }
  assert.equal((await call("session_read_file", { session_id, path: "none" })).code, "validation");
  assert.equal((await call("session_stop", { session_id })).deleted, true);
  const negotiated = client.getNegotiatedProtocolVersion?.() ?? null;
  await client.close();
  return negotiated;
}

const negotiated = { "first SDK": await converse(new FirstClient(info), FirstStdio, FirstHttp) };
for (const revision of new Set([...current.SUPPORTED_PROTOCOL_VERSIONS, MODERN])) {
  const options =
    revision === MODERN
      ? { versionNegotiation: { mode: { pin: revision } } }
      : { supportedProtocolVersions: [...new Set([revision, current.LATEST_PROTOCOL_VERSION])] };
  const client = new current.Client(info, options);
  // oxlint-disable-next-line no-await-in-loop -- one server at a time
  negotiated[revision] = await converse(
    client,
    StdioClientTransport,
    current.StreamableHTTPClientTransport,
  );
}
console.log(JSON.stringify(negotiated));
