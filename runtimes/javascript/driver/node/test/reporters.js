// `node:test/reporters`. Each is made from a format, which turns one event into pieces of text.

import { unavailable } from "../../errors/codes.js";
import { stream } from "../stream.js";
import { junitFormat } from "./reporters/junit.js";
import { dotFormat, specFormat } from "./reporters/spec.js";
import { tapFormat } from "./reporters/tap.js";

/**
 * @typedef {object} Format
 * @property {string} [opening]
 * @property {(event: import("./report.js").TestEvent) => Iterable<string>} event
 * @property {() => Iterable<string>} [end]
 */

function lcov() {
  throw unavailable("The reporter lcov", "the engine cannot measure coverage");
}

/** @type {Record<string, () => any>} */
export const FORMATS = {
  dot: dotFormat,
  junit: junitFormat,
  lcov,
  spec: specFormat,
  tap: tapFormat,
};

/** @param {() => Format} createFormat */
const generatorOf = (createFormat) =>
  async function* (/** @type {AsyncIterable<any>} */ events) {
    const format = createFormat();
    if (format.opening) yield format.opening;
    for await (const event of events) yield* format.event(event);
    yield* format.end?.() ?? [];
  };

/** As in Node this one is a stream, made with or without `new`. */
function spec() {
  const format = specFormat();
  return new stream.Transform({
    writableObjectMode: true,
    /** @param {any} event @param {unknown} _ @param {Function} done */
    transform: (event, _, done) => done(null, [...format.event(event)].join("")),
    /** @param {Function} done */
    flush: (done) => done(null, [...format.end()].join("")),
  });
}

export const reporters = {
  dot: generatorOf(dotFormat),
  junit: generatorOf(junitFormat),
  spec,
  tap: generatorOf(tapFormat),
  lcov,
};
