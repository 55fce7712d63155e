// One test file that `run` starts as a process.

import * as loop from "../../loop.js";
import { childProcess } from "../child/child_process.js";
import { path } from "../path.js";
import { process } from "../process.js";
import { Attempt } from "./attempt.js";
import { failure } from "./failure.js";
import { isFatal, rounded } from "./report.js";
import { CHILD_VARIABLE } from "./settings.js";
import { MARK, decodeEvent } from "./wire.js";

/** @typedef {import("./report.js").TestEvent} TestEvent */

/** The child's own summary, which the run's replaces. */
const FIGURE = /^(tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) [\d.]+$/;

/** @param {any} input A stream. @param {(line: string) => void} take Gets each line with its end. */
function readLines(input, take) {
  let rest = "";
  input.setEncoding("utf8").on("data", (/** @type {string} */ text) => {
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) take(`${line}\n`);
  });
  input.on("end", () => rest && take(rest));
}

export class TestFile {
  /** @type {TestEvent[] | undefined} What it has to report, until its turn comes. */
  #held = [];
  /** @type {any[]} The tests that have been announced and have no result yet. */
  #open = [];
  #results = 0;
  #hasFailure = false;
  /** Whether its process has queued tests and not yet summed them up. */
  #isMidway = false;
  #tally;
  #heading;
  #number;
  #resolve = () => {};
  /** @type {Promise<void>} */
  #finished = new Promise((resolve) => (this.#resolve = resolve));

  /** @param {string} name @param {number} number @param {import("./report.js").Tally} tally */
  constructor(name, number, tally) {
    this.#tally = tally;
    this.#number = number;
    this.#heading = { nesting: 0, name, line: 1, column: 1, file: path.resolve(name) };
    tally.emit("test:enqueue", this.#heading);
  }

  /** Lets its events through, and waits for the last. */
  report() {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const { type, data } of held) this.#emit(type, data);
    return this.#finished;
  }

  /** @param {string} type @param {any} data */
  #emit(type, data) {
    if (this.#held) return void this.#held.push({ type, data });
    const isNumbered = data.nesting === 0 && (type === "test:pass" || type === "test:fail");
    this.#tally.emit(type, isNumbered ? { ...data, testNumber: this.#tally.topLevel + 1 } : data);
  }

  /** @param {TestEvent} event */
  #receive(event) {
    const { type, data } = event;
    if (type === "test:enqueue") this.#isMidway = true;
    if (type === "test:start") this.#open.push(data);
    if (type === "test:pass" || type === "test:fail") {
      this.#open.pop();
      this.#results++;
      this.#hasFailure ||= isFatal(event);
    }
    if (type === "test:plan" && data.nesting === 0) this.#isMidway = false;
    else if (type !== "test:diagnostic" || data.file || !FIGURE.test(data.message))
      this.#emit(type, data);
  }

  /** @param {string} line */
  #takeOutput(line) {
    const at = line.endsWith("\n") ? line.indexOf(MARK) : -1;
    const message = at < 0 ? line : line.slice(0, at);
    if (message) this.#emit("test:stdout", { file: this.#heading.name, message });
    if (at >= 0) this.#receive(decodeEvent(line.slice(at + MARK.length)));
  }

  /** @param {string[]} nodeOptions @param {import("./attempt.js").Limits} limits */
  async run(nodeOptions, limits) {
    const began = loop.now();
    this.#tally.emit("test:dequeue", this.#heading);
    const attempt = new Attempt(undefined, limits);
    if (!attempt.ended) await this.#runProcess(nodeOptions, attempt);
    const error = await attempt.outcome;
    const details = { duration_ms: rounded(loop.now() - began), ...(error && { error }) };
    const passed = !error;
    this.#emit("test:complete", {
      ...this.#heading,
      testNumber: this.#number,
      details: { ...details, passed },
    });
    for (const heading of this.#open.toReversed()) {
      const cause = failure("the test's process ended before the test did", "cancelledByParent");
      this.#emit("test:fail", {
        ...heading,
        testNumber: 1,
        details: { duration_ms: 0, error: cause },
      });
    }
    // The file is itself a test only if its tests do not tell what became of it.
    if (this.#results === 0 || (error && error.failureType !== "subtestsFailed")) {
      this.#emit("test:start", this.#heading);
      this.#emit(error ? "test:fail" : "test:pass", { ...this.#heading, details });
    }
    this.#resolve();
  }

  /** @param {string[]} nodeOptions @param {Attempt} attempt */
  async #runProcess(nodeOptions, attempt) {
    const { name, file } = this.#heading;
    const env = { ...process.env, [CHILD_VARIABLE]: "child-v8" };
    const child = childProcess.spawn(process.execPath, [...nodeOptions, file], { env });
    readLines(child.stdout, (line) => this.#takeOutput(line));
    readLines(child.stderr, (message) => this.#emit("test:stderr", { file: name, message }));
    child.on("error", (/** @type {Error} */ error) =>
      attempt.end(failure(error, "testCodeFailure")),
    );
    attempt.outcome.then(() => child.kill("SIGKILL"));
    const [exitCode, signal] = await new Promise((resolve) =>
      child.on("close", (/** @type {unknown[]} */ ...ending) => resolve(ending)),
    );
    if (exitCode === 0 && !this.#isMidway) return attempt.end();
    const message = exitCode === 0 ? "the process exited before its tests ended" : "test failed";
    const error = failure(message, this.#hasFailure ? "subtestsFailed" : "testCodeFailure");
    return attempt.end(Object.assign(error, { exitCode, signal }));
  }
}
