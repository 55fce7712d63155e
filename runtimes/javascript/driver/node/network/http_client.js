// `ClientRequest`, and the functions of `http` and `https` that make one.

import {
  codedError,
  expectNotNegative,
  expectSignal,
  invalidType,
  unavailable,
} from "../../errors/codes.js";
import { nextTick } from "../../loop.js";
import { expectOrigins } from "../../modules/absent.js";
import { loadBuiltin } from "../../modules/builtins.js";
import { loadDriverFile } from "../../modules/lazy.js";
import { defineHidden, inherit } from "../../properties.js";
import { Buffer } from "../buffer.js";
import { OutgoingMessage } from "./http_messages.js";
import { readArguments, refuseUnsupported, skipsChecks, targetOf } from "./http_options.js";

const TRANSFER = Symbol("transfer");

/** @param {any} request @param {any} headers An object, a list of pairs, or names and values in turn. */
function setHeaders(request, headers) {
  if (!Array.isArray(headers)) {
    for (const [name, value] of Object.entries(headers ?? {})) request.setHeader(name, value);
    return;
  }
  const flat = Array.isArray(headers[0]) ? headers.flat() : headers;
  for (let at = 0; at < flat.length; at += 2) request.appendHeader(flat[at], flat[at + 1]);
}

/** @this {any} @param {any[]} args A URL, options and a callback, each optional. */
export function ClientRequest(...args) {
  expectOrigins("http.ClientRequest");
  OutgoingMessage.call(this);
  const { options, callback } = readArguments(args);
  const usual = options._defaultAgent ?? loadBuiltin("http").globalAgent;
  const agent = options.agent || (options.agent === false ? new usual.constructor() : usual);
  if (typeof agent.addRequest !== "function")
    throw invalidType("options.agent", "one of Agent-like Object, undefined, or false", agent);
  refuseUnsupported(options, agent, {
    protocol: options.protocol || usual.protocol,
    host: options.hostname || options.host,
  });
  const { authority, ...target } = targetOf(options, agent);
  const timeout = options.timeout ?? agent.options?.timeout;
  if (timeout !== undefined) expectNotNegative(timeout, "timeout");
  expectSignal(options.signal ?? undefined, "options.signal");

  Object.assign(this, target, { agent, res: null, aborted: false, destroyed: false });
  Object.assign(this, { closed: false, reusedSocket: false, writableFinished: false });
  setHeaders(this, options.headers);
  if (!this.hasHeader("host")) this.setHeader("Host", authority);
  if (options.auth && !this.hasHeader("authorization"))
    this.setHeader("Authorization", `Basic ${Buffer.from(options.auth).toString("base64")}`);
  if (callback) this.once("response", callback);

  const { Transfer } = loadDriverFile("node/network/http_transfer.js");
  const settings = { authority, signal: options.signal, skipsChecks: skipsChecks(options, agent) };
  defineHidden(this, { [TRANSFER]: new Transfer(this, settings) });
  if (timeout) this.setTimeout(timeout);
  if (this.hasHeader("expect")) this.flushHeaders();
}

/** @param {any} chunk @param {any} encoding @returns {Uint8Array} */
function bytesOf(chunk, encoding) {
  if (typeof chunk === "string") return Buffer.from(chunk, encoding ?? undefined);
  if (chunk instanceof Uint8Array) return chunk;
  throw invalidType("chunk", "of type string or an instance of Buffer or Uint8Array", chunk);
}

/** @param {any} request @param {Function} [callback] */
function refuseWrite(request, callback) {
  const error = request.finished
    ? codedError(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end")
    : codedError(Error, "ERR_STREAM_DESTROYED", "Cannot call write after a stream was destroyed");
  nextTick(() => {
    callback?.(error);
    if (!request.destroyed) request.emit("error", error);
  });
  return false;
}

/** @param {"setHeader" | "appendHeader" | "removeHeader"} method */
const whileUnsent = (method) =>
  /** @this {any} @param {unknown[]} args */
  function (...args) {
    if (!this.headersSent) return Object(OutgoingMessage.prototype)[method].apply(this, args);
    const verb = method.replace("Header", "");
    const message = `Cannot ${verb} headers after they are sent to the client`;
    throw codedError(Error, "ERR_HTTP_HEADERS_SENT", message);
  };

inherit(ClientRequest, OutgoingMessage, {
  setHeader: whileUnsent("setHeader"),
  appendHeader: whileUnsent("appendHeader"),
  removeHeader: whileUnsent("removeHeader"),
  flushHeaders() {
    if (this.headersSent) return;
    this.headersSent = this[TRANSFER].isStreamed = true;
    this[TRANSFER].flush();
  },
  /** @param {unknown} chunk @param {any} [encoding] @param {Function} [callback] */
  write(chunk, encoding, callback) {
    if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    const bytes = bytesOf(chunk, encoding);
    if (this.finished || this.destroyed) return refuseWrite(this, callback);
    this.flushHeaders();
    return this[TRANSFER].write(bytes, callback);
  },
  /** @param {any} [chunk] @param {any} [encoding] @param {Function} [callback] */
  end(chunk, encoding, callback) {
    if (typeof chunk === "function") [chunk, callback] = [undefined, chunk];
    if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    if (this.finished) {
      if (chunk) refuseWrite(this, callback);
      return this;
    }
    if (chunk) this[TRANSFER].write(bytesOf(chunk, encoding));
    if (callback) this.once("finish", callback);
    this.headersSent = this.finished = true;
    this[TRANSFER].flush();
    return this;
  },
  /** @param {unknown} [error] */
  destroy(error) {
    this[TRANSFER].destroy(error);
    return this;
  },
  abort() {
    if (!this.aborted) nextTick(() => this.emit("abort"));
    this.aborted = true;
    this.destroy();
  },
  /** @param {number} milliseconds @param {Function} [callback] */
  setTimeout(milliseconds, callback) {
    expectNotNegative(milliseconds, "msecs");
    if (callback) this.once("timeout", callback);
    this[TRANSFER].socket.setTimeout(milliseconds);
    return this;
  },
  addTrailers() {
    throw unavailable("A trailer", "send it as a header");
  },
  cork() {},
  uncork() {},
  setNoDelay() {},
  setSocketKeepAlive() {},
  get writableEnded() {
    return this.finished;
  },
  get writableLength() {
    return this[TRANSFER]?.length ?? 0;
  },
  get writableNeedDrain() {
    return !this.finished && Boolean(this[TRANSFER]?.needsDrain);
  },
});

/** @param {"http" | "https"} module */
export function clientFunctions(module) {
  /** @param {string} name @param {any[]} args */
  function make(name, args) {
    expectOrigins(`${module}.${name}`);
    const { options, callback } = readArguments(args);
    options._defaultAgent = loadBuiltin(module).globalAgent;
    // What is left of a URL must not be taken for one again.
    delete options.href;
    return Reflect.construct(ClientRequest, [options, callback]);
  }
  return {
    /** @param {any[]} args */
    request: (...args) => make("request", args),
    /** @param {any[]} args */
    get: (...args) => make("get", args).end(),
  };
}
