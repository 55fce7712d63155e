// `url.Url`, from before the standard `URL`. It takes nearly any text, and splits it as it stands.
//
// The package `url` is this class as it was in an early Node. Its resolving is used, with what Node
// has changed since. Its parsing and formatting have changed too much.

import { expectType } from "../errors/codes.js";
import { loadVendored } from "../modules/vendor.js";
import { URL } from "../web/url.js";
import { process } from "./process.js";
import { querystring } from "./querystring.js";

const SLASHED = /^(https?|ftp|gopher|file|wss?):?$/;
const LONGEST_HOSTNAME = 255;
const NOT_IN_HOSTNAME = /[\0\t\n\r #%/:<>?@[\\\]^|]/;
const NOT_IN_ADDRESS = /[\0\t\n\r #%/<>?@\\^|]/;

/** @type {any} */
export const { Url } = loadVendored("url/url.js");

/** @param {string} domain @returns {string} Nothing if it is not one. */
export const asciiDomain = (domain) =>
  Reflect.get(URL.parse(`ws://${domain}`) ?? {}, "hostname") ?? "";

/** @param {string} character */
const percent = (character) =>
  `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;

/** @param {string} hostname */
const isAddress = (hostname) => hostname.startsWith("[") && hostname.endsWith("]");

let hasWarned = false;

/** @param {string} hostname @param {string} input All of the URL. */
function checkedHostname(hostname, input) {
  if (hostname === "" || hostname.length > LONGEST_HOSTNAME) return "";
  let name = hostname.toLowerCase();
  // The last label keeps what ends in a number from being read as an address.
  if (!isAddress(name) && /[^\0-\x7f]|(^|\.)xn--/.test(name))
    name = asciiDomain(`${name}.a`).slice(0, -2);
  if (name && !(isAddress(name) ? NOT_IN_ADDRESS : NOT_IN_HOSTNAME).test(name)) return name;
  throw Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL", input });
}

/**
 * Takes the user, the host and the port off the start of `text`.
 * @param {any} url @param {string} text @param {string} input All of the URL.
 * @returns {string} What follows them.
 */
function takeAuthority(url, text, input) {
  const end = text.search(/[/?#]|$/);
  const authority = text.slice(0, end).replace(/[\t\n\r]/g, "");
  const at = authority.lastIndexOf("@");
  if (at >= 0) url.auth = decodeURIComponent(authority.slice(0, at));
  const afterUser = authority.slice(at + 1);
  url.host = afterUser.slice(0, afterUser.search(/[ "%';<>\\^`{|}]|$/));
  let rest = afterUser.slice(url.host.length) + text.slice(end);
  url.parseHost();
  let hostname = url.hostname ?? "";
  const colon = isAddress(hostname) ? -1 : hostname.indexOf(":");
  if (colon >= 0) {
    const message = `The URL ${input} is invalid. Future versions of Node.js will throw an error.`;
    if (!hasWarned) process.emitWarning(message, "DeprecationWarning", "DEP0170");
    hasWarned = true;
    [hostname, rest] = [hostname.slice(0, colon), `/${hostname.slice(colon)}${rest}`];
  }
  const name = checkedHostname(hostname, input);
  url.host = url.port ? `${name}:${url.port}` : name;
  url.hostname = isAddress(hostname) ? name.slice(1, -1) : name;
  return isAddress(hostname) && !rest.startsWith("/") ? `/${rest}` : rest;
}

/** @param {any} url @param {string} text A path, a query and a fragment. @param {boolean} parsesQuery */
function takePath(url, text, parsesQuery) {
  const [, pathname, search = null, hash = null] = /^([^?#]*)(\?[^#]*)?(#.*)?$/s.exec(text) ?? [];
  const query = search && search.slice(1);
  Object.assign(url, { hash, search, query: parsesQuery ? querystring.parse(query) : query });
  url.pathname = pathname || (SLASHED.test(url.protocol) && url.hostname ? "/" : null);
  if (url.pathname || search) url.path = (url.pathname ?? "") + (search ?? "");
}

/** @this {any} @param {string} input */
Url.prototype.parse = function (input, parsesQuery = false, slashesDenoteHost = false) {
  expectType(input, "url", "string");
  const isText = (/** @type {string} */ character) => /[^\0- \xa0\ufeff]/.test(character);
  const characters = input.split("");
  let rest = input
    .slice(characters.findIndex(isText), characters.findLastIndex(isText) + 1)
    .replace(/^[^?#]*/, (start) => start.replaceAll("\\", "/"));
  if (!slashesDenoteHost && /^\/\/?(?!\/)[^?#@\s]*(\?[^#\s]*)?$/.test(rest)) {
    takePath(this, rest, parsesQuery);
    return Object.assign(this, { href: rest });
  }
  const [scheme = ""] = /^[a-z\d.+-]+:/i.exec(rest) ?? [];
  if (scheme) [this.protocol, rest] = [scheme.toLowerCase(), rest.slice(scheme.length)];
  if (this.protocol !== "javascript:") {
    if (rest.startsWith("//") && (slashesDenoteHost || scheme || /^\/\/[^@/]+@[^@/]/.test(rest)))
      [this.slashes, rest] = [true, rest.slice(2)];
    if (this.slashes || (scheme && !SLASHED.test(scheme))) rest = takeAuthority(this, rest, input);
    rest = rest.replace(/[\t\n\r "'<>\\^`{|}]/g, percent);
  }
  takePath(this, rest, parsesQuery);
  return Object.assign(this, { href: this.format() });
};

/** @param {string} mark @param {string} text */
const marked = (mark, text) => (text && !text.startsWith(mark) ? mark + text : text);

/** @this {any} */
Url.prototype.format = function () {
  const { auth, hostname, port, query, slashes } = this;
  const protocol = this.protocol ? this.protocol.replace(/:?$/, ":") : "";
  let host = this.host || "";
  if (!host && hostname) {
    host = hostname.includes(":") && !isAddress(hostname) ? `[${hostname}]` : hostname;
    if (port) host += `:${port}`;
  }
  if (host && auth) host = `${querystring.escape(auth).replaceAll("%3A", ":")}@${host}`;
  let pathname = String(this.pathname || "").replace(/[?#]/g, percent);
  if (slashes || (host && SLASHED.test(protocol)))
    [host, pathname] = [`//${host}`, marked("/", pathname)];
  else if (protocol === "file:") host = "//";
  const search = this.search || (typeof query === "object" ? querystring.stringify(query) : "");
  const ending = marked("?", search.replaceAll("#", "%23")) + marked("#", this.hash || "");
  return protocol + host + pathname + ending;
};

const { resolveObject: resolveAsOfOld } = Url.prototype;

/** @type {Record<string, string>} Names that the package takes for slashed, and that no URL has. */
const STAND_INS = { "ws:": "http", "wss:": "https" };

/** @param {any} url */
const withStandIn = (url) =>
  Object.assign(new Url(), url, { protocol: STAND_INS[url.protocol] ?? url.protocol });

/** @this {any} @param {any} given */
Url.prototype.resolveObject = function (given) {
  const relative = typeof given === "string" ? parse(given, false, true) : given;
  const result = resolveAsOfOld.call(withStandIn(this), withStandIn(relative));
  result.protocol = relative.protocol || this.protocol;
  if (result.protocol !== this.protocol) {
    // A `file:` URL needs no host, so the start of its path is not taken for one.
    if (result.protocol === "file:" && !relative.host) {
      const { pathname, path } = relative;
      Object.assign(
        result,
        { host: "", hostname: relative.hostname || relative.host, pathname },
        path && { path },
      );
    }
  } else if (
    relative.protocol &&
    typeof relative.host === "string" &&
    SLASHED.test(result.protocol)
  ) {
    // One host is not given another's user, or its port.
    if (relative.host || relative.pathname?.startsWith("/")) {
      if (relative.host !== this.host) result.auth = relative.auth;
      result.port = relative.port;
    }
  } else if (relative.protocol && !SLASHED.test(result.protocol)) {
    result.auth = relative.auth ?? null;
  }
  return Object.assign(result, { href: result.format() });
};

/** @param {unknown} given @param {boolean} [parsesQuery] @param {boolean} [slashesDenoteHost] */
export function parse(given, parsesQuery, slashesDenoteHost) {
  return given instanceof Url ? given : new Url().parse(given, parsesQuery, slashesDenoteHost);
}
