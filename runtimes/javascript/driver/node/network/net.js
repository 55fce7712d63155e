// `net`. A socket or a server can be made and set up, and throws when it would reach the network.

import {
  expectInteger,
  expectType,
  unavailable,
  unavailableFunctions,
} from "../../errors/codes.js";
import { whyNoSockets } from "../../modules/absent.js";
import { inherit } from "../../properties.js";
import { EventEmitter } from "../events.js";
import { stream } from "../stream.js";
import { BlockList, SocketAddress, isIP, isIPv4, isIPv6 } from "./address.js";

/** @param {string} owner @param {string} names */
export const needNetwork = (owner, names) => unavailableFunctions(owner, names, whyNoSockets);

/** @this {unknown} */
function returnThis() {
  return this;
}

/** @param {string} names Methods that only tune a connection, of which there is none. */
export const tuning = (names) =>
  Object.fromEntries(names.split(" ").map((name) => [name, returnThis]));

/** @this {any} @param {object} [options] @returns {any} */
export function Socket(options) {
  if (!(this instanceof Socket)) return Reflect.construct(Socket, [options]);
  stream.Duplex.call(this, { allowHalfOpen: false, ...options });
  Object.assign(this, { connecting: false, pending: true, bytesRead: 0, bytesWritten: 0 });
}
inherit(Socket, stream.Duplex, {
  ...needNetwork("net.Socket", "connect"),
  ...tuning("ref unref setKeepAlive setNoDelay setTimeout"),
  address: () => ({}),
  _read() {},
  /** @param {unknown} _chunk @param {string} _encoding @param {(error: Error) => void} done */
  _write(_chunk, _encoding, done) {
    done(unavailable("Writing to a net.Socket", whyNoSockets()));
  },
});

/**
 * @param {string} module
 * @param {string} event What the listener that is given to the constructor listens for.
 * @param {Function} Parent
 * @returns {any}
 */
export function serverClass(module, event, Parent) {
  /** @this {any} @param {unknown[]} args Options and a listener, each optional. @returns {any} */
  function Server(...args) {
    if (!(this instanceof Server)) return Reflect.construct(Server, args);
    EventEmitter.call(this);
    const listener = args.find((each) => typeof each === "function");
    if (listener) Object(this).on(event, listener);
  }
  inherit(Server, Parent, {
    ...needNetwork(`${module}.Server`, "listen close getConnections"),
    ...tuning("ref unref setTimeout"),
    address: () => null,
    listening: false,
  });
  return Server;
}

const Server = serverClass("net", "connection", EventEmitter);
const defaults = { autoSelectFamily: true, attemptTimeout: 250 };

export const net = {
  ...needNetwork(
    "net",
    "_createServerHandle _normalizeArgs _setSimultaneousAccepts connect createConnection",
  ),
  BlockList,
  Server,
  Socket,
  SocketAddress,
  Stream: Socket,
  isIP,
  isIPv4,
  isIPv6,
  /** @param {unknown[]} args */
  createServer: (...args) => new Server(...args),
  getDefaultAutoSelectFamily: () => defaults.autoSelectFamily,
  /** @param {boolean} value */
  setDefaultAutoSelectFamily(value) {
    expectType(value, "value", "boolean");
    defaults.autoSelectFamily = value;
  },
  getDefaultAutoSelectFamilyAttemptTimeout: () => defaults.attemptTimeout,
  /** @param {number} value */
  setDefaultAutoSelectFamilyAttemptTimeout(value) {
    defaults.attemptTimeout = Math.max(expectInteger(value, "value", 1, 2 ** 31 - 1), 10);
  },
};
