// Calls the services in src/services. A request and an answer each have a JSON header and a body.
// A service that fails throws an Error whose `code` names the cause.

import { host } from "./host.js";
import { forgetCall, whenAnswered } from "./loop.js";

/**
 * @typedef {object | string} Header An object, or its JSON. Its texts must be well formed.
 * @typedef {string | Uint8Array} Body
 * @typedef {{ header: any, body: Uint8Array }} Answer
 */

const { parse, stringify } = JSON;

export const NO_HEADER = "{}";

// It counts on from cell to cell, so that no id is used twice.
let lastId = 0;
export const newCallId = () => ++lastId;

/** @param {Header} header Without a prototype, it cannot inherit a `toJSON` from a cell. */
const jsonOf = (header) =>
  typeof header === "string" ? header : stringify({ __proto__: null, ...header });

/** @param {import("./host.js").Answer} answer @returns {Answer} */
const read = ({ header, body }) => ({ header: parse(header), body });

/** @param {string} service @param {Header} header @param {Body} [body] */
export const call = (service, header, body) =>
  read(host.call(service, jsonOf(header), body, "all"));

/**
 * As `call`, but gives only the answer's header.
 * @param {string} service @param {Header} header @param {Body} [body] @returns {any}
 */
export const callForHeader = (service, header, body) =>
  parse(host.call(service, jsonOf(header), body, "header"));

/**
 * As `call`, but gives only the answer's body, as text.
 * @param {string} service @param {Header} header @param {Body} [body] @returns {string}
 */
export const callForText = (service, header, body) =>
  host.call(service, jsonOf(header), body, "text");

/**
 * As `call`, but gives only the answer's body.
 * @param {string} service @param {Header} header @param {Body} [body] @returns {Uint8Array}
 */
export const callForBytes = (service, header, body) =>
  host.call(service, jsonOf(header), body, "bytes");

/**
 * Starts a call that goes on while timers and other calls do. The cell waits for it.
 * @param {string} service @param {Header} header @param {Body} [body]
 * @param {number} [id] From `newCallId`, for a call that may be cancelled.
 * @returns {Promise<Answer>}
 */
export function submit(service, header, body, id = newCallId()) {
  return new Promise((resolve, reject) => {
    host.submit(service, jsonOf(header), body, id);
    whenAnswered(id, () => {
      try {
        resolve(read(host.collect(id)));
      } catch (error) {
        reject(error);
      }
    });
  });
}

/** Abandons a submitted call, whose promise then never settles. @param {number} id */
export function cancel(id) {
  forgetCall(id);
  host.cancel(id);
}

/** @param {number} length At most 1 MiB. */
export const randomBytes = (length) => callForBytes("random_bytes", { length });
