// `fetch` against two sites. It must print fetch.txt, both in Node 20 and in a cell.
import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { inspect } from "node:util";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";

const { SITE, OTHER, CLOSED } = process.env;

async function show(title, work) {
  const result = await work().catch((error) => `${error.name}: ${error.message}`);
  const text = inspect(result, { breakLength: Infinity, compact: true, depth: 5 });
  console.log(title, text.replaceAll(SITE, "SITE").replaceAll(OTHER, "OTHER"));
}

/** What the site was sent, without the headers that only describe the connection. */
async function sent(input, init) {
  const { headers, ...rest } = await (await fetch(input, init)).json();
  const kept = Object.entries(headers).filter(([name]) => !["host", "connection"].includes(name));
  return { ...rest, headers: Object.fromEntries(kept.toSorted()) };
}
const brief = ({ method, body, headers }) => [
  method,
  body,
  ...["content-type", "content-length", "transfer-encoding", "authorization", "cookie"].map(
    (name) => headers[name],
  ),
];
const echo = `${SITE}/echo`;
const post = (body, more) => sent(echo, { method: "POST", body, ...more }).then(brief);
const via = (code, to) => `${SITE}/redirect?${new URLSearchParams({ code, to })}`;
const about = (it) => [it.status, it.statusText, it.ok, it.redirected, it.type, it.url];
const causeOf = (error) => [error.name, error.message, error.cause.message];

await show("usual headers", () => sent(`${echo}?a=é b#fragment`));
await show("own headers", () =>
  sent(new URL(echo), {
    headers: [
      ["Accept", "text/csv"],
      ["X-A", "1"],
      ["x-a", "é"],
      ["Host", "forged"],
      ["Range", "bytes=0-1"],
      ["If-None-Match", '"a"'],
    ],
    referrer: `${SITE}/from?here`,
  }),
);
await show("bad header", () => fetch(echo, { headers: { a: "1\r\nb: 2" } }));
await show("relative", () => fetch("/echo"));
await show("credentials", () => fetch(echo.replace("//", "//a:b@")).catch((error) => error.name));
// oxlint-disable-next-line no-invalid-fetch-options -- it must be refused
await show("GET with a body", () => fetch(echo, { body: "a" }));
await show("scheme", () => fetch("ftp://127.0.0.1/").catch(causeOf));

await show("no body", () => post(undefined));
await show("empty", () => post(""));
await show("text", () => post("Köln \ud800"));
await show("bytes", () => post(new Uint8Array([0, 1, 2, 255]).subarray(1)));
await show("parameters", () => post(new URLSearchParams({ a: "1 2" })));
await show("blob", () => post(new Blob(["a", "b"], { type: "text/csv" })));
await show("iterator", () => post(Readable.from(["a", "b"]), { duplex: "half" }));
await show("stream", () => post(new Blob(["abc"]).stream(), { duplex: "half" }));
await show("sized stream", () =>
  post(new Blob(["abc"]).stream(), { duplex: "half", headers: { "content-length": "3" } }),
);
await show("failing stream", () => {
  const body = new ReadableStream({ pull: (it) => it.error(new Error("no more")) });
  return post(body, { duplex: "half" }).catch(causeOf);
});
await show("request", async () => {
  const request = new Request(echo, { method: "put", body: "a" });
  return [brief(await sent(request.clone())), brief(await sent(request)), request.bodyUsed];
});
await show("form", async () => {
  const body = new FormData();
  body.append("city", "Köln");
  body.append("file", new Blob(["x".repeat(3 << 20)]), "a.txt");
  const form = await (await fetch(`${SITE}/mirror`, { method: "POST", body })).formData();
  return [form.get("city"), form.get("file").name, form.get("file").size];
});

await show("response", async () => {
  const response = await fetch(`${SITE}/table.csv#a`);
  const [copy, blob] = [response.clone(), await response.blob()];
  return [...about(copy), await copy.text(), blob.type, blob.size, response.bodyUsed];
});
await show("read twice", async () => {
  const response = await fetch(echo);
  return response.text().then(() => response.text());
});
await show("immutable", async () => (await fetch(echo)).headers.set("a", "b"));
await show("cookies", async () => {
  const { headers } = await fetch(`${SITE}/cookies`);
  return [headers.getSetCookie(), headers.get("x-many"), headers.get("x-latin")];
});
await show("404", async () => about(await fetch(`${SITE}/absent`)));
await show("HEAD", async () => (await fetch(echo, { method: "HEAD" })).body);
await show("204", async () => (await fetch(`${SITE}/nothing`)).body);
await show("a body without its response", async () => {
  const { body } = await fetch(`${SITE}/large?mb=3`);
  await new Promise((resolve) => setTimeout(resolve, 5));
  let length = 0;
  for await (const piece of body) length += piece.length;
  return length;
});
await show("own buffer", async () => {
  const reader = (await fetch(`${SITE}/table.csv`)).body.getReader({ mode: "byob" });
  let length = 0;
  for (let step; !(step = await reader.read(new Uint8Array(5))).done;) length += step.value.length;
  return length;
});
await show("endless", async () => {
  const { body } = await fetch(`${SITE}/drip?lines=1000000&seconds=0.01`);
  for await (const text of body.pipeThrough(new TextDecoderStream())) return text[0];
});
await show("cut", async () => (await fetch(`${SITE}/cut`)).text());
await show("closed", () => fetch(CLOSED).catch((error) => [error.message, error.cause.code]));

const plain = Buffer.from(Array.from({ length: 3000 }, (_, at) => `${at}`.repeat(200)).join());
for (const [coding, body] of [
  ["gzip", gzipSync(plain)],
  ["GZIP", Buffer.concat([gzipSync(plain.subarray(0, 9)), gzipSync(plain.subarray(9))])],
  ["deflate", deflateSync(plain)],
  ["deflate", deflateRawSync(plain)],
  ["br", brotliCompressSync(plain, { params: { 1: 1 } })],
  ["gzip, br", brotliCompressSync(gzipSync(plain), { params: { 1: 1 } })],
  ["identity", plain],
  ["gzip", Buffer.alloc(0)],
]) {
  await show(coding, async () => {
    const headers = { "Content-Encoding": coding };
    const response = await fetch(`${SITE}/mirror`, { method: "POST", body, headers });
    const bytes = Buffer.from(await response.arrayBuffer());
    return [response.headers.get("content-encoding"), bytes.length, bytes.equals(plain)];
  });
}

const secret = { headers: { Authorization: "a", Cookie: "c=1" } };
for (const code of [301, 302, 303, 307, 308]) {
  for (const method of ["POST", "PUT"])
    await show(`${code} ${method}`, () =>
      sent(via(code, "/echo"), { method, body: "a", ...secret }).then(brief),
    );
}
await show("elsewhere", () => sent(via(302, `${OTHER}/echo`), secret).then(brief));
await show("followed", async () => about(await fetch(via(302, "/table.csv"))));
await show("followed elsewhere", async () => about(await fetch(via(302, `${OTHER}/echo`))));
await show("manual", async () => {
  const response = await fetch(via(301, "/echo"), { redirect: "manual" });
  return [...about(response), response.headers.get("location")];
});
await show("error", () => fetch(via(302, "/echo"), { redirect: "error" }).catch(causeOf));
await show("no location", async () => about(await fetch(`${SITE}/status?code=302`)));
await show("to data", () => fetch(via(302, "data:,a")).catch(causeOf));
await show("stream again", () =>
  fetch(via(307, "/echo"), { method: "POST", body: new Blob(["a"]).stream(), duplex: "half" }),
);
await show("20 hops", async () => (await fetch(`${SITE}/hops?n=20`)).text());
await show("21 hops", () => fetch(`${SITE}/hops?n=21`).catch(causeOf));

await show("aborted", () => fetch(echo, { signal: AbortSignal.abort() }));
await show("timeout", () => fetch(`${SITE}/slow?seconds=60`, { signal: AbortSignal.timeout(30) }));
await show("aborted body", async () => {
  const controller = new AbortController();
  const url = `${SITE}/drip?lines=1000000&seconds=0.01`;
  const text = (await fetch(url, { signal: controller.signal })).text();
  setTimeout(() => controller.abort(new RangeError("enough")), 20);
  return text;
});

await show("data", async () => {
  const response = await fetch("data:text/csv;base64,YSxi");
  return [...about(response), [...response.headers], await response.text()];
});
await show("object URL", async () => (await fetch(URL.createObjectURL(new Blob(["a"])))).text());
const digest = createHash("sha256").update("as asked").digest("base64");
for (const integrity of [`sha256-${digest}`, `sha256-A${digest.slice(1)}`])
  await show("integrity", async () =>
    (await fetch(`${SITE}/status?code=200`, { integrity })).text(),
  );
await show("many", async () => {
  const paths = Array.from({ length: 100 }, (_, at) => `/echo?${at}`);
  const seen = await Promise.all(paths.map((path) => sent(SITE + path)));
  return seen.every(({ path }, at) => path === paths[at]);
});
