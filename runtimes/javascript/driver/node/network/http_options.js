// The options of `http.request`: where a request goes, and what the host cannot do for it.

import { codedError, invalidType, unavailable } from "../../errors/codes.js";
import { loadBuiltin } from "../../modules/builtins.js";
import { URL } from "../../web/url.js";
import { isUrl } from "../file_urls.js";
import { process } from "../process.js";
import { isToken } from "./http_messages.js";

const HOST_CONNECTS = "the host makes every connection, straight to the URL's origin. Leave it out";
const HOST_CHECKS =
  "the host checks every certificate against the roots that the operator trusts, and has no client certificate. Leave it out";

const CONNECTION_OPTIONS = [
  "socketPath",
  "createConnection",
  "lookup",
  "localAddress",
  "localPort",
];
const TLS_OPTIONS = ["ca", "cert", "key", "pfx", "crl", "secureContext", "checkServerIdentity"];
/** What the agents for proxies and tunnels have. Other agents only pool connections. */
const PROXY_MEMBERS = ["proxy", "proxyUri", "proxyOptions", "connect", "callback"];

/** @param {any[]} args A URL, options and a callback, each optional. */
export function readArguments(args) {
  let [input] = args;
  if (typeof input === "string") input = new URL(input);
  const fromUrl = isUrl(input) ? loadBuiltin("url").urlToHttpOptions(input) : undefined;
  const [given, callback] = fromUrl ? args.slice(1) : args;
  return typeof given === "function"
    ? { options: { ...fromUrl }, callback: given }
    : { options: { ...fromUrl, ...given }, callback };
}

/** @param {any} options @param {any} agent @param {{ protocol: string, host: string }} target */
export function refuseUnsupported(options, agent, { protocol, host }) {
  const all = { ...options, ...agent.options };
  for (const name of CONNECTION_OPTIONS)
    if (all[name]) throw unavailable(`The option ${name}`, HOST_CONNECTS);
  if (PROXY_MEMBERS.some((name) => agent[name]))
    throw unavailable("An agent that makes its own connections", HOST_CONNECTS);
  if (protocol !== "https:") return;
  for (const name of TLS_OPTIONS)
    if (all[name]) throw unavailable(`The option ${name}`, HOST_CHECKS);
  if (all.servername && all.servername !== host)
    throw unavailable("A servername other than the host's name", HOST_CHECKS);
}

/**
 * Whether code asks that a certificate go unchecked. That matters only if the host then refuses it.
 * @param {any} options @param {any} agent
 */
export const skipsChecks = (options, agent) =>
  (agent.options?.rejectUnauthorized ?? options.rejectUnauthorized) === false ||
  process.env.NODE_TLS_REJECT_UNAUTHORIZED === "0";

/** @param {any} options */
function methodOf({ method }) {
  if (method === undefined || method === null || method === "") return "GET";
  if (typeof method !== "string") throw invalidType("options.method", "of type string", method);
  if (isToken(method)) return method.toUpperCase();
  const message = `Method must be a valid HTTP token ["${method}"]`;
  throw codedError(TypeError, "ERR_INVALID_HTTP_TOKEN", message);
}

/** @param {any} options */
function pathOf(options) {
  const path = String(options.path || "/");
  if (/[^!-\xff]/.test(path)) {
    const message = "Request path contains unescaped characters";
    throw codedError(TypeError, "ERR_UNESCAPED_CHARACTERS", message);
  }
  if (path.startsWith("/")) return path;
  throw unavailable("A path that does not begin with /, as for a proxy,", HOST_CONNECTS);
}

/** @param {any} options @param {any} agent */
export function targetOf(options, agent) {
  const protocol = options.protocol || agent.protocol;
  if (protocol !== agent.protocol) {
    const message = `Protocol "${protocol}" not supported. Expected "${agent.protocol}"`;
    throw codedError(TypeError, "ERR_INVALID_PROTOCOL", message);
  }
  const host = options.hostname || options.host || "localhost";
  if (typeof host !== "string")
    throw invalidType("options.hostname", "of type string or one of undefined or null", host);
  const port = Number(options.port || options.defaultPort || agent.defaultPort);
  if (!(Number.isInteger(port) && port >= 0 && port <= 65535)) {
    const message = `Port should be >= 0 and < 65536. Received ${options.port}.`;
    throw codedError(RangeError, "ERR_SOCKET_BAD_PORT", message);
  }
  const name = /:.*:/.test(host) && !host.startsWith("[") ? `[${host}]` : host;
  const authority = port === agent.defaultPort ? name : `${name}:${port}`;
  return { protocol, host, authority, method: methodOf(options), path: pathOf(options) };
}

/** @param {{ protocol: string, host: string, authority: string, path: string }} target */
export function urlOf({ protocol, host, authority, path }) {
  // In a URL these would end the name, and so change where the request goes.
  if (/[/\\?#@\s]|^[^:]*:[^:]*$/.test(host)) {
    const message = `getaddrinfo ENOTFOUND ${host}`;
    throw Object.assign(new Error(message), { code: "ENOTFOUND", hostname: host });
  }
  // Each character of a path stands for one byte.
  const escaped = path.replace(/[#\\\x7f-\xff]/g, (it) => `%${it.charCodeAt(0).toString(16)}`);
  return `${protocol}//${authority}${escaped}`;
}
