// The `IncomingMessage` that answers a client's request.

import { currentCell } from "../../lent/calls.js";
import { endedWithCell } from "../../lent/exchange.js";
import { nextTick } from "../../loop.js";
import { defineHidden, defineVisible } from "../../properties.js";
import { Buffer } from "../buffer.js";
import { IncomingMessage } from "./http_messages.js";

/** Node keeps only the first of each of these. */
const SINGLE = new Set(
  `age authorization content-length content-type etag expires from host if-modified-since
  if-unmodified-since last-modified location max-forwards proxy-authorization referer retry-after
  server user-agent`.split(/\s+/),
);

/** @param {string} name @param {string[]} values */
function joined(name, values) {
  if (name === "set-cookie") return [...values];
  return SINGLE.has(name) ? values[0] : values.join(name === "cookie" ? "; " : ", ");
}

/** @param {any} response @param {import("../../lent/exchange.js").ResponseHead} head */
function setHead(response, { status, reason, version, headers }) {
  const [major, minor = 0] = version.replace("HTTP/", "").split(".").map(Number);
  /** @type {Record<string, string[]>} */
  const headersDistinct = Object.create(null);
  for (const [name, value] of headers) (headersDistinct[name] ??= []).push(value);
  for (const [name, values] of Object.entries(headersDistinct))
    defineVisible(response.headers, name, joined(name, values));
  Object.assign(response, {
    statusCode: status,
    statusMessage: reason,
    httpVersion: `${major}.${minor}`,
    httpVersionMajor: major,
    httpVersionMinor: minor,
    rawHeaders: headers.flat(),
    headersDistinct,
  });
}

/** @param {unknown} [cause] What Node gives for a body that was cut short. */
export const aborted = (cause) =>
  Object.assign(new Error("aborted", cause ? { cause } : {}), { code: "ECONNRESET" });

/**
 * @param {any} request
 * @param {import("../../lent/exchange.js").Exchange} exchange
 * @param {import("../../lent/exchange.js").ResponseHead} head
 * @param {{ progress: () => void, end: () => void }} tell
 */
export function incomingResponse(request, exchange, head, tell) {
  const response = Reflect.construct(IncomingMessage, [request.socket]);
  setHead(response, head);
  response.req = request;
  response._readableState.autoDestroy = true;
  /** @type {number | undefined} The cell in which a read is under way. */
  let readingIn;

  /** @param {Uint8Array | undefined} piece */
  function deliver(piece) {
    readingIn = undefined;
    if (response.destroyed) return;
    tell.progress();
    response.complete = !piece || exchange.isComplete;
    response.push(piece ? Buffer.from(piece.buffer, piece.byteOffset, piece.length) : null);
  }

  /** @param {any} error */
  function fail(error) {
    response.destroy(error?.code === "ECONNRESET" ? aborted(error) : error);
  }

  return defineHidden(response, {
    _read() {
      readingIn = currentCell();
      // From a tick, so that what a listener throws is an uncaught exception, as in Node.
      exchange.read().then((piece) => nextTick(() => deliver(piece)), fail);
    },
    /** @param {number} [size] */
    read(size) {
      if (readingIn !== undefined && readingIn !== currentCell()) fail(endedWithCell());
      return IncomingMessage.prototype.read.call(response, size);
    },
    /** @param {any} error @param {(error?: unknown) => void} done */
    _destroy(error, done) {
      exchange.close();
      if (!response.readableEnded) {
        response.aborted = true;
        response.emit("aborted");
      }
      tell.end();
      // Node tells of a broken connection only if someone listens. Other causes must not go unseen.
      const isQuiet = error?.code === "ECONNRESET" && response.listenerCount("error") === 0;
      nextTick(() => done(isQuiet ? null : error));
    },
    /** @param {number} milliseconds @param {Function} [callback] */
    setTimeout(milliseconds, callback) {
      if (callback) response.on("timeout", callback);
      response.socket.setTimeout(milliseconds);
      return response;
    },
  });
}
