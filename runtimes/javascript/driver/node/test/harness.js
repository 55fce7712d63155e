// One run of tests in this interpreter, which lasts for a program or for a cell.

import { enterContext } from "../../async_context.js";
import { inspect } from "../../inspect/inspect.js";
import * as loop from "../../loop.js";
import { afterEachCell } from "../../modules/lazy.js";
import { path } from "../path.js";
import { process } from "../process.js";
import { currentAttempt } from "./attempt.js";
import { failure, isError, isFailure } from "./failure.js";
import { MockTracker } from "./mock.js";
import { openOutput } from "./output.js";
import { Report } from "./report.js";
import { readSettings } from "./settings.js";
import { Test } from "./tree.js";

const NEVER_SETTLED = "Promise resolution is still pending but the event loop has already resolved";

/** @type {Harness | undefined} */
let current;

afterEachCell(() => {
  if (current && !current.hasEnded) abandonMocks(current.root);
  current = undefined;
});

export const currentHarness = () => (current ??= new Harness());

/** A test that was cut short must not leave its mocks to later cells. @param {Test} test */
function abandonMocks(test) {
  if (test.state !== "running") return;
  for (const child of test.children) abandonMocks(child);
  if (test.mock) MockTracker.abandon(test.mock);
}

/** @param {string} kind @param {unknown} error @param {Test} [test] One that has ended. */
function describeStray(kind, error, test) {
  const activity =
    "generated asynchronous activity after the test ended. " +
    `This activity created the error "${isError(error) ? error : inspect(error)}"`;
  if (!test?.parent)
    return `Error: A resource ${activity} which triggered an ${kind} event, caught by the test runner.`;
  const { file = "", line, column } = test.place ?? {};
  const shown = file.startsWith("/") ? path.relative(process.cwd(), file) : file;
  return (
    `Error: Test "${test.name}" at ${shown}:${line}:${column} ${activity} and would have caused ` +
    `the test to fail, but instead triggered an ${kind} event.`
  );
}

class Root extends Test {
  /** Tests start once the code that declares them has run. */
  isReady = false;

  get isOpen() {
    return this.isReady;
  }
}

export class Harness {
  settings = readSettings();
  hasEnded = false;
  #output = openOutput(this.settings);
  report = new Report(this.#output.write);
  root = new Root({ name: "<root>" }, undefined, this);
  /** @type {Promise<void> | undefined} */
  #closing;

  constructor() {
    this.root.state = "running";
    process.on("uncaughtException", this.#blame.bind(this, "uncaughtException"));
    process.on("unhandledRejection", this.#blame.bind(this, "unhandledRejection"));
    process.on("beforeExit", () => this.#whenIdle());
    Promise.resolve().then(() => {
      enterContext(undefined);
      this.root.isReady = true;
      this.root.startChildren();
    });
  }

  /** @param {"uncaughtException" | "unhandledRejection"} kind @param {unknown} error */
  #blame(kind, error) {
    const attempt = currentAttempt();
    if (this.hasEnded || (!attempt && !this.root.isReady)) throw error;
    const test = attempt?.test;
    if (attempt && test?.parent && test.state !== "finished") {
      const cause = isFailure(error) ? error : failure(error, kind);
      if (attempt.ended) test.stop(cause);
      else attempt.end(cause);
      return;
    }
    this.root.diagnostics.push(describeStray(kind, error, test));
    process.exitCode = 1;
  }

  /** An `after` hook may close what keeps the loop going, so it cannot wait for the loop's end. */
  afterTopLevelTest() {
    if (!this.root.isIdle || (this.root.hooks.after.length === 0 && !this.settings.forceExit))
      return;
    loop.schedule(async () => {
      if (!this.root.isIdle) return;
      await this.#close();
      if (!this.settings.forceExit) return;
      await this.#end();
      process.exit();
    });
  }

  /** Runs the root's `after` hooks. A failure of one of its hooks is reported as a test's. */
  #close() {
    const { root } = this;
    const runHooks = async () => {
      const before = root.children.length === 0 ? await root.runHooks("before") : undefined;
      const after = await root.runHooks("after", root.hooks.after.splice(0));
      root.hooks.before.length = before ? 0 : root.hooks.before.length;
      const error = before ?? after;
      if (error)
        root.add({ name: process.argv[1] ?? root.name, body: () => Promise.reject(error) });
      await root.children.at(-1)?.finished;
      this.#closing = undefined;
    };
    return (this.#closing ??= runHooks());
  }

  /** Nothing is left to run, so whatever is still awaited never comes. */
  #whenIdle() {
    if (this.hasEnded) return;
    const stuck = innermostWaiting(this.root);
    for (const test of stuck) {
      const error = failure(NEVER_SETTLED, "cancelledByParent");
      for (const attempt of test.attempts) attempt.end(error);
    }
    if (stuck.length === 0) {
      const hasHooks = this.root.hooks.after.length > 0 || this.root.children.length === 0;
      if (!hasHooks) return void this.#end();
      this.#close().then(() => this.#end());
    }
    // That brings another `beforeExit`.
    loop.schedule(() => {});
  }

  #end() {
    if (this.hasEnded) return undefined;
    this.hasEnded = true;
    this.report.sumUp(this.root.diagnostics);
    return this.#output.end();
  }
}

/** @param {Test} test @returns {Test[]} Those that wait for something other than their children. */
function innermostWaiting(test) {
  const inner = test.children.filter(({ state }) => state === "running").flatMap(innermostWaiting);
  return inner.length > 0 || test.attempts.size === 0 ? inner : [test];
}
