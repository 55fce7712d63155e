// The top level of a program or a cell.

import { PENDING, REJECTED, host } from "../host.js";
import * as loop from "../loop.js";
import { path } from "../node/path.js";
import { process } from "../node/process.js";
import { Module, loadMain } from "./commonjs.js";
import { evaluateEsModule, inlineCode } from "./esm.js";
import { loadDriverFile } from "./lazy.js";
import { resolveFilename } from "./lookup.js";

const UNSETTLED_EXIT_CODE = 13;
/** A package's folder and name, in the path of a command that commands/test_runners.js prepares. */
const TEST_RUNNER = /^(.*\/node_modules\/(ava|jest|vitest)\/)(bin\/|entrypoints\/cli|vitest)/;

/**
 * Runs the event loop until top-level code has finished, and gives its value.
 * @param {Promise<any>} evaluation
 */
export function awaitTopLevel(evaluation) {
  const settled = () => host.promiseState(evaluation) !== PENDING;
  if (!settled()) {
    // Thrown from a tick, a failure ends the loop before any timer that is due with it.
    evaluation.catch((error) =>
      loop.nextTick(() => {
        throw error;
      }),
    );
    loop.runJobs();
    loop.run(settled);
    if (!settled()) {
      process.stderr.write("Warning: a top-level await never settled: nothing is left to run\n");
      process.exit(UNSETTLED_EXIT_CODE);
    }
  } else if (host.promiseState(evaluation) === REJECTED) {
    evaluation.catch(() => {});
    loop.handlers.exception(host.promiseResult(evaluation));
  }
  return host.promiseState(evaluation) === REJECTED ? undefined : host.promiseResult(evaluation);
}

/** @param {string} file */
export function runMain(file) {
  const found = resolveFilename(file, null);
  const [, folder, runner] = TEST_RUNNER.exec(found) ?? [];
  if (runner) loadDriverFile("commands/test_runners.js").prepareRunner[runner](folder);
  // Commands hide an `import()` from old parsers in `new Function`, and mean it from their file.
  inlineCode.path = found;
  try {
    if (loadMain(found)) return;
  } catch (error) {
    return loop.handlers.exception(error);
  }
  awaitTopLevel(evaluateEsModule(found));
  loop.runJobs();
}

// The launchers in /packages/bin hand over to a package's script with this.
Object.assign(Module, { runMain: (file = process.argv[1]) => runMain(path.resolve(file)) });
