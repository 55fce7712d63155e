// The driver's entry: it sets up the globals and hands the adapter the functions that it calls.

import "./globals.js";
import { beginCell, endCell, runCell } from "./cell/cell.js";
import { describeVariables } from "./cell/variables.js";
import { runCommand } from "./commands/command.js";
import { seedRandom, verifyLayout } from "./engine.js";
import { describeInterruption, describeUncaught, isOutOfMemory } from "./errors/report.js";
import { host } from "./host.js";
import * as loop from "./loop.js";
import { loadModule, normalizeModule } from "./modules/esm.js";
import { resetLazyFiles, runLastSteps } from "./modules/lazy.js";
import { runMain } from "./modules/program.js";
import { beginRequest, takeNotices } from "./modules/registry.js";
import { abandonChildren } from "./node/child/child.js";
import { resetConsole } from "./node/console.js";
import { restartClock } from "./node/perf/performance.js";
import {
  exitAfterFailure,
  exitStatus,
  process,
  resetProcess,
  runUntilExit,
} from "./node/process.js";
import { forgetTimers } from "./node/timers.js";

/**
 * @typedef {object} Request
 * @property {"cell" | "file" | "program" | "inspect"} task
 * @property {string} language
 * @property {string} [seed]
 * @property {string} code
 * @property {string} path
 * @property {string} command
 * @property {string[]} [args]
 */

/**
 * @typedef {object} Completion
 * @property {number} [exit_code]
 * @property {string} [result]
 * @property {boolean} [out_of_memory]
 * @property {string[]} [notices]
 * @property {object[]} [variables]
 */

const { parse, stringify } = JSON;
const STDERR = 2;

/** @type {Completion} */
let completion = {};
let unfinished = false;

/** @param {Request} request */
function perform(request) {
  if (request.task === "inspect") {
    completion.variables = describeVariables();
  } else if (request.task === "file") {
    process.argv.splice(1, Infinity, request.path, ...(request.args ?? []));
    runMain(request.path);
    runUntilExit();
  } else if (request.task === "program") {
    runCommand(request.command);
  } else {
    beginCell();
    const echo = runCell(request.code, request.language === "typescript");
    runUntilExit();
    completion.result = echo()?.toWellFormed();
  }
}

/** @param {string} text */
function report(text) {
  try {
    host.write(STDERR, text, -1);
  } catch (error) {
    // A program's standard error may be closed, or have no reader. Its status still tells.
    if (!["EBADF", "EPIPE"].includes(Object(error).code)) throw error;
  }
}

/** @param {unknown} error */
function fail(error) {
  completion.exit_code = 1;
  completion.out_of_memory = isOutOfMemory(error);
  report(describeUncaught(error));
  try {
    completion.exit_code = exitAfterFailure();
  } catch (another) {
    report(describeUncaught(another));
  }
}

/** Leaves nothing of the request but the user's variables. It calls none of the user's code. */
function tidy() {
  loop.clear();
  forgetTimers();
  abandonChildren();
  endCell();
  resetProcess();
  resetConsole();
  resetLazyFiles();
  unfinished = false;
}

const driver = {
  /**
   * Serves a request. An interrupt, an exit or exhausted memory can cut this short anywhere.
   * @param {string} json
   */
  run(json) {
    if (unfinished) tidy();
    unfinished = true;
    completion = {};
    /** @type {Request} */
    const request = parse(json);
    if (request.seed) {
      seedRandom(request.seed);
      restartClock();
    }
    loop.startClock();
    beginRequest();
    try {
      perform(request);
    } catch (error) {
      fail(error);
    }
    if (request.task === "cell" && !completion.out_of_memory) runLastSteps();
  },

  /**
   * Follows every `run`, with interrupts off.
   * @param {boolean} cutShort
   * @param {unknown} cause What `run` threw.
   */
  finish(cutShort, cause) {
    const { exited, code } = exitStatus();
    if (exited || !cutShort) {
      completion.exit_code = exited ? code : (completion.exit_code ?? code);
    } else {
      completion.exit_code = 1;
      // Nothing else cuts a run short unasked, and the host knows whether it refused memory.
      completion.out_of_memory = true;
      report(describeInterruption(cause));
    }
    completion.notices = takeNotices();
    tidy();
    const json = stringify(Object.setPrototypeOf(completion, null));
    completion = {};

    return json;
  },

  trackRejection: loop.trackRejection,
  normalizeModule,
  loadModule,
};

verifyLayout();

Object.defineProperty(globalThis, "cellkeepDriver", { value: driver, configurable: true });
