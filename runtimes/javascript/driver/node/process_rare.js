// The functions of `process` that few programs call.

import {
  codedError,
  expectObject,
  expectType,
  invalidValue,
  unavailableFunction,
} from "../errors/codes.js";
import { host } from "../host.js";
import { format } from "../inspect/format.js";
import { timeSpent } from "../loop.js";
import { readText } from "./fs/descriptors.js";
import { os } from "./os.js";
import { parseEnv } from "./parse_env.js";
import { process } from "./process.js";
import { kill } from "./signals.js";
import { activeTimers } from "./timers.js";
import { deprecate } from "./util.js";

const ABORTED = 134;
const STDERR = 2;
const UNCOUNTED = `sharedMemorySize unsharedDataSize unsharedStackSize minorPageFault majorPageFault
  swappedOut fsRead fsWrite ipcSent ipcReceived signalsCount voluntaryContextSwitches
  involuntaryContextSwitches`.split(/\s+/);

export const getActiveResourcesInfo = activeTimers;
export const _getActiveHandles = () => [];
export const _getActiveRequests = () => [];
export const abort = () => process.reallyExit(ABORTED);
export const availableMemory = os.freemem;
/** As in Node when the limit is not known. */
export const constrainedMemory = () => 0;
export const openStdin = () => process.stdin.resume();

/** @param {number} pid @param {number} signal */
export const _kill = (pid, signal) => kill(pid, signal) && 0;

/** @param {unknown[]} values */
export const _rawDebug = (...values) => void host.write(STDERR, `${format(...values)}\n`, -1);

export const assert = deprecate(
  (/** @type {unknown} */ holds, /** @type {string} */ message) => {
    if (!holds) throw codedError(Error, "ERR_ASSERTION", message || "assertion error");
  },
  "process.assert() is deprecated. Please use the `assert` module instead.",
  "DEP0100",
);

/** Source maps are never read, and `process.sourceMapsEnabled` says so. @param {boolean} enabled */
export const setSourceMapsEnabled = (enabled) => expectType(enabled, "enabled", "boolean");

/** All the time that the event loop has not spent waiting counts as the user's. @param {any} [since] */
export function cpuUsage(since = { user: 0, system: 0 }) {
  expectObject(since, "prevValue");
  for (const key of ["user", "system"]) {
    expectType(since[key], `prevValue.${key}`, "number");
    if (!(since[key] >= 0 && since[key] <= Number.MAX_SAFE_INTEGER))
      throw invalidValue(`prevValue.${key}`, since[key], "is invalid", RangeError);
  }
  return { user: Math.round(timeSpent().active * 1000) - since.user, system: 0 - since.system };
}

export const resourceUsage = () => ({
  userCPUTime: cpuUsage().user,
  systemCPUTime: 0,
  maxRSS: process.memoryUsage().rss / 1024,
  ...Object.fromEntries(UNCOUNTED.map((name) => [name, 0])),
});

export function loadEnvFile(file = ".env") {
  const text = readText(file);
  if (/[\0\uFFFD]/.test(text)) throw invalidValue("path", file, "names a file that is not UTF-8");
  for (const [name, value] of Object.entries(parseEnv(text))) process.env[name] ??= value;
}

/** Packages read it to learn which C library is in use, and here find none. */
export const getReport = () => ({
  header: {
    reportVersion: 3,
    processId: process.pid,
    cwd: process.cwd(),
    commandLine: [...process.argv],
    nodejsVersion: process.version,
    arch: process.arch,
    platform: process.platform,
    componentVersions: { ...process.versions },
  },
  environmentVariables: { ...process.env },
  sharedObjects: [],
});

export const writeReport = unavailableFunction("process.report.writeReport", "use getReport");
