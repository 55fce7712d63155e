// Between paths and `file:` URLs.

import { codedError, expectType, invalidType, invalidValue } from "../errors/codes.js";
import { URL } from "../web/url.js";
import { path } from "./path.js";

/** @param {any} value Another library's URL counts too, but not what `url.parse` gives. */
export const isUrl = (value) =>
  Boolean(value?.href && value.protocol && value.auth === undefined && value.path === undefined);

/** @param {string} reason */
const badPath = (reason) =>
  codedError(TypeError, "ERR_INVALID_FILE_URL_PATH", `File URL path ${reason}`);

/** @param {string} hostname @param {string} pathname */
function windowsPath(hostname, pathname) {
  if (/%2f|%5c/i.test(pathname)) throw badPath("must not include encoded \\ or / characters");
  const name = decodeURIComponent(pathname.replaceAll("/", "\\"));
  if (hostname) return `\\\\${hostname}${name}`;
  if (!/^\\[a-z]:/i.test(name)) throw badPath("must be absolute");
  return name.slice(1);
}

/** @param {any} given @param {{ windows?: boolean }} [options] */
export function fileURLToPath(given, options) {
  if (typeof given !== "string" && !isUrl(given))
    throw invalidType("path", "of type string or an instance of URL", given);
  const { protocol, hostname, pathname } = typeof given === "string" ? new URL(given) : given;
  if (protocol !== "file:")
    throw codedError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (options?.windows) return windowsPath(hostname, pathname);
  if (hostname !== "") {
    const message = 'File URL host must be "localhost" or empty on linux';
    throw codedError(TypeError, "ERR_INVALID_FILE_URL_HOST", message);
  }
  if (/%2f/i.test(pathname)) throw badPath("must not include encoded / characters");
  return decodeURIComponent(pathname);
}

/** @param {string} name */
const escaped = (name) =>
  name.replace(/[\0- %\\?#[\]^|]/g, encodeURIComponent).replaceAll("~", "%7E");

/** @param {string} name @param {{ windows?: boolean }} [options] @returns {any} */
export function pathToFileURL(name, options) {
  expectType(name, "path", "string");
  if (options?.windows && name.startsWith("\\\\")) {
    const [, server, rest] = /^\\\\(?:\?\\UNC\\)?([^\\]*)(\\.*)?$/s.exec(name) ?? [];
    if (!rest) throw invalidValue("path", name, "Missing UNC resource path");
    if (!server) throw invalidValue("path", name, "Empty UNC servername");
    return new URL(`file://${server}${escaped(rest.replaceAll("\\", "/"))}`);
  }
  const resolved = options?.windows
    ? path.win32.resolve(name).replaceAll("\\", "/")
    : path.resolve(name);
  const isFolder = name.endsWith("/") || (options?.windows && name.endsWith("\\"));
  const whole = isFolder && !resolved.endsWith("/") ? `${resolved}/` : resolved;
  return new URL(`file://${whole.startsWith("/") ? "" : "/"}${escaped(whole)}`);
}
