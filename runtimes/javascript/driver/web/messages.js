// `MessageChannel` and `BroadcastChannel`, within one thread. No message can come from outside, so
// unlike Node's an open port does not keep the program running.

import { currentContext, enterContext } from "../async_context.js";
import { codedError, expectArguments, expectFunction, invalidType } from "../errors/codes.js";
import * as loop from "../loop.js";
import { tagClasses } from "../properties.js";
import { cloneValue } from "./clone.js";
import { Event } from "./event.js";
import { EventTarget, domException, listenersOf } from "./events.js";

/**
 * One end of a channel. It outlasts a port that is transferred.
 * @typedef {object} Inbox
 * @property {{ data: unknown, ports: MessagePort[] }[]} messages
 * @property {Receiver} owner
 * @property {Inbox} [peer]
 */

/** @type {WeakSet<object>} */
export const untransferable = new WeakSet();
/** @type {WeakMap<Receiver, Inbox>} Only of those that are open. */
const inboxes = new WeakMap();
/** @type {Set<BroadcastChannel>} */
const broadcasters = new Set();
const INTERNAL = Symbol("internal");

export class MessageEvent extends Event {
  #init;

  /** @param {string} type @param {any} [init] */
  constructor(type, init = {}) {
    super(type, init);
    const { data = null, origin = "", lastEventId = "", source = null, ports = [] } = init ?? {};
    this.#init = {
      data,
      origin: `${origin}`,
      lastEventId: `${lastEventId}`,
      source,
      ports: [...ports],
    };
  }

  /** @param {unknown} data Which may be `undefined`. @param {MessagePort[]} ports */
  static [INTERNAL](data, ports) {
    const event = new MessageEvent("message", { ports });
    event.#init.data = data;
    return event;
  }

  static {
    for (const key of /** @type {const} */ (["data", "origin", "lastEventId", "source", "ports"])) {
      /** @this {MessageEvent} */
      function get() {
        return this.#init[key];
      }
      Object.defineProperty(this.prototype, key, { get, enumerable: true, configurable: true });
    }
  }
}

/** What ports and broadcast channels have in common. */
class Receiver extends EventTarget {
  #context = currentContext();
  #isStarted = false;
  /** @type {any} */
  #onmessage = null;
  #callOnmessage = (/** @type {Event} */ event) => this.#onmessage?.(event);
  /** Every message that was cloned can be read. */
  onmessageerror = null;

  get onmessage() {
    return this.#onmessage;
  }

  set onmessage(handler) {
    this.#onmessage = typeof handler === "function" ? handler : null;
    if (this.#onmessage) this.addEventListener("message", this.#callOnmessage);
    else this.removeEventListener("message", this.#callOnmessage);
  }

  /** @param {string} type @param {any} listener @param {any} [options] */
  addEventListener(type, listener, options) {
    super.addEventListener(type, listener, options);
    if (type === "message") this[INTERNAL]();
  }

  /** Has what is waiting delivered, soon. @param {boolean} [start] Even without a listener. */
  [INTERNAL](start) {
    this.#isStarted ||= Boolean(start);
    if (!inboxes.get(this)?.messages.length) return;
    loop.schedule(() => {
      if (!this.#isStarted && listenersOf(this, "message").length === 0) return;
      const message = takeMessage(this);
      if (!message) return;
      this[INTERNAL]();
      enterContext(this.#context);
      this.dispatchEvent(MessageEvent[INTERNAL](message.data, message.ports));
    });
  }
}

/** @param {any} receiver */
export function takeMessage(receiver) {
  if (!(receiver instanceof Receiver)) {
    const message = 'The "port" argument must be a MessagePort instance';
    throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", message);
  }
  const inbox = inboxes.get(receiver);
  if (inbox && !inbox.peer) loop.schedule(() => closeIfSpent(inbox));
  return inbox?.messages.shift();
}

/** A port whose other end has closed first gets what was sent to it. @param {Inbox} inbox */
function closeIfSpent({ owner, messages }) {
  if (owner instanceof MessagePort && messages.length === 0) owner.close();
}

/** @param {Inbox | undefined} inbox @param {unknown} data @param {MessagePort[]} ports */
function send(inbox, data, ports) {
  inbox?.messages.push({ data, ports });
  inbox?.owner[INTERNAL]();
}

/** @param {any} given A list, or options with one. @returns {any[]} */
function transferList(given) {
  if (given === undefined || given === null) return [];
  const list =
    typeof given === "object" && !(Symbol.iterator in given) ? (given.transfer ?? []) : given;
  if (typeof list !== "object" || !(Symbol.iterator in Object(list)))
    throw invalidType("transferList", "an iterable", given);
  return [...list].filter((item) => !untransferable.has(item));
}

/** @param {unknown} value @param {any[]} transfer */
function pack(value, transfer) {
  const leaving = transfer.filter((item) => item instanceof MessagePort);
  if (leaving.some((port) => !inboxes.has(port)))
    throw domException("MessagePort in transfer list is already detached", "DataCloneError");
  const moved = new Map(leaving.map((port) => [port, new MessagePort(INTERNAL)]));
  const others = transfer.filter((item) => !moved.has(item));
  const data = cloneValue(value, { transfer: others }, (object) => {
    if (!(object instanceof MessagePort)) return undefined;
    if (moved.has(object)) return moved.get(object);
    const message =
      "Object that needs transfer was found in message but not listed in transferList";
    throw codedError(TypeError, "ERR_MISSING_TRANSFERABLE_IN_TRANSFER_LIST", message);
  });
  for (const [port, owner] of moved) {
    inboxes.set(owner, Object.assign(/** @type {Inbox} */ (inboxes.get(port)), { owner }));
    inboxes.delete(port);
    loop.schedule(() => port.dispatchEvent(new Event("close")));
  }
  return { data, ports: [...moved.values()] };
}

export class MessagePort extends Receiver {
  #isReferenced = false;
  /** @type {{ type: string, listener: Function, wrapper: Function }[]} Those added by `on`. */
  #listeners = [];

  /** @param {symbol} [key] */
  constructor(key) {
    if (key !== INTERNAL)
      throw codedError(TypeError, "ERR_CONSTRUCT_CALL_INVALID", "Illegal constructor");
    super();
  }

  /** @param {unknown} value @param {unknown} [transfer] */
  postMessage(value, transfer) {
    expectArguments(arguments.length, "value");
    const list = transferList(transfer);
    if (list.includes(this))
      throw domException("Transfer list contains source port", "DataCloneError");
    const { data, ports } = pack(value, list);
    send(inboxes.get(this)?.peer, data, ports);
  }

  start() {
    this[INTERNAL](true);
  }

  /** @param {Function} [callback] */
  close(callback) {
    if (typeof callback === "function") this.once("close", callback);
    const inbox = inboxes.get(this);
    if (!inbox) return;
    const { peer } = inbox;
    inboxes.delete(this);
    loop.afterIo(() => this.dispatchEvent(new Event("close")));
    if (!peer) return;
    delete peer.peer;
    loop.schedule(() => closeIfSpent(peer));
  }

  ref() {
    this.#isReferenced = true;
  }

  unref() {
    this.#isReferenced = false;
  }

  hasRef() {
    return this.#isReferenced;
  }

  /** @param {string} type @param {Function} listener Given the message itself. @param {boolean} once */
  #listen(type, listener, once) {
    expectFunction(listener, "listener");
    const wrapper = (/** @type {any} */ event) => {
      if (once) this.off(type, listener);
      return listener.call(this, event.data);
    };
    this.#listeners.push({ type, listener, wrapper });
    this.#isReferenced ||= type === "message";
    this.addEventListener(type, wrapper);
    return this;
  }

  /** @param {string} type @param {Function} listener */
  on(type, listener) {
    return this.#listen(type, listener, false);
  }

  /** @param {string} type @param {Function} listener */
  once(type, listener) {
    return this.#listen(type, listener, true);
  }

  /** @param {string} type @param {Function} listener */
  off(type, listener) {
    const at = this.#listeners.findIndex(
      (each) => each.type === type && each.listener === listener,
    );
    if (at >= 0) this.removeEventListener(type, this.#listeners.splice(at, 1)[0].wrapper);
    return this;
  }

  /** @param {string} [type] */
  removeAllListeners(type) {
    for (const each of this.#listeners.filter((each) => each.type === (type ?? each.type)))
      this.off(each.type, each.listener);
    return this;
  }

  /** @param {string} type */
  listenerCount(type) {
    return listenersOf(this, type).length;
  }
}
const { on, off } = MessagePort.prototype;
Object.assign(MessagePort.prototype, { addListener: on, removeListener: off });

export class MessageChannel {
  port1 = new MessagePort(INTERNAL);
  port2 = new MessagePort(INTERNAL);

  constructor() {
    /** @type {Inbox[]} */
    const [first, second] = [this.port1, this.port2].map((owner) => ({ owner, messages: [] }));
    inboxes.set(this.port1, Object.assign(first, { peer: second }));
    inboxes.set(this.port2, Object.assign(second, { peer: first }));
  }
}

export class BroadcastChannel extends Receiver {
  #name;

  /** @param {string} name */
  constructor(name) {
    expectArguments(arguments.length, "name");
    super();
    this.#name = `${name}`;
    inboxes.set(this, { owner: this, messages: [] });
    broadcasters.add(this);
  }

  get name() {
    return this.#name;
  }

  /** @param {unknown} value */
  postMessage(value) {
    expectArguments(arguments.length, "message");
    if (!inboxes.has(this)) throw domException("BroadcastChannel is closed.", "InvalidStateError");
    const { data } = pack(value, []);
    for (const other of broadcasters)
      if (other !== this && other.#name === this.#name)
        send(inboxes.get(other), pack(data, []).data, []);
  }

  close() {
    inboxes.delete(this);
    broadcasters.delete(this);
  }

  ref() {
    return this;
  }

  unref() {
    return this;
  }
}

tagClasses([MessageEvent]);
