// The tree of tests: what runs when, and which of them fail.

import { currentContext, runInContext } from "../../async_context.js";
import * as loop from "../../loop.js";
import { AbortController } from "../../web/events.js";
import { Attempt, abortFailure, checkLimits } from "./attempt.js";
import { SuiteContext, TestContext } from "./contexts.js";
import { concurrencyOf, markOf, nothing } from "./declaration.js";
import { failure } from "./failure.js";

/** @typedef {import("./failure.js").Failure} Failure */
/** @typedef {"before" | "after" | "beforeEach" | "afterEach"} HookKind */

/**
 * @typedef {object} Hook
 * @property {Function} body
 * @property {import("./attempt.js").Limits} limits
 * @property {Promise<Failure | undefined>} [outcome] Of a `before`, which runs once.
 */

const ONLY_NEEDS_FLAG = "'only' and 'runOnly' require the --test-only command-line option.";

export class Test {
  isSuite = false;
  nesting = -1;
  concurrency = 1;
  /** @type {import("./attempt.js").Limits} */
  limits = {};
  runsOnlyMarked = false;
  /** Whether its name or an ancestor's fits the patterns. */
  matches = true;
  /** @type {Test[]} */
  children = [];
  /** @type {Record<HookKind, Hook[]>} */
  hooks = { before: [], after: [], beforeEach: [], afterEach: [] };
  /** @type {string[]} */
  diagnostics = [];
  /** @type {Failure | undefined} */
  error;
  /** @type {"waiting" | "running" | "finished"} */
  state = "waiting";
  /** Whether its function has ended without a failure. */
  passed = false;
  duration = 0;
  number = 0;
  controller = new AbortController();
  /** @type {{ expected: number, actual: number } | undefined} */
  plan;
  /** @type {import("./mock.js").MockTracker | undefined} */
  mock;
  /** @type {Set<Attempt>} Its function and its hooks, while they run. */
  attempts = new Set();
  /** The next child to start, and how many are running. */
  #queue = { next: 0, running: 0 };
  #began = 0;
  #definedIn = currentContext();
  #resolve = nothing;
  /** @type {Promise<void>} */
  finished = new Promise((resolve) => (this.#resolve = resolve));

  /** @param {any} options @param {Test | undefined} parent @param {import("./harness.js").Harness} harness */
  constructor(options, parent, harness) {
    checkLimits(options);
    this.parent = parent;
    this.harness = harness;
    /** @type {string} */
    this.name = options.name;
    /** @type {Function} */
    this.body = options.body;
    this.place = options.place;
    if (parent) this.nesting = parent.nesting + 1;
    this.concurrency = concurrencyOf(options.concurrency, parent?.concurrency ?? 1);
    this.limits = { timeout: options.timeout ?? parent?.limits.timeout, signal: options.signal };
    const { only, patterns } = harness.settings;
    const isChosen = options.only ?? !parent?.runsOnlyMarked;
    this.runsOnlyMarked = only && (!parent || !isChosen);
    this.matches = patterns.length === 0 || Boolean(parent && (parent.matches || this.#matches()));
    /** @type {string | boolean} */
    this.skip = markOf(options.skip);
    /** @type {string | boolean} */
    this.todo = markOf(options.todo === "" || options.todo);
    if (!this.matches && !options.isSuite) this.skip = "test name does not match pattern";
    if (only && !isChosen) this.skip = "'only' option not set";
    if (!only && (options.only || parent?.runsOnlyMarked)) this.diagnostics.push(ONLY_NEEDS_FLAG);
    /** @type {any} */
    this.context = options.isSuite ? new SuiteContext(this) : new TestContext(this);
    if (options.plan !== undefined && !options.isSuite) this.context.plan(options.plan);
  }

  #matches() {
    return this.harness.settings.patterns.some((pattern) => this.name.search(pattern) >= 0);
  }

  /** @returns {string} */
  get fullName() {
    return this.parent?.parent ? `${this.parent.fullName} > ${this.name}` : this.name;
  }

  /** @param {any} options What `describeTest` gave. @returns {Test} */
  add(options) {
    const isLate = this.state === "finished" && this.parent !== undefined;
    const parent = isLate ? this.harness.root : this;
    const child = new (options.isSuite ? Suite : Test)(options, parent, this.harness);
    child.number = parent.children.push(child);
    this.harness.report.queued(child);
    if (isLate) {
      const message = "test could not be started because its parent finished";
      child.fail(failure(message, "parentAlreadyFinished"));
    }
    if (child instanceof Suite) child.build();
    parent.startChildren();
    return child;
  }

  /** @param {HookKind} kind @param {any} body @param {any} [options] */
  addHook(kind, body, options) {
    const limits = { timeout: options?.timeout, signal: options?.signal };
    checkLimits(limits);
    const hook = { body: typeof body === "function" ? body : nothing, limits };
    this.hooks[kind].push(hook);
    if (kind === "before" && this.state === "running") this.runHooks("before", [hook]);
  }

  /** @param {Failure | undefined} error Only the first is kept. */
  fail(error) {
    this.error ??= error;
  }

  /** Ends whatever it is waiting for. @param {Failure} error */
  stop(error) {
    this.fail(error);
    for (const attempt of this.attempts) attempt.end(error);
  }

  /** Whether the children may start. */
  get isOpen() {
    return this.state === "running";
  }

  startChildren() {
    const queue = this.#queue;
    while (this.isOpen && queue.running < this.concurrency && queue.next < this.children.length) {
      const child = this.children[queue.next++];
      queue.running++;
      runInContext(child.#definedIn, () => child.#run());
    }
  }

  get isIdle() {
    return this.#queue.running === 0 && this.#queue.next === this.children.length;
  }

  /**
   * @param {Function} body @param {import("./attempt.js").Limits} limits
   * @param {{ callback?: boolean }} [how]
   */
  attempt(body, limits, { callback } = {}) {
    const attempt = new Attempt(this, limits);
    this.attempts.add(attempt);
    attempt.outcome.then(() => this.attempts.delete(attempt));
    return attempt.run(body, this.context, callback);
  }

  /** @param {HookKind} kind @param {Hook[]} hooks @returns {Promise<Failure | undefined>} */
  async runHooks(kind, hooks = this.hooks[kind]) {
    for (const hook of hooks) {
      const outcome = hook.outcome ?? this.attempt(hook.body, hook.limits);
      if (kind === "before") hook.outcome = outcome;
      const error = await outcome;
      if (error) {
        const wrapped = failure(error.cause, "hookFailed");
        return Object.assign(wrapped, { message: `failed running ${kind} hook` });
      }
    }
    return undefined;
  }

  /** @param {"beforeEach" | "afterEach"} kind @returns {Hook[]} Those that its children get. */
  eachHooks(kind) {
    const [inherited, own] = [this.parent?.eachHooks(kind) ?? [], this.hooks[kind]];
    return kind === "beforeEach" ? [...inherited, ...own] : [...own, ...inherited];
  }

  async #run() {
    const parent = /** @type {Test} */ (this.parent);
    this.state = "running";
    this.#began = loop.now();
    this.harness.report.started(this);
    if (this.limits.signal?.aborted) this.fail(abortFailure(this.limits.signal));
    if (!this.error && parent.hooks.before.length > 0) this.fail(await parent.runHooks("before"));
    await this.perform();
    this.finish();
    parent.#queue.running--;
    parent.startChildren();
    if (!parent.parent) this.harness.afterTopLevelTest();
  }

  async perform() {
    if (this.skip || this.error) return;
    const parent = /** @type {Test} */ (this.parent);
    const before = parent.eachHooks("beforeEach");
    if (before.length > 0) this.fail(await this.runHooks("beforeEach", before));
    if (!this.error) this.fail(await this.attempt(this.body, this.limits));
    if (this.plan && this.plan.actual !== this.plan.expected) {
      const { expected, actual } = this.plan;
      const message = `plan expected ${expected} assertions but received ${actual}`;
      this.fail(failure(message, "testCodeFailure"));
    }
    this.passed = !this.error;
    const after = parent.eachHooks("afterEach");
    if (after.length > 0) this.fail(await this.runHooks("afterEach", after));
    if (this.hooks.after.length > 0) this.fail(await this.runHooks("after"));
  }

  /** @param {Failure} error */
  cancel(error) {
    if (this.state === "finished") return;
    this.stop(error);
    this.finish();
  }

  finish() {
    if (this.state === "finished") return;
    if (this.state === "running") this.duration = loop.now() - this.#began;
    const message = "test did not finish before its parent and was cancelled";
    for (const child of this.children)
      if (child.state !== "finished") child.cancel(failure(message, "cancelledByParent"));
    const failed = this.children.filter((child) => child.error && !child.todo).length;
    if (failed > 0)
      this.fail(failure(`${failed} subtest${failed > 1 ? "s" : ""} failed`, "subtestsFailed"));
    this.state = "finished";
    this.controller.abort();
    this.mock?.reset();
    this.harness.report.finished(this);
    this.#resolve();
  }
}

/** Its function runs at once, and only declares its tests. */
class Suite extends Test {
  isSuite = true;
  #isOpen = false;
  /** @type {Promise<Failure | undefined> | undefined} */
  #built;

  build() {
    this.runsOnlyMarked = this.harness.settings.only;
    if (!this.skip && !this.limits.signal?.aborted)
      this.#built = this.attempt(this.body, {}, { callback: false });
  }

  get isOpen() {
    return this.#isOpen && super.isOpen;
  }

  async perform() {
    this.fail(await this.#built);
    if (this.skip || this.error) return;
    this.fail(await this.runHooks("before"));
    const runChildren = async () => {
      this.#isOpen = true;
      this.startChildren();
      for (const child of this.children) await child.finished;
    };
    if (!this.error) this.fail(await this.attempt(runChildren, this.limits));
    this.#isOpen = false;
    this.fail(await this.runHooks("after"));
  }
}
