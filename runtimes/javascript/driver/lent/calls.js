// The queue of tool calls and HTTP requests, which share the door's room for awaited calls.

import { schedule } from "../loop.js";
import { afterEachCell } from "../modules/lazy.js";
import { cancel, newCallId, submit } from "../services.js";

/**
 * @typedef {object} Call
 * @property {string} service
 * @property {object} header
 * @property {import("../services.js").Body | undefined} body
 * @property {(answer: import("../services.js").Answer) => void} resolve
 * @property {(error: unknown) => void} reject
 * @property {number} id Zero until it is submitted.
 */

// The door takes 64, and other services need some.
const MOST_SUBMITTED = 48;
// An abandoned call keeps its place at the door until its thread has noticed.
const RETRY_MS = 5;

/** @type {Set<Call>} */
const queued = new Set();
/** @type {Set<Call>} These go first, since the host keeps only so many requests open. */
const continuing = new Set();
/** @type {Set<Call>} */
const submitted = new Set();
let cell = 0;

afterEachCell(() => {
  queued.clear();
  continuing.clear();
  submitted.clear();
  cell++;
});

/** A number that differs in each later cell. */
export const currentCell = () => cell;

/** @param {Call} call */
function send(call) {
  call.id = newCallId();
  submit(call.service, call.header, call.body, call.id).then(
    (answer) => release(call) && call.resolve(answer),
    (error) => {
      if (error?.code === "ERR_TOO_MANY_CALLS")
        schedule(() => submitted.has(call) && send(call), RETRY_MS);
      else if (release(call)) call.reject(error);
    },
  );
}

/** @param {Set<Call>} queue */
function sendFrom(queue) {
  for (const call of queue) {
    if (submitted.size >= MOST_SUBMITTED) return;
    queue.delete(call);
    submitted.add(call);
    send(call);
  }
}

function sendQueued() {
  sendFrom(continuing);
  sendFrom(queued);
}

/** @param {Call} call @returns {boolean} Whether it is still wanted. */
function release(call) {
  if (!submitted.delete(call)) return false;
  // Not at once: if the answer ends the cell with an error, no further call should go out.
  if (queued.size + continuing.size > 0) schedule(sendQueued);
  return true;
}

/** @param {Call} call */
function abandon(call) {
  if (!queued.delete(call) && !continuing.delete(call) && release(call)) cancel(call.id);
}

export function abandonAllCalls() {
  queued.clear();
  continuing.clear();
  for (const call of submitted) abandon(call);
}

/**
 * Makes a call as soon as there is room. One that is abandoned, or whose cell ends, never settles.
 * @param {string} service @param {object} header @param {import("../services.js").Body} [body]
 */
export function enqueue(service, header, body) {
  /** @type {PromiseWithResolvers<import("../services.js").Answer>} */
  const { promise, resolve, reject } = Promise.withResolvers();
  const call = { service, header, body, resolve, reject, id: 0 };
  const queue = "id" in header ? continuing : queued;
  queue.add(call);
  sendFrom(continuing);
  if (queued.size === 1) sendFrom(queued);
  return { answer: promise, abandon: () => abandon(call) };
}

/**
 * Settles as `work` does, unless `signal` aborts first. A signal does nothing once the cell has
 * ended, since the code that waited must not go on in a later one.
 * @template T
 * @param {Promise<T>} work @param {any} signal @param {() => void} stop
 * @returns {Promise<T>}
 */
export function unlessAborted(work, signal, stop) {
  const began = cell;
  return new Promise((resolve, reject) => {
    function abort() {
      if (began !== cell) return;
      stop();
      reject(signal.reason);
    }
    signal.addEventListener("abort", abort, { once: true });
    work.finally(() => signal.removeEventListener("abort", abort)).then(resolve, reject);
  });
}
