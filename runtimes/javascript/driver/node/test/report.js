// Turns what happens to tests into the events that reporters get. Results come in the order in
// which the tests were declared, whichever finished first.

import * as loop from "../../loop.js";
import { CANCELLING } from "./failure.js";

/** @typedef {import("./tree.js").Test} Test */
/** @typedef {{ type: string, data: any }} TestEvent */

/** Counts the results among the events that it passes on, and sums them up at the end. */
export class Tally {
  counts = { tests: 0, suites: 0, pass: 0, fail: 0, cancelled: 0, skipped: 0, todo: 0 };
  topLevel = 0;
  #began = loop.now();
  #listener;

  /** @param {(event: TestEvent) => void} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /** @param {string} type @param {any} data */
  emit(type, data) {
    if (type === "test:pass" || type === "test:fail") this.#count(data);
    this.#listener({ type, data });
  }

  /** @param {any} result */
  #count({ nesting, skip, todo, details: { type, error } }) {
    const { counts } = this;
    if (nesting === 0) this.topLevel++;
    counts[type === "suite" ? "suites" : "tests"]++;
    if (type === "suite") return;
    if (skip !== undefined) counts.skipped++;
    else if (todo !== undefined) counts.todo++;
    else if (!error) counts.pass++;
    else counts[CANCELLING.includes(error.failureType) ? "cancelled" : "fail"]++;
  }

  /** @param {string[]} diagnostics */
  sumUp(diagnostics = []) {
    this.emit("test:plan", { nesting: 0, count: this.topLevel });
    const figures = Object.entries({
      ...this.counts,
      duration_ms: rounded(loop.now() - this.#began),
    });
    for (const message of [...diagnostics, ...figures.map((figure) => figure.join(" "))])
      this.emit("test:diagnostic", { nesting: 0, message });
  }
}

/** @param {TestEvent} event Whether it makes the whole run fail. */
export const isFatal = ({ type, data }) => type === "test:fail" && data.todo === undefined;

/** @param {number} milliseconds */
export const rounded = (milliseconds) => Math.round(milliseconds * 1e6) / 1e6;

/** @param {Test} test */
const headingOf = ({ nesting, name, place }) => ({ nesting, name, ...place });

/** @param {Test} test */
function resultOf(test) {
  const details = {
    duration_ms: rounded(test.duration),
    ...(test.isSuite && { type: "suite" }),
    ...(test.error && { error: test.error }),
  };
  const mark = test.skip ? { skip: test.skip } : test.todo && { todo: test.todo };
  return { ...headingOf(test), testNumber: test.number, details, ...mark };
}

export class Report extends Tally {
  /** @type {{ test: Test, next: number, announced: boolean }[]} From the root to the next result. */
  #path = [];

  /** @param {Test} test */
  queued(test) {
    if (this.#path.length === 0 && test.parent)
      this.#path.push({ test: test.parent, next: 0, announced: true });
    this.emit("test:enqueue", headingOf(test));
  }

  /** @param {Test} test */
  started(test) {
    this.emit("test:dequeue", headingOf(test));
  }

  /** @param {Test} test */
  finished(test) {
    const result = resultOf(test);
    this.emit("test:complete", { ...result, details: { ...result.details, passed: !test.error } });
    while (this.#advance());
  }

  /** @returns {boolean} Whether there may be more to report. */
  #advance() {
    const path = this.#path;
    const last = path[path.length - 1];
    const { test } = last;
    if (last.next < test.children.length) {
      path.push({ test: test.children[last.next++], next: 0, announced: false });
      return true;
    }
    if (path.length === 1 || test.state !== "finished") return false;
    for (const step of path) {
      if (!step.announced) this.emit("test:start", headingOf(step.test));
      step.announced = true;
    }
    path.pop();
    const { nesting, place, children } = test;
    if (children.length > 0)
      this.emit("test:plan", { nesting: nesting + 1, count: children.length, ...place });
    this.emit(test.error ? "test:fail" : "test:pass", resultOf(test));
    for (const message of test.diagnostics)
      this.emit("test:diagnostic", { nesting, message, ...place });
    return true;
  }
}
