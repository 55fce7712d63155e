// `url`.

import { expectArguments, expectObject, invalidType } from "../errors/codes.js";
import { URLSearchParams } from "../web/search_params.js";
import { URL } from "../web/url.js";
import { fileURLToPath, pathToFileURL } from "./file_urls.js";
import { punycode } from "./punycode.js";
import { Url, asciiDomain, parse } from "./url_legacy.js";

/** @param {any} given @param {any} [options] */
function formatUrl(given, options) {
  if (options) expectObject(options, "options");
  const wanted = (/** @type {string} */ part) => options?.[part] ?? true;
  /** @type {any} */
  const copy = new URL(given.href);
  if (!wanted("fragment")) copy.hash = "";
  if (!wanted("search")) copy.search = "";
  if (!wanted("auth")) copy.username = copy.password = "";
  const { href, hostname, protocol, username, password } = copy;
  if (!options?.unicode || !hostname) return href;
  const at = username || password ? href.indexOf("@") + 1 : `${protocol}//`.length;
  return href.slice(0, at) + punycode.toUnicode(hostname) + href.slice(at + hostname.length);
}

/** @param {unknown} given @param {unknown} [options] */
function format(given, options) {
  if (given instanceof URL) return formatUrl(given, options);
  if (typeof given === "string") return parse(given).format();
  if (typeof given !== "object" || given === null)
    throw invalidType("urlObject", "one of type object or string", given);
  return Url.prototype.format.call(given);
}

/** @param {any} given */
function urlToHttpOptions(given) {
  expectObject(given, "url");
  const { protocol, hostname, port, hash, search, pathname, href, username, password } = given;
  return {
    __proto__: null,
    ...given,
    protocol,
    hostname: hostname?.startsWith("[") ? hostname.slice(1, -1) : hostname,
    hash,
    search,
    pathname,
    path: `${pathname || ""}${search || ""}`,
    href,
    ...(port !== "" && { port: Number(port) }),
    ...((username || password) && { auth: [username, password].map(decodeURIComponent).join(":") }),
  };
}

export const url = {
  Url,
  parse,
  /** @param {unknown} from @param {unknown} to */
  resolve: (from, to) => parse(from, false, true).resolve(to),
  /** @param {unknown} from @param {unknown} to */
  resolveObject: (from, to) => (from ? parse(from, false, true).resolveObject(to) : to),
  format,
  URL,
  URLSearchParams,
  /** @param {unknown} domain */
  domainToASCII(domain) {
    expectArguments(arguments.length, "domain");
    return asciiDomain(`${domain}`);
  },
  /** @param {unknown} domain */
  domainToUnicode(domain) {
    expectArguments(arguments.length, "domain");
    return punycode.toUnicode(asciiDomain(`${domain}`));
  },
  pathToFileURL,
  fileURLToPath,
  urlToHttpOptions,
};
