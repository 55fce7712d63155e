// HTTP's requests and responses. Frameworks extend them as they load, and tests make them by hand.

import { codedError, expectType, invalidValue } from "../../errors/codes.js";
import { inherit } from "../../properties.js";
import { stream } from "../stream.js";
import { needNetwork, tuning } from "./net.js";

const HEADERS = Symbol("kOutHeaders");

/** @param {string} text */
export const isToken = (text) => /^[\w!#$%&'*+.^`|~-]+$/.test(text);
/** @param {string} text */
export const hasInvalidCharacter = (text) => /[^\t -~\x80-\xff]/.test(text);

/** @param {unknown} name @param {string} [label] */
export function validateHeaderName(name, label = "Header name") {
  if (typeof name === "string" && isToken(name)) return;
  const message = `${label} must be a valid HTTP token ["${name}"]`;
  throw codedError(TypeError, "ERR_INVALID_HTTP_TOKEN", message);
}

/** @param {string} name @param {any} value */
export function validateHeaderValue(name, value) {
  if (value === undefined) {
    const message = `Invalid value "undefined" for header "${name}"`;
    throw codedError(TypeError, "ERR_HTTP_INVALID_HEADER_VALUE", message);
  }
  if (hasInvalidCharacter(value))
    throw codedError(
      TypeError,
      "ERR_INVALID_CHAR",
      `Invalid character in header content ["${name}"]`,
    );
}

/** @this {any} @param {unknown} socket */
export function IncomingMessage(socket) {
  stream.Readable.call(this, { autoDestroy: false });
  Object.assign(this, {
    socket,
    connection: socket,
    httpVersionMajor: null,
    httpVersionMinor: null,
    httpVersion: null,
    complete: false,
    headers: {},
    rawHeaders: [],
    trailers: {},
    rawTrailers: [],
    aborted: false,
    url: "",
    method: null,
    statusCode: null,
    statusMessage: null,
  });
}
inherit(IncomingMessage, stream.Readable, { ...tuning("setTimeout"), _read() {} });

/** @param {any} message @returns {Map<string, [string, unknown]>} By the name in lower case. */
const headersOf = (message) => (message[HEADERS] ??= new Map());

/** @param {string} name */
function keyOf(name) {
  expectType(name, "name", "string");
  return name.toLowerCase();
}

/** @this {any} */
export function OutgoingMessage() {
  stream.Stream.call(this);
  Object.assign(this, { writable: true, finished: false, socket: null });
}
inherit(OutgoingMessage, stream.Stream, {
  ...needNetwork(
    "http.OutgoingMessage",
    "_implicitHeader addTrailers cork destroy end flushHeaders uncork write",
  ),
  ...tuning("setTimeout"),
  headersSent: false,
  /** @param {string} name @param {unknown} value */
  setHeader(name, value) {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    headersOf(this).set(keyOf(name), [name, value]);
    return this;
  },
  /** @param {Map<string, unknown>} headers Or a `Headers`. */
  setHeaders(headers) {
    if (typeof headers?.get !== "function") throw invalidValue("headers", headers);
    for (const name of headers.keys())
      this.setHeader(
        name,
        (name === "set-cookie" && Object(headers).getSetCookie?.()) || headers.get(name),
      );
    return this;
  },
  /** @param {string} name @param {unknown} value */
  appendHeader(name, value) {
    validateHeaderValue(name, value);
    const held = headersOf(this).get(keyOf(name));
    return held ? this.setHeader(held[0], [held[1], value].flat()) : this.setHeader(name, value);
  },
  /** @param {string} name */
  getHeader(name) {
    return headersOf(this).get(keyOf(name))?.[1];
  },
  getHeaderNames() {
    return [...headersOf(this).keys()];
  },
  getRawHeaderNames() {
    return Array.from(headersOf(this).values(), ([name]) => name);
  },
  getHeaders() {
    const entries = Array.from(headersOf(this), ([key, [, value]]) => [key, value]);
    return Object.setPrototypeOf(Object.fromEntries(entries), null);
  },
  /** @param {string} name */
  hasHeader(name) {
    return headersOf(this).has(keyOf(name));
  },
  /** @param {string} name */
  removeHeader(name) {
    headersOf(this).delete(keyOf(name));
  },
});

/** @this {any} @param {unknown} request */
export function ServerResponse(request) {
  OutgoingMessage.call(this);
  this.req = request;
}
inherit(ServerResponse, OutgoingMessage, {
  ...needNetwork(
    "http.ServerResponse",
    "assignSocket detachSocket writeContinue writeEarlyHints writeHead writeProcessing",
  ),
  statusCode: 200,
  statusMessage: undefined,
});
