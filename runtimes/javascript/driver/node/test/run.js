// `run` and `node --test`: each file runs in a process of its own, and their events make one report.

import { withoutTestOptions } from "../../commands/node_options.js";
import {
  expectFunction,
  expectInteger,
  expectObject,
  expectType,
  invalidType,
  invalidValue,
  outOfRange,
  unavailable,
} from "../../errors/codes.js";
import { AbortController } from "../../web/events.js";
import { os } from "../os.js";
import { process } from "../process.js";
import { stream } from "../stream.js";
import { util } from "../util.js";
import { checkLimits } from "./attempt.js";
import { concurrencyOf } from "./declaration.js";
import { findTestFiles } from "./discovery.js";
import { TestFile } from "./file.js";
import { openOutput } from "./output.js";
import { Tally } from "./report.js";
import { countOf, patternOf, readSettings, valuesOf } from "./settings.js";

/** @param {string[]} files @param {any} shard */
function shardOf(files, shard) {
  if (shard === undefined || shard === null) return files;
  expectObject(shard, "options.shard");
  const { index, total } = shard;
  expectInteger(total, "options.shard.total", 1, Number.MAX_SAFE_INTEGER);
  expectType(index, "options.shard.index", "number");
  if (!Number.isInteger(index) || index < 1 || index > total)
    throw outOfRange("options.shard.index", `>= 1 && <= ${total} ("options.shard.total")`, index);
  return files.filter((_, at) => at % total === index - 1);
}

/** @param {any} pattern @param {number} at */
function patternOption(pattern, at) {
  const name = `options.testNamePatterns[${at}]`;
  if (typeof pattern !== "string" && !(pattern instanceof RegExp))
    throw invalidType(name, "of type string or an instance of RegExp", pattern);
  return `--test-name-pattern=${typeof pattern === "string" ? patternOf(pattern, name) : pattern}`;
}

/** Checks the options, and gives what runs the files. @param {any} options */
function prepare(options) {
  const { files = findTestFiles([]), only, forceExit, testNamePatterns, timeout, signal } = options;
  if (!Array.isArray(files)) throw invalidType("options.files", "an instance of Array", files);
  for (const name of ["watch", "only", "forceExit"])
    expectType(options[name] ?? false, `options.${name}`, "boolean");
  if (options.watch) throw unavailable("Watching test files", "no process outlives its cell");
  checkLimits(options);
  const chosen = shardOf(files, options.shard);
  const concurrency =
    options.concurrency === true
      ? Math.max(os.availableParallelism() - 1, 1)
      : concurrencyOf(options.concurrency, 1);
  const nodeOptions = [
    ...withoutTestOptions(process.execArgv),
    ...[testNamePatterns ?? []].flat().map(patternOption),
    ...(only ? ["--test-only"] : []),
    ...(forceExit ? ["--test-force-exit"] : []),
  ];

  /** @param {Tally} tally */
  return async (tally) => {
    const all = chosen.map((name, at) => new TestFile(name, at + 1, tally));
    const waiting = all.values();
    async function work() {
      for (const file of waiting) await file.run(nodeOptions, { timeout, signal });
    }
    const workers = Array.from({ length: Math.min(concurrency, all.length) }, work);
    for (const file of all) await file.report();
    await Promise.all(workers);
    tally.sumUp();
  };
}

/** @param {any} [options] */
export function run(options) {
  const given = typeof options === "object" ? { ...options } : {};
  const runFiles = prepare(given);
  if (given.setup !== undefined) expectFunction(given.setup, "options.setup");
  const events = new stream.Readable({ objectMode: true, read() {} });
  const tally = new Tally((event) => {
    events.emit(event.type, event.data);
    events.push(event);
  });
  Promise.resolve(given.setup?.(events))
    .then(() => runFiles(tally))
    .then(
      () => events.push(null),
      (error) => events.destroy(error),
    );
  return events;
}

function readShard() {
  const text = valuesOf("--test-shard").at(-1);
  if (text === undefined) return undefined;
  const [, index, total] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (!index) throw invalidValue("--test-shard", text, "must be in the form of <index>/<total>");
  return { index: Number(index), total: Number(total) };
}

/** @param {string[]} paths The arguments of `node --test`. */
export function runCommandLine(paths) {
  const settings = readSettings();
  const stopper = new AbortController();
  const options = {
    concurrency: countOf("--test-concurrency") ?? true,
    timeout: countOf("--test-timeout") ?? Infinity,
    shard: readShard(),
    only: settings.only,
    forceExit: settings.forceExit,
    testNamePatterns: settings.patterns,
  };
  util.debuglog("test_runner")("test runner configuration:", options);
  const runFiles = prepare({ ...options, files: findTestFiles(paths), signal: stopper.signal });
  for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => stopper.abort());
  const output = openOutput(settings);
  runFiles(new Tally(output.write)).then(output.end);
}
