// `cluster`. Every program is a primary, and none can start a worker.

import { unavailableFunctions } from "../errors/codes.js";
import { NO_THREADS } from "../modules/absent.js";
import { EventEmitter } from "./events.js";

export const cluster = Object.assign(new EventEmitter(), {
  ...unavailableFunctions("cluster", "Worker disconnect fork setupMaster setupPrimary", NO_THREADS),
  SCHED_NONE: 1,
  SCHED_RR: 2,
  isMaster: true,
  isPrimary: true,
  isWorker: false,
  schedulingPolicy: 2,
  settings: {},
  workers: {},
});
