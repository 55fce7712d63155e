// `fetch`, on undici's `Request` and `Response`. Undici's own function needs sockets, and a garbage
// collector that keeps what only a `WeakRef` holds until the job has ended.

import { unavailable } from "../errors/codes.js";
import { withFramesOf } from "../errors/stack.js";
import { expectOrigins } from "../modules/absent.js";
import { loadBuiltin } from "../modules/builtins.js";
import { FormData, Request, loadFetchFile } from "../web/fetch.js";
import { unlessAborted } from "./calls.js";
import { Exchange } from "./exchange.js";
import { responseBody } from "./response_body.js";

const { extractBody } = loadFetchFile("body");
const { nullBodyStatus, redirectStatusSet, requestBodyHeader } = loadFetchFile("constants");
const { dataURLProcessor, serializeAMimeType } = loadFetchFile("data-url");
const { filterResponse, fromInnerResponse, makeResponse } = loadFetchFile("response");
const { kDispatcher, kState } = loadFetchFile("symbols");
const util = loadFetchFile("util");

/** @typedef {any} Inner The record that undici keeps inside a `Request` or a `Response`. */

const MOST_REDIRECTS = 20;
const CONNECT_SECONDS = 10;
const CREDENTIALS = ["authorization", "proxy-authorization", "cookie"];
const CONDITIONS = "if-modified-since if-none-match if-unmodified-since if-match if-range".split(
  " ",
);
const GLOBAL_DISPATCHER = Symbol.for("undici.globalDispatcher.1");

/** @param {Inner} request @param {any} url The headers that Node sends, in its order. */
function headersOf(request, url) {
  const given = request.headersList;
  /** @type {import("./exchange.js").Pairs} */
  const headers = [];
  for (const { name, value } of given.rawValues())
    if (name.toLowerCase() !== "host") headers.push([name, value]);
  /** @param {string} name @param {string} value */
  const add = (name, value) => given.contains(name, true) || headers.push([name, value]);
  add("accept", "*/*");
  add("accept-language", "*");
  if (request.referrer?.href) headers.push(["referer", request.referrer.href]);
  add("sec-fetch-mode", request.mode);
  add("user-agent", "node");
  const isConditional = request.cache === "default" && CONDITIONS.some((it) => given.contains(it));
  if (request.cache === "no-cache") add("cache-control", "max-age=0");
  if (isConditional || request.cache === "no-store" || request.cache === "reload") {
    add("pragma", "no-cache");
    add("cache-control", "no-cache");
  }
  const codings = url.protocol === "https:" ? "br, gzip, deflate" : "gzip, deflate";
  add("accept-encoding", given.contains("range", true) ? "identity" : codings);
  return headers;
}

/** @param {any} url @param {Inner} request @returns {Inner} */
function fetchLocal(url, request) {
  if (url.protocol === "data:") {
    const data = dataURLProcessor(url);
    if (data === "failure") throw new Error("failed to fetch the data URL");
    const response = makeResponse({ statusText: "OK", body: extractBody(data.body)[0] });
    response.headersList.append("content-type", serializeAMimeType(data.mimeType), true);
    return response;
  }
  if (url.protocol === "file:") throw new Error("fetch reads no files. Use node:fs");
  if (url.protocol !== "blob:") throw new Error("unknown scheme");
  const blob = loadBuiltin("buffer").resolveObjectURL(url.href);
  if (request.method !== "GET" || !blob) throw new Error("invalid method");
  if (request.headersList.contains("range", true))
    throw unavailable("A range of a blob: URL", "use the blob's slice()");
  const response = makeResponse({ statusText: "OK", body: extractBody(blob)[0] });
  response.headersList.append("content-length", String(blob.size), true);
  response.headersList.append("content-type", blob.type, true);
  return response;
}

/** Changes the request as the standard says for a redirect. @param {Inner} request @param {number} status @param {any} to */
function redirect(request, status, to) {
  if (!util.urlIsHttpHttpsScheme(to)) throw new Error("URL scheme must be a HTTP(S) scheme");
  if (request.urlList.length > MOST_REDIRECTS) throw new Error("redirect count exceeded");
  if (to.username || to.password) throw new Error("a redirect's URL cannot contain credentials");
  const { body, method, headersList } = request;
  if (status !== 303 && body && body.source === null)
    throw new Error("a body that is a stream cannot be sent again after a redirect");
  if (status === 303 ? method !== "GET" && method !== "HEAD" : status < 303 && method === "POST") {
    Object.assign(request, { method: "GET", body: null });
    for (const name of requestBodyHeader) headersList.delete(name);
  } else if (body) {
    const [again, type] = extractBody(body.source);
    request.body = again;
    // A form gets a new boundary each time.
    if (body.source instanceof FormData) headersList.set("content-type", type, true);
  }
  if (to.origin !== request.urlList.at(-1).origin) {
    if (request.mode === "same-origin") throw new Error('request mode cannot be "same-origin"');
    for (const name of CREDENTIALS) headersList.delete(name, true);
  }
  request.urlList.push(to);
}

/** One call of `fetch`, through all its redirects. */
class Fetch {
  #outer;
  /** @type {Inner} */
  #request;
  #exchange = new Exchange();
  /** @type {any} The reader of the request's body. */
  #upload;

  /** @param {any} request */
  constructor(request) {
    this.#outer = request;
    this.#request = request[kState];
  }

  /** @param {unknown} reason */
  stop(reason) {
    this.#exchange.close();
    this.#upload?.cancel(reason).catch(() => {});
  }

  /** @param {any} url */
  async #send(url) {
    const request = this.#request;
    if (util.requestBadPort(request) === "blocked") throw new Error("bad port");
    if (request.referrer?.href) {
      request.referrerPolicy ||= "strict-origin-when-cross-origin";
      request.referrer = util.determineRequestsReferrer(request);
    }
    const { method, body } = request;
    const address = url.href.replace(/#.*/s, "");
    const headers = headersOf(request, url);
    const head = { method, url: address, headers, connect_timeout: CONNECT_SECONDS };
    if (!body || typeof body.source === "string" || ArrayBuffer.isView(body.source))
      return this.#exchange.send(head, body?.source);

    const stated = request.headersList.get("content-length", true);
    this.#upload = body.stream.getReader();
    await this.#exchange.begin(head, body.length ?? (stated ? Number(stated) : undefined));
    for (let step; !(step = await this.#upload.read()).done;)
      await this.#exchange.write(asBytes(step.value));
    return this.#exchange.finish();
  }

  /** @returns {Promise<Inner>} */
  async #follow() {
    const request = this.#request;
    for (;;) {
      const url = request.urlList.at(-1);
      const { status, reason, headers } = await this.#send(url);
      if (status === 407) throw new Error("proxy authentication required");
      const response = makeResponse({ status, statusText: reason, urlList: request.urlList });
      for (const [name, value] of headers) response.headersList.append(name, value, true);
      if (!redirectStatusSet.has(status) || request.redirect === "manual") return response;
      if (request.redirect === "error") throw new Error("unexpected redirect");
      const location = util.responseLocationURL(response, url.hash);
      if (!location) return response;
      // An abort may have come since the answer did.
      this.#outer.signal.throwIfAborted();
      this.#exchange.close();
      this.#exchange = new Exchange();
      redirect(request, status, location);
    }
  }

  /** @returns {Promise<Inner>} */
  async #overHttp() {
    const response = await this.#follow();
    if (this.#request.method === "HEAD" || nullBodyStatus.includes(response.status)) {
      this.#exchange.close();
      response.body = null;
    } else {
      const coding = response.headersList.get("content-encoding", true);
      const stream = responseBody(this.#exchange, coding, this.#outer);
      response.body = { stream, source: null, length: null };
    }
    return response;
  }

  async run() {
    const request = this.#request;
    const [url] = request.urlList;
    const response = util.urlIsHttpHttpsScheme(url)
      ? await this.#overHttp()
      : Object.assign(fetchLocal(url, request), { urlList: [url] });
    if (request.integrity) {
      const bytes = response.body && (await util.readAllBytes(response.body.stream.getReader()));
      if (!bytes || !util.bytesMatch(bytes, request.integrity))
        throw new Error("integrity mismatch");
      [response.body] = extractBody(bytes);
    }
    const hasLeft = request.urlList.some((/** @type {any} */ it) => it.origin !== url.origin);
    const foreign = request.mode === "no-cors" ? "opaque" : "cors";
    return fromInnerResponse(filterResponse(response, hasLeft ? foreign : "basic"), "immutable");
  }
}

/** @param {any} chunk */
function asBytes(chunk) {
  const { Buffer } = loadBuiltin("buffer");
  if (typeof chunk === "string") return Buffer.from(chunk);
  if (ArrayBuffer.isView(chunk))
    return Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  throw new TypeError("A chunk of a request's body must be a string or a Uint8Array");
}

/** @param {any} request */
function refuseDispatchers(request) {
  // Loading undici sets a plain agent, which changes nothing.
  const installed = Reflect.get(globalThis, GLOBAL_DISPATCHER);
  if (request[kDispatcher] || (installed && installed.constructor.name !== "Agent"))
    throw unavailable("A dispatcher for fetch", "the host makes every connection. Leave it out");
}

/** @param {any} input @param {unknown} [init] */
export async function fetch(input, init) {
  if (!/^\s*(data|blob):/i.test(input?.url ?? input)) expectOrigins("fetch");
  const caller = new Error();
  const request = new Request(input, init);
  const { signal } = request;
  signal.throwIfAborted();
  refuseDispatchers(request);
  const fetching = new Fetch(request);
  const response = fetching.run().catch((cause) => {
    fetching.stop(cause);
    throw withFramesOf(caller, new TypeError("fetch failed", { cause }));
  });
  return await unlessAborted(response, signal, () => fetching.stop(signal.reason));
}
