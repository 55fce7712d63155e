// `url`.

import { codedError } from "../errors/codes.js";
import { URLSearchParams } from "../web/search_params.js";
import { URL } from "../web/url.js";
import { path } from "./path.js";

/** @param {unknown} given */
export function fileURLToPath(given) {
  /** @type {any} */
  const { protocol, pathname } = new URL(given);
  if (protocol !== "file:")
    throw codedError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  return decodeURIComponent(pathname);
}

/** @param {string} name @returns {any} */
export function pathToFileURL(name) {
  const resolved = path.resolve(name);
  const whole = name.endsWith("/") && resolved !== "/" ? `${resolved}/` : resolved;
  return new URL(`file://${whole.replace(/[%\\\n\r\t?# ]/g, encodeURIComponent)}`);
}

export const url = {
  URL,
  URLSearchParams,
  fileURLToPath,
  pathToFileURL,
  /** @param {string} domain */
  domainToASCII: (domain) => Reflect.get(URL.parse(`ws://${domain}`) ?? {}, "hostname") ?? "",
};
