// One HTTP request and its response, on the host's services. It follows no redirect and decodes nothing.

import { now } from "../loop.js";
import { afterEachCell, beforeCellEnds } from "../modules/lazy.js";
import { call, callForHeader } from "../services.js";
import { abandonAllCalls, currentCell, enqueue } from "./calls.js";

/**
 * @typedef {[name: string, value: string][]} Pairs
 * @typedef {{ method: string, url: string, headers: Pairs, connect_timeout?: number }} RequestHead
 * @typedef {{ status: number, reason: string, version: string, headers: Pairs }} ResponseHead
 */

// The host drops a response with its cell, so what is unread is first brought in, within these bounds.
const KEPT_MIB = 16;
const KEEPING_MS = 5000;
// A body that has no length may have no end.
const KEEPING_UNSIZED_MS = 2000;
const LARGEST_WRITE = 1 << 20;

/** @type {Set<Exchange>} Those for which the host holds something. */
const open = new Set();

export function endedWithCell() {
  const message =
    "This response is from an earlier cell, which ended before all its body had been read. " +
    `A body is kept only if it is under ${KEPT_MIB} MiB and arrives at once, and its cell is not stopped. ` +
    "Make the request again, and read its body in the same cell";
  return Object.assign(new Error(message), { code: "ERR_RESPONSE_ENDED" });
}

/** @param {Pairs} headers @param {string} name In lower case. */
const valueOf = (headers, name) => headers.find(([each]) => each === name)?.[1];

export class Exchange {
  /** @type {string | null} */
  #id = null;
  /** @type {Uint8Array[]} What has arrived and has not been read. */
  #pieces = [];
  #isComplete = false;
  #isClosed = false;
  /** @type {unknown} Why there is no more after `#pieces`. */
  #failure;
  /** @type {(() => void) | undefined} Abandons the call that is under way. */
  #abandon;
  /** @type {Pairs | undefined} The response's. */
  #headers;
  #cell = currentCell();

  static {
    beforeCellEnds(() => {
      if (open.size === 0) return;
      // A cell that failed may still have calls under way, for which a read would wait.
      abandonAllCalls();
      const budget = { bytes: KEPT_MIB << 20, start: now() };
      const bySize = [...open].toSorted((a, b) => a.#length() - b.#length() || 0);
      for (const exchange of bySize) exchange.#keep(budget);
    });
    afterEachCell(() => {
      for (const exchange of open) exchange.#pieces = [];
      open.clear();
    });
  }

  #length() {
    return Number(valueOf(this.#headers ?? [], "content-length") ?? Infinity);
  }

  /** @param {{ bytes: number, start: number }} budget */
  #keep(budget) {
    if (!this.#headers || this.#abandon) return;
    const isSized = this.#length() < Infinity;
    if (isSized && this.#length() > budget.bytes) return;
    if (valueOf(this.#headers, "content-type")?.startsWith("text/event-stream")) return;
    const deadline = budget.start + (isSized ? KEEPING_MS : KEEPING_UNSIZED_MS);
    try {
      while (!this.#isComplete && budget.bytes > 0) {
        // Past the deadline it still takes what is there, so that a slow body costs no other its place.
        const timeout = Math.max(deadline - now(), 1) / 1000;
        const { header, body } = call("http_read", { id: this.#id, timeout });
        this.#receive(body, header.done);
        budget.bytes -= body.length;
        if (now() > budget.start + KEEPING_MS) break;
      }
    } catch (error) {
      if (Object(error).code !== "ETIMEDOUT") this.#fail(error);
    }
  }

  /** @param {Uint8Array} piece @param {boolean} isLast */
  #receive(piece, isLast) {
    if (piece.length > 0) this.#pieces.push(piece);
    if (!isLast) return;
    this.#isComplete = true;
    open.delete(this);
  }

  /** @param {unknown} error */
  #fail(error) {
    this.#failure = error;
    this.#release();
  }

  #release() {
    if (open.delete(this)) callForHeader("http_close", { id: this.#id });
  }

  /** @param {string} service @param {object} header @param {import("../services.js").Body} [body] */
  async #call(service, header, body) {
    if (this.#isClosed) throw new Error("The request has been closed");
    if (this.#cell !== currentCell()) throw endedWithCell();
    const { answer, abandon } = enqueue(service, header, body);
    this.#abandon = abandon;
    try {
      const answered = await answer;
      if (answered.header?.id) {
        this.#id = answered.header.id;
        open.add(this);
      }
      return answered;
    } catch (error) {
      this.#fail(error);
      throw error;
    } finally {
      this.#abandon = undefined;
      if (this.#isClosed) this.#release();
    }
  }

  /** @param {import("../services.js").Answer} answer @returns {ResponseHead} */
  #respond({ header, body }) {
    this.#headers = header.headers;
    this.#receive(body, header.id === null);
    return header;
  }

  /** @param {RequestHead} head @param {import("../services.js").Body} [body] */
  async send(head, body) {
    return this.#respond(await this.#call("http_request", head, body));
  }

  /** Begins a request whose body follows in pieces. @param {RequestHead} head @param {number} [length] */
  async begin(head, length) {
    await this.#call("http_open", { ...head, length });
  }

  /** @param {Uint8Array} piece */
  async write(piece) {
    for (let at = 0; at < piece.length; at += LARGEST_WRITE)
      await this.#call("http_write", { id: this.#id }, piece.subarray(at, at + LARGEST_WRITE));
  }

  async finish() {
    return this.#respond(await this.#call("http_finish", { id: this.#id }));
  }

  /** @returns {Promise<Uint8Array | undefined>} The next piece of the response, or nothing at its end. */
  async read() {
    if (this.#pieces.length === 0 && !this.#isComplete) {
      if (this.#failure) throw this.#failure;
      const { header, body } = await this.#call("http_read", { id: this.#id });
      this.#receive(body, header.done);
    }
    return this.#pieces.shift();
  }

  /** Whether all of the response has arrived. */
  get isComplete() {
    return this.#isComplete;
  }

  /** Drops the request or the response. A step that is under way may never settle. */
  close() {
    this.#isClosed = true;
    this.#isComplete = false;
    this.#pieces = [];
    this.#abandon?.();
    this.#release();
  }
}
