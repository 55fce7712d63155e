// `http` as a client. It must print http.txt, both in Node 20 and in a cell.
import http from "node:http";
import https from "node:https";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { parse } from "node:url";
import { inspect } from "node:util";

const { SITE, CLOSED } = process.env;
const { hostname, port } = new URL(SITE);

async function show(title, work) {
  const result = await (async () => work())().catch((error) => `${error.name} ${error.code}`);
  console.log(title, inspect(result, { breakLength: Infinity, compact: true, depth: 5 }));
}

const responseTo = (request) =>
  new Promise((resolve, reject) => request.on("response", resolve).on("error", reject));

/** What the site was sent, without the headers that the host writes. */
async function sent(request) {
  const { headers, body, ...rest } = await json(await responseTo(request));
  const kept = Object.entries(headers).filter(([name]) => !/^(accept|connection|host)$/.test(name));
  const shown = body.length > 20 ? body.length : body;
  return { ...rest, body: shown, ...Object.fromEntries(kept.toSorted()) };
}

/** The events of a request and its response, up to the last. */
function events(request, onResponse = (response) => response.resume()) {
  const seen = [];
  const listen = (emitter, prefix, names) => {
    for (const name of names.split(" "))
      emitter.on(name, (it) => seen.push(prefix + name + (name === "error" ? ` ${it.code}` : "")));
  };
  listen(request, "", "socket response timeout abort error close");
  request.on("response", (response) => {
    listen(response, "response ", "aborted end error close");
    onResponse(response);
  });
  return new Promise((resolve) => request.on("close", () => setTimeout(resolve, 5, seen)));
}

const echo = `${SITE}/echo`;
const post = (options) => http.request(echo, { method: "post", ...options });
const slow = `${SITE}/slow?seconds=60`;
const endless = `${SITE}/drip?lines=1000000&seconds=0.01`;

await show("get", () => sent(http.get(`${echo}?a=1#b`)));
await show("options", () => sent(http.get({ hostname, port, path: "/echo?b", auth: "a:é" })));
await show("legacy URL", () => sent(http.get(parse(echo))));
await show("URL and options", () =>
  sent(http.get(new URL(echo), { path: "/echo?c", headers: { A: 1, cookie: ["a=1", "b=2"] } })),
);
await show("agent", () => sent(http.get(echo, { agent: new http.Agent({ keepAlive: true }) })));
await show("no agent", () => sent(http.get(echo, { agent: false })));
await show("empty", () => sent(post().end()));
await show("whole", () => sent(post().end("Köln")));
await show("pieces", () => {
  const request = post();
  request.write("61", "hex");
  setTimeout(() => request.end(new Uint8Array([98])), 5);
  return sent(request);
});
await show("sized pieces", () => {
  const request = post({ headers: { "Content-Length": 2 } });
  request.write("a", () => request.end("b"));
  return sent(request);
});
await show("piped", async () => {
  const request = post();
  const pieces = Array.from({ length: 30 }, () => Buffer.alloc(20_000, "x"));
  return (await Promise.all([sent(request), pipeline(Readable.from(pieces), request)]))[0];
});
await show("continue", () => {
  const request = post({ headers: { Expect: "100-continue", "Content-Length": 1 } });
  return sent(request.on("continue", () => request.end("a")));
});
await show("late header", () => {
  const request = http.get(echo).on("error", () => {});
  request.destroy();
  request.setHeader("a", "b");
});

await show("response", async () => {
  const response = await responseTo(http.get(`${SITE}/cookies`));
  const { statusCode, statusMessage, httpVersion, headers, headersDistinct } = response;
  const body = (await response.setEncoding("utf8").toArray()).join("");
  const named = [headers["set-cookie"], headers["x-many"], headersDistinct["x-many"]];
  return [statusCode, statusMessage, httpVersion, ...named, body, response.complete];
});
await show("not followed", async () => {
  const response = await responseTo(http.get(`${SITE}/redirect?to=/echo`));
  return [response.resume().statusCode, response.headers.location];
});
await show("not decoded", async () => {
  const response = await responseTo(http.get(`${SITE}/gzip`));
  return Buffer.concat(await response.toArray()).subarray(0, 2);
});
await show("large", async () => {
  const response = await responseTo(http.get(`${SITE}/large?mb=5`));
  return response.reduce((length, piece) => length + piece.length, 0);
});

await show("success", () => events(http.get(echo)));
await show("closed", () => events(http.get(CLOSED)));
await show("cut", () => events(http.get(`${SITE}/cut`)));
await show("timeout", () => {
  const request = http.get(slow, { timeout: 30 });
  const seen = events(request);
  request.on("timeout", () => request.destroy());
  return seen;
});
await show("signal", () => events(http.get(slow, { signal: AbortSignal.timeout(200) })));
await show("response destroyed", () =>
  events(http.get(endless), (it) => it.destroy()).then((seen) => seen.toSorted()),
);
await show("request destroyed", () => events(http.get(endless), (it) => it.req.destroy()));

await show("protocol", () => https.get(echo));
await show("path", () => http.get({ hostname, port, path: "/a b" }));
await show("method", () => http.get(echo, { method: "A B" }));
await show("header", () => http.get(echo, { headers: { a: "1\r\nb: 2" } }));
await show("URL", () => http.get("echo"));
