// `node:test`.

import { loadDriverFile } from "../../modules/lazy.js";
import { currentAttempt } from "./attempt.js";
import { describeTest } from "./declaration.js";
import { currentHarness } from "./harness.js";
import { MockTracker } from "./mock.js";

/** The test or suite whose function is running, or else the root. */
function currentParent() {
  const harness = currentHarness();
  const owner = currentAttempt()?.test;
  return owner?.harness === harness ? owner : harness.root;
}

/** @param {boolean} isSuite */
function declarer(isSuite) {
  /** @param {unknown[]} args @param {object} [marks] */
  function declare(args, marks) {
    const parent = currentParent();
    const { finished } = parent.add(describeTest(args, { ...marks, isSuite }));
    // A suite's tests start only when its function has ended, so that must not wait for them.
    return parent.isSuite ? Promise.resolve() : finished;
  }
  /** @param {object} [marks] */
  const marked =
    (marks) =>
    (/** @type {unknown[]} */ ...args) =>
      declare(args, marks);
  const shorthands = ["skip", "todo", "only"].map((mark) => [mark, marked({ [mark]: true })]);
  const named = Object.defineProperty(marked(), "name", { value: isSuite ? "suite" : "test" });
  return Object.assign(named, Object.fromEntries(shorthands));
}

/** @param {import("./tree.js").HookKind} kind */
const hookAdder = (kind) => (/** @type {Function} */ body, /** @type {object} */ options) =>
  currentParent().addHook(kind, body, options);

const suite = declarer(true);
export const test = declarer(false);

Object.assign(test, {
  after: hookAdder("after"),
  afterEach: hookAdder("afterEach"),
  before: hookAdder("before"),
  beforeEach: hookAdder("beforeEach"),
  describe: suite,
  it: test,
  /** @param {object} [options] */
  run: (options) => loadDriverFile("node/test/run.js").run(options),
  suite,
  test,
  mock: new MockTracker(),
});
