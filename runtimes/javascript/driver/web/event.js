// `Event` and `CustomEvent`.

import { expectArguments, expectObject } from "../errors/codes.js";
import { custom, inspect } from "../inspect/inspect.js";
import { now } from "../loop.js";

/**
 * @typedef {object} Dispatch What an event shows of itself, and that only its sender changes.
 * @property {object | null} target
 * @property {boolean} underWay
 * @property {boolean} stopped No further listener is called.
 * @property {boolean} passive The listener that is running may not prevent the default.
 * @property {boolean} trusted The runtime itself sent it.
 */

/** @type {(event: Event) => Dispatch} */
export let dispatchOf;

const PHASES = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };

export class Event {
  #type;
  #bubbles;
  #cancelable;
  #composed;
  #timeStamp = now();
  #prevented = false;
  #cancelBubble = false;
  /** @type {Dispatch} */
  #dispatch = { target: null, underWay: false, stopped: false, passive: false, trusted: false };

  static {
    dispatchOf = (event) => event.#dispatch;
  }

  /** @param {string} type @param {any} [options] */
  constructor(type, options = {}) {
    expectArguments(arguments.length, "type");
    if (options !== null) expectObject(options, "options");
    this.#type = `${type}`;
    this.#bubbles = Boolean(options?.bubbles);
    this.#cancelable = Boolean(options?.cancelable);
    this.#composed = Boolean(options?.composed);
  }

  get type() {
    return this.#type;
  }

  get bubbles() {
    return this.#bubbles;
  }

  get cancelable() {
    return this.#cancelable;
  }

  get composed() {
    return this.#composed;
  }

  get timeStamp() {
    return this.#timeStamp;
  }

  get isTrusted() {
    return this.#dispatch.trusted;
  }

  get target() {
    return this.#dispatch.target;
  }

  get srcElement() {
    return this.#dispatch.target;
  }

  get currentTarget() {
    return this.#dispatch.underWay ? this.#dispatch.target : null;
  }

  get eventPhase() {
    return this.#dispatch.underWay ? PHASES.AT_TARGET : PHASES.NONE;
  }

  get defaultPrevented() {
    return this.#cancelable && this.#prevented;
  }

  get returnValue() {
    return !this.defaultPrevented;
  }

  get cancelBubble() {
    return this.#cancelBubble;
  }

  set cancelBubble(value) {
    if (value) this.#cancelBubble = true;
  }

  composedPath() {
    return this.#dispatch.underWay ? [this.#dispatch.target] : [];
  }

  preventDefault() {
    if (!this.#dispatch.passive) this.#prevented = true;
  }

  /** Targets have no parents here, so this is only recorded. */
  stopPropagation() {
    this.#cancelBubble = true;
  }

  stopImmediatePropagation() {
    this.#cancelBubble = this.#dispatch.stopped = true;
  }

  /** @param {number} depth @param {object} options */
  [custom](depth, options) {
    const { type, defaultPrevented, cancelable, timeStamp, constructor } = this;
    if (depth < 0) return constructor.name;
    return `${constructor.name} ${inspect({ type, defaultPrevented, cancelable, timeStamp }, options)}`;
  }
}

for (const [name, value] of Object.entries(PHASES))
  Object.defineProperty(Event, name, { value, enumerable: true });

export class CustomEvent extends Event {
  #detail;

  /** @param {string} type @param {{ detail?: unknown }} [options] */
  constructor(type, options) {
    expectArguments(arguments.length, "type");
    super(type, options);
    this.#detail = options?.detail ?? null;
  }

  get detail() {
    return this.#detail;
  }
}
