// `tls` and `https`.

import { inherit } from "../../properties.js";
import { GLOBAL_AGENT, http } from "./http.js";
import { clientFunctions } from "./http_client.js";
import { Socket, needNetwork, net, serverClass } from "./net.js";

const TlsServer = serverClass("tls", "secureConnection", net.Server);

/** @type {Record<string, any>} */
export const tls = {
  ...needNetwork(
    "tls",
    `SecureContext TLSSocket checkServerIdentity connect convertALPNProtocols createSecureContext
    createSecurePair`,
  ),
  CLIENT_RENEG_LIMIT: 3,
  CLIENT_RENEG_WINDOW: 600,
  // Only the host speaks TLS, so here there are no ciphers and no roots.
  DEFAULT_CIPHERS: "",
  getCiphers: () => [],
  rootCertificates: Object.freeze([]),
  DEFAULT_ECDH_CURVE: "auto",
  DEFAULT_MAX_VERSION: "TLSv1.3",
  DEFAULT_MIN_VERSION: "TLSv1.2",
  Server: TlsServer,
  /** @param {unknown[]} args */
  createServer: (...args) => new TlsServer(...args),
};
inherit(tls.TLSSocket, Socket);

/** @this {any} @param {any} [options] @returns {any} */
function Agent(options) {
  if (!(this instanceof Agent)) return Reflect.construct(Agent, [options]);
  http.Agent.call(this, options);
  const maxCachedSessions = options?.maxCachedSessions ?? 100;
  Object.assign(this, { defaultPort: 443, protocol: "https:", maxCachedSessions });
}
inherit(Agent, http.Agent);

const Server = serverClass("https", "request", TlsServer);

export const https = {
  ...clientFunctions("https"),
  Agent,
  Server,
  /** @param {unknown[]} args */
  createServer: (...args) => new Server(...args),
  globalAgent: Reflect.construct(Agent, [GLOBAL_AGENT]),
};
