// Sends a run's events to its reporters. The built-in ones write at once, and past `process.stdout`,
// so that a cell that is cut short keeps its results and a test that mocks the stream sees none.

import { runInContext } from "../../async_context.js";
import { invalidType } from "../../errors/codes.js";
import { describeUncaught } from "../../errors/report.js";
import { PENDING, host } from "../../host.js";
import { importNamespace } from "../../modules/esm.js";
import { writeAll } from "../fs/descriptors.js";
import { fs } from "../fs/fs.js";
import { path } from "../path.js";
import { process } from "../process.js";
import { stream } from "../stream.js";
import { isFatal } from "./report.js";
import { FORMATS } from "./reporters.js";
import { encodeEvent } from "./wire.js";

/** @typedef {import("./report.js").TestEvent} TestEvent */
/** @typedef {{ write: (event: TestEvent) => void, end: () => unknown }} Output */

/** Node's status when its handler of errors fails, which a reporter's failure leads to. */
const REPORTER_FAILED = 7;

/** @param {string} destination @returns {(text: any) => void} */
function writerFor(destination) {
  const fd = { stdout: 1, stderr: 2 }[destination];
  if (fd) return (text) => writeAll(fd, text);
  const file = path.resolve(destination);
  const { appendFileSync, writeFileSync } = fs;
  writeFileSync(file, "");
  return (text) => appendFileSync(file, text);
}

/** @param {import("./reporters.js").Format} format @param {(text: string) => void} write @returns {Output} */
function formatted(format, write) {
  let opening = format.opening ?? "";
  /** @param {Iterable<string>} pieces */
  function print(pieces) {
    const text = opening + [...pieces].join("");
    opening = "";
    if (text !== "") write(text);
  }
  return {
    // No built-in format shows that a test is queued, so a report opens when the first one starts.
    write: (event) => event.type !== "test:enqueue" && print(format.event(event)),
    end: () => print(format.end?.() ?? []),
  };
}

/** @param {string} name A module whose default export is a reporter. */
function loadReporter(name) {
  const { namespace } = importNamespace(name, path.resolve("[reporter]"), (evaluation) => {
    evaluation.catch(() => {});
    if (host.promiseState(evaluation) === PENDING) host.runJobs();
    if (host.promiseResult(evaluation)) throw host.promiseResult(evaluation);
  });
  const exported = namespace.default ?? namespace;
  const isClass = exported?.prototype && Object.hasOwn(exported.prototype, "constructor");
  const reporter = isClass ? new exported() : exported;
  if (typeof reporter !== "function" && typeof reporter?.pipe !== "function")
    throw invalidType("Reporter", "a function or a stream", reporter);
  return reporter;
}

/** @param {string} name @param {(text: any) => void} write @returns {Output} */
function custom(name, write) {
  const events = new stream.Readable({ objectMode: true, read() {} });
  async function pipe() {
    try {
      for await (const text of events.compose(loadReporter(name))) write(text);
    } catch (error) {
      writeAll(2, describeUncaught(error));
      process.exit(REPORTER_FAILED);
    }
  }
  const piped = runInContext(undefined, pipe);
  return {
    write: (event) => runInContext(undefined, () => events.push(event)),
    end() {
      events.push(null);
      return piped;
    },
  };
}

/** @param {ReturnType<typeof import("./settings.js").readSettings>} settings @returns {Output} */
export function openOutput({ isChild, reporters }) {
  const outputs = reporters.map(({ name, destination }) => {
    const write = writerFor(destination);
    return Object.hasOwn(FORMATS, name) ? formatted(FORMATS[name](), write) : custom(name, write);
  });
  return {
    write(event) {
      if (isFatal(event)) process.exitCode = 1;
      if (isChild) writeAll(1, encodeEvent(event));
      for (const output of outputs) output.write(event);
    },
    end: () => Promise.all(outputs.map((output) => output.end())),
  };
}
