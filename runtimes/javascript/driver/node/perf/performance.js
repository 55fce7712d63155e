// `performance`: its clock, and the ways to the rest, which is loaded on first use.

import { illegalConstructor, unavailableFunctions } from "../../errors/codes.js";
import { now, timeSpent } from "../../loop.js";
import { lazyFunctions } from "../../modules/lazy.js";
import { tagClasses } from "../../properties.js";
import { EventTarget } from "../../web/events.js";

/** @typedef {{ idle: number, active: number }} Usage */

let origin = now();
let timeOrigin = Date.now();

/** The interpreter starts from an image, so every step of Node's start takes no time. */
const nodeTiming = {
  name: "node",
  entryType: "node",
  startTime: 0,
  get duration() {
    return now() - origin;
  },
  nodeStart: 0,
  v8Start: 0,
  environment: 0,
  bootstrapComplete: 0,
  loopStart: 0,
  loopExit: -1,
  get idleTime() {
    return timeSpent().idle;
  },
};

export class Performance extends EventTarget {
  constructor() {
    super();
    throw illegalConstructor();
  }

  now() {
    return now() - origin;
  }

  get timeOrigin() {
    return timeOrigin;
  }

  get nodeTiming() {
    return nodeTiming;
  }

  /** @param {Usage} [first] @param {Usage} [second] With both, it is the use between them. */
  eventLoopUtilization(first, second) {
    const [to, from] = first && second ? [first, second] : [timeSpent(), first];
    const [idle, active] = [to.idle - (from?.idle ?? 0), to.active - (from?.active ?? 0)];
    return { idle, active, utilization: active / (idle + active) };
  }

  toJSON() {
    return { nodeTiming, timeOrigin, eventLoopUtilization: this.eventLoopUtilization() };
  }
}
tagClasses([Performance]);

Object.assign(
  Performance.prototype,
  lazyFunctions(
    "node/perf/entries.js",
    `clearMarks clearMeasures clearResourceTimings getEntries getEntriesByName getEntriesByType mark
    measure timerify`,
  ),
  unavailableFunctions(
    "performance",
    "markResourceTiming setResourceTimingBufferSize",
    "requests are not timed",
  ),
);

/** @type {Performance} */
export const performance = Object(Reflect.construct(EventTarget, [], Performance));

/** Time counts from an interpreter's first request, not from when the image was built. */
export function restartClock() {
  origin = now();
  timeOrigin = Date.now();
}
