// The stream that is the body of what `fetch` gives.

import { loadDriverFile } from "../modules/lazy.js";
import { forgetEarlierReads, standard } from "../web/streams/standard.js";
import { currentCell } from "./calls.js";
import { endedWithCell } from "./exchange.js";

/** @param {any} cause */
const terminated = (cause) =>
  new TypeError(cause?.code === "ERR_RESPONSE_ENDED" ? cause.message : "terminated", { cause });

/**
 * @param {import("./exchange.js").Exchange} exchange
 * @param {string | null} coding The header `Content-Encoding`.
 * @param {{ signal: any }} request Its signal follows the caller's only while the request is held.
 */
export function responseBody(exchange, coding, request) {
  let read = () => exchange.read();
  if (coding) read = loadDriverFile("lent/decoding.js").decoded(read, coding);
  /** @type {any} */
  let controller;
  /** @type {number | undefined} The cell in which a read is under way. */
  let readingIn;
  let isOver = false;

  function end() {
    isOver = true;
    request.signal.removeEventListener("abort", abort);
    exchange.close();
  }

  /** @param {unknown} error */
  function fail(error) {
    if (isOver) return;
    end();
    controller.error(error);
  }

  const wasStopped = () => readingIn !== undefined && readingIn !== currentCell();

  function abort() {
    if (!wasStopped()) fail(request.signal.reason);
  }

  /** @param {Uint8Array | undefined} piece */
  function deliver(piece) {
    if (isOver) return;
    readingIn = undefined;
    if (piece) return controller.enqueue(piece);
    end();
    controller.close();
    controller.byobRequest?.respond(0);
  }

  // It gives no promise, so that it is called again even if a cell was stopped during a read.
  function pull() {
    if (wasStopped()) {
      forgetEarlierReads(stream);
      fail(terminated(endedWithCell()));
    } else if (readingIn === undefined) {
      readingIn = currentCell();
      read()
        .then(deliver, (error) => fail(terminated(error)))
        // Closing has then failed the stream itself, since a reader's view was left part filled.
        .catch(() => {});
    }
  }

  const start = (/** @type {unknown} */ given) => void (controller = given);
  const stream = new standard.ReadableStream({ type: "bytes", start, pull, cancel: end });
  request.signal.addEventListener("abort", abort);
  return stream;
}
