// `http`.

import { inherit } from "../../properties.js";
import { EventEmitter } from "../events.js";
import { ClientRequest, clientFunctions } from "./http_client.js";
import * as messages from "./http_messages.js";
import { METHODS, STATUS_CODES } from "./http_names.js";
import { needNetwork, net, serverClass } from "./net.js";

export const GLOBAL_AGENT = { keepAlive: true, scheduling: "lifo", timeout: 5000 };

/** @this {any} @param {any} [options] @returns {any} */
function Agent(options) {
  if (!(this instanceof Agent)) return Reflect.construct(Agent, [options]);
  EventEmitter.call(this);
  Object.assign(this, {
    defaultPort: 80,
    protocol: "http:",
    options: { __proto__: null, ...options, noDelay: options?.noDelay ?? true, path: null },
    requests: Object.create(null),
    sockets: Object.create(null),
    freeSockets: Object.create(null),
    keepAliveMsecs: options?.keepAliveMsecs || 1000,
    keepAlive: options?.keepAlive || false,
    maxSockets: options?.maxSockets || Agent.defaultMaxSockets,
    maxFreeSockets: options?.maxFreeSockets || 256,
    scheduling: options?.scheduling || "lifo",
    maxTotalSockets: options?.maxTotalSockets ?? Infinity,
    totalSocketCount: 0,
  });
}
Agent.defaultMaxSockets = Infinity;
inherit(Agent, EventEmitter, {
  ...needNetwork(
    "http.Agent",
    "addRequest createConnection createSocket getName keepSocketAlive removeSocket reuseSocket",
  ),
  // It has no socket to close.
  destroy() {},
});

const Server = serverClass("http", "request", net.Server);

/** @type {Record<string, any>} */
export const http = {
  ...needNetwork("http", "_connectionListener setMaxIdleHTTPParsers"),
  ...clientFunctions("http"),
  Agent,
  ClientRequest,
  IncomingMessage: messages.IncomingMessage,
  METHODS,
  OutgoingMessage: messages.OutgoingMessage,
  STATUS_CODES,
  Server,
  ServerResponse: messages.ServerResponse,
  /** @param {unknown[]} args */
  createServer: (...args) => new Server(...args),
  globalAgent: Reflect.construct(Agent, [GLOBAL_AGENT]),
  maxHeaderSize: 16384,
  validateHeaderName: messages.validateHeaderName,
  validateHeaderValue: messages.validateHeaderValue,
};
