// `domain`. The stack of domains that have been entered is part of the asynchronous context.

import { contextWith, currentContext, enterContext } from "../async_context.js";
import { codedError } from "../errors/codes.js";
import { handlers } from "../loop.js";
import { defineHidden } from "../properties.js";
import { EventEmitter } from "./events.js";
import { process } from "./process.js";

const STACK = {};

/** @returns {Domain[]} */
const entered = () => Object(currentContext()?.get(STACK) ?? []);
/** @param {Domain[]} stack */
const setEntered = (stack) => enterContext(contextWith(STACK, stack));

/** @param {Domain} domain @param {unknown} error @param {object} details */
function deliver(domain, error, details) {
  if (typeof error === "object" && error !== null)
    Object.assign(defineHidden(error, { domain }), details);
  // What the listener throws or starts belongs to the domains around this one.
  domain.exit();
  domain.emit("error", error);
}

/** @param {unknown} error @param {object} details @param {(error: unknown) => void} otherwise */
function catchInDomain(error, details, otherwise) {
  const domain = entered().findLast((each) => each.listenerCount("error") > 0);
  if (!domain) return otherwise(error);
  try {
    deliver(domain, error, details);
  } catch (another) {
    handlers.exception(another);
  }
}

let isInUse = false;

/** Done for the first domain, so that merely loading the module slows no emitter. */
function beginUse() {
  isInUse = true;
  const { exception, rejection } = handlers;
  handlers.exception = (error) => catchInDomain(error, { domainThrown: true }, exception);
  handlers.rejection = (reason, promise) =>
    catchInDomain(reason, {}, () => rejection(reason, promise));
  Object.defineProperty(process, "domain", {
    get: () => (currentContext()?.has(STACK) ? entered().at(-1) : null),
    set() {},
  });

  const { init, prototype } = EventEmitter;
  const { emit } = prototype;
  EventEmitter.usingDomains = true;
  /** @this {any} @param {unknown} options */
  EventEmitter.init = function (options) {
    init.call(this, options);
    if (!(this instanceof Domain)) defineHidden(this, { domain: entered().at(-1) ?? null });
  };
  /** @this {any} @param {unknown[]} event */
  prototype.emit = function (...event) {
    const { domain } = this;
    if (!(domain instanceof Domain) || this === process) return emit.apply(this, event);
    if (event[0] !== "error" || this.listenerCount("error") > 0)
      return domain.run(() => emit.apply(this, event));
    const stack = entered();
    const error = event[1] || codedError(Error, "ERR_UNHANDLED_ERROR", "Unhandled error.");
    deliver(domain, error, { domainEmitter: this, domainThrown: false });
    setEntered(stack);
    return false;
  };
}

class Domain extends EventEmitter {
  /** @type {any[]} */
  members = [];

  constructor() {
    if (!isInUse) beginUse();
    super();
  }

  enter() {
    setEntered([...entered(), this]);
  }

  exit() {
    const at = entered().lastIndexOf(this);
    if (at >= 0) setEntered(entered().slice(0, at));
  }

  /** As in Node, it stays entered if `work` throws, and so gets the error. @param {Function} work @param {unknown[]} args */
  run(work, ...args) {
    return this.bind(work).apply(this, args);
  }

  /** @param {Function} callback */
  bind(callback) {
    const [enter, exit] = [this.enter.bind(this), this.exit.bind(this)];
    /** @this {unknown} @param {unknown[]} args */
    function bound(...args) {
      enter();
      const result = Reflect.apply(callback, this, args);
      exit();
      return result;
    }
    return defineHidden(bound, { domain: this });
  }

  /** @param {Function} callback It gets the arguments after the first, unless that is an error. */
  intercept(callback) {
    const bound = this.bind(callback);
    /** @param {unknown} error */
    const fail = (error) => deliver(this, error, { domainBound: callback, domainThrown: false });
    /** @this {unknown} @param {unknown} error @param {unknown[]} args */
    return function intercepted(error, ...args) {
      return error instanceof Error ? fail(error) : bound.apply(this, args);
    };
  }

  /** @param {any} member An emitter or a timer. */
  add(member) {
    if (member.domain === this) return;
    member.domain?.remove(member);
    this.members.push(defineHidden(member, { domain: this }));
    if (member._onTimeout) member._onTimeout = this.bind(member._onTimeout);
  }

  /** @param {any} member */
  remove(member) {
    member.domain = null;
    this.members = this.members.filter((each) => each !== member);
  }
}

const create = () => new Domain();

export const domain = {
  Domain,
  create,
  createDomain: create,
  get _stack() {
    return entered();
  },
  get active() {
    return entered().at(-1) ?? null;
  },
};
