// What of `worker_threads` needs no second thread.

import { unavailableFunctions } from "../errors/codes.js";
import {
  BroadcastChannel,
  MessageChannel,
  MessagePort,
  takeMessage,
  untransferable,
} from "../web/messages.js";

const NO_THREADS = "there are no threads. Do the work in this one, or use child_process.fork";

/** @type {Map<unknown, unknown>} */
const environment = new Map();

export const workerThreads = {
  ...unavailableFunctions(
    "worker_threads",
    "Worker moveMessagePortToContext postMessageToThread",
    NO_THREADS,
  ),
  BroadcastChannel,
  MessageChannel,
  MessagePort,
  SHARE_ENV: Symbol.for("nodejs.worker_threads.SHARE_ENV"),
  isMainThread: true,
  parentPort: null,
  resourceLimits: {},
  threadId: 0,
  workerData: null,
  /** @param {unknown} key */
  getEnvironmentData: (key) => environment.get(key),
  /** @param {unknown} key @param {unknown} value */
  setEnvironmentData: (key, value) =>
    void (value === undefined ? environment.delete(key) : environment.set(key, value)),
  /** @param {any} value */
  markAsUntransferable: (value) => void (Object(value) === value && untransferable.add(value)),
  /** @param {unknown} port */
  receiveMessageOnPort(port) {
    const taken = takeMessage(port);
    return taken && { message: taken.data };
  },
};
