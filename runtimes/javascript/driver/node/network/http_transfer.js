// Carries a `ClientRequest` to the host and back, and emits its events in Node's order.

import { abortError, unavailable } from "../../errors/codes.js";
import { currentCell } from "../../lent/calls.js";
import { Exchange } from "../../lent/exchange.js";
import { nextTick } from "../../loop.js";
import { Buffer } from "../buffer.js";
import { timers } from "../timers.js";
import { urlOf } from "./http_options.js";
import { aborted, incomingResponse } from "./http_response.js";
import { Socket } from "./net.js";

/** @typedef {{ bytes: Uint8Array, done?: Function }} Write */

const HIGH_WATER_MARK = 16 << 10;

export class Transfer {
  #request;
  #authority;
  #signal;
  #skipsChecks;
  #exchange = new Exchange();
  #cell = currentCell();
  /** @type {Write[]} */
  #writes = [];
  #isSending = false;
  #hasBegun = false;
  #isClosed = false;
  /** @type {any} */
  #timer;
  /** The bytes that wait to be sent. */
  length = 0;
  needsDrain = false;
  /** Whether the body was begun before its end was known. */
  isStreamed = false;

  /** It has no connection, but libraries set their timeouts on a socket. @type {any} */
  socket = Object.assign(Reflect.construct(Socket, []), {
    pending: false,
    /** @param {number} milliseconds @param {Function} [callback] */
    setTimeout: (milliseconds, callback) => {
      if (callback) this.socket[milliseconds ? "once" : "off"]("timeout", callback);
      timers.clearTimeout(this.#timer);
      this.socket.timeout = milliseconds;
      const isWanted = milliseconds > 0 && !this.#isClosed;
      this.#timer = isWanted ? timers.setTimeout(this.#timeOut, milliseconds).unref() : undefined;
      return this.socket;
    },
    /** @param {unknown} [error] */
    destroy: (error) => (this.destroy(error), this.socket),
    end: () => this.socket.destroy(),
  });

  /** @param {any} request @param {{ authority: string, signal: any, skipsChecks: boolean }} options */
  constructor(request, { authority, signal, skipsChecks }) {
    this.#skipsChecks = skipsChecks;
    this.#request = request;
    this.#authority = authority;
    this.#signal = signal;
    if (request.protocol === "https:") this.socket.encrypted = this.socket.authorized = true;
    this.socket.on("timeout", () => {
      request.emit("timeout");
      request.res?.emit("timeout");
    });
    nextTick(() => {
      if (request.destroyed) return;
      request.socket = request.connection = this.socket;
      request.emit("socket", this.socket);
    });
    if (signal?.aborted) this.#abort();
    else signal?.addEventListener("abort", this.#abort);
  }

  #timeOut = () => this.socket.emit("timeout");
  #progress = () => void this.#timer?.refresh();
  #abort = () => {
    // Code that waited in a cell that was stopped must not go on in this one.
    if (this.#cell === currentCell()) this.destroy(abortError(this.#signal.reason));
  };

  /** @param {any} error */
  #fail(error) {
    if (error?.code === "ERR_TLS" && this.#skipsChecks)
      error.message += " (The host checks every certificate, and code cannot turn that off.)";
    this.destroy(error);
  }

  /** @param {Uint8Array} bytes @param {Function} [done] @returns {boolean} Whether there is room for more. */
  write(bytes, done) {
    this.#writes.push({ bytes, done });
    this.length += bytes.length;
    this.needsDrain ||= this.length >= HIGH_WATER_MARK;
    this.flush();
    return !this.needsDrain;
  }

  flush() {
    if (this.#isSending) return;
    this.#isSending = true;
    nextTick(() => this.#send().catch((error) => this.#fail(error)));
  }

  /** @returns {import("../../lent/exchange.js").RequestHead} */
  #head() {
    const request = this.#request;
    const { method, protocol, host, path } = request;
    if (method === "CONNECT" || request.hasHeader("upgrade"))
      throw unavailable("A tunnel or an upgrade, such as a WebSocket,", "code has no sockets");
    /** @type {import("../../lent/exchange.js").Pairs} */
    const headers = [];
    for (const name of request.getRawHeaderNames()) {
      const values = [request.getHeader(name)].flat().map(String);
      const key = name.toLowerCase();
      if (key === "host" && values[0] === this.#authority) continue;
      if (key === "cookie") headers.push([name, values.join("; ")]);
      else for (const value of values) headers.push([name, value]);
    }
    return { method, url: urlOf({ protocol, host, authority: this.#authority, path }), headers };
  }

  #takeWrites() {
    const writes = this.#writes.splice(0);
    const pieces = writes.map(({ bytes }) => bytes);
    return { writes, bytes: pieces.length === 1 ? pieces[0] : Buffer.concat(pieces) };
  }

  /** @param {Write[]} writes */
  #written(writes) {
    this.#progress();
    for (const { bytes, done } of writes) {
      this.length -= bytes.length;
      if (done) this.#later(done);
    }
  }

  /** Runs the user's code outside any promise, so that what it throws is uncaught. @param {Function} work */
  #later(work) {
    nextTick(() => this.#request.destroyed || work());
  }

  #finish() {
    this.#later(() => {
      this.#request.writableFinished = true;
      this.#request.emit("finish");
    });
  }

  async #send() {
    const request = this.#request;
    if (request.destroyed) return;
    if (!this.#hasBegun) {
      this.#hasBegun = true;
      // The request may have been made in an earlier cell.
      [this.#exchange, this.#cell] = [new Exchange(), currentCell()];
      const stated = request.getHeader("content-length");
      const isChunked = stated === undefined && request.hasHeader("transfer-encoding");
      if (request.finished && !isChunked && (!this.isStreamed || stated !== undefined))
        return this.#sendWhole();
      await this.#exchange.begin(this.#head(), stated === undefined ? undefined : Number(stated));
      // The host passes on no interim response, and a client need not wait for one.
      if (/100-continue/i.test(request.getHeader("expect") ?? ""))
        this.#later(() => request.emit("continue"));
    }
    while (this.#writes.length > 0) {
      const { writes, bytes } = this.#takeWrites();
      await this.#exchange.write(bytes);
      this.#written(writes);
    }
    if (request.finished) {
      this.#finish();
      return this.#respond(await this.#exchange.finish());
    }
    this.#isSending = false;
    if (!this.needsDrain) return;
    this.needsDrain = false;
    this.#later(() => request.emit("drain"));
  }

  async #sendWhole() {
    const { writes, bytes } = this.#takeWrites();
    const head = await this.#exchange.send(this.#head(), bytes);
    this.#written(writes);
    this.#finish();
    this.#respond(head);
  }

  /** @param {import("../../lent/exchange.js").ResponseHead} head */
  #respond(head) {
    const request = this.#request;
    this.#progress();
    this.#later(() => {
      const tell = { progress: this.#progress, end: () => this.#close() };
      request.res = incomingResponse(request, this.#exchange, head, tell);
      if (!request.emit("response", request.res)) request.res.resume();
    });
  }

  #close() {
    if (this.#isClosed) return;
    this.#isClosed = this.#request.destroyed = true;
    timers.clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#signal?.removeEventListener("abort", this.#abort);
    nextTick(() => {
      this.#request.closed = true;
      this.#request.emit("close");
    });
  }

  /** @param {unknown} [error] */
  destroy(error) {
    const request = this.#request;
    if (request.destroyed) return;
    request.destroyed = true;
    this.#exchange.close();
    const hangUp = () => Object.assign(new Error("socket hang up"), { code: "ECONNRESET" });
    const told = error ?? (request.res ? undefined : hangUp());
    if (told) nextTick(() => request.emit("error", told));
    if (request.res) nextTick(() => request.res.destroy(aborted()));
    else this.#close();
  }
}
