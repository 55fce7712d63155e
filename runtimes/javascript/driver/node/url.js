// `url`.

import { codedError, expectType, invalidType, unavailable } from "../errors/codes.js";
import { URLSearchParams } from "../web/search_params.js";
import { URL } from "../web/url.js";
import { path } from "./path.js";

/** @param {unknown} given */
export function fileURLToPath(given) {
  if (typeof given !== "string" && !(given instanceof URL))
    throw invalidType("path", "of type string or an instance of URL", given);
  /** @type {any} */
  const { protocol, hostname, pathname } = new URL(given);
  if (protocol !== "file:")
    throw codedError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (hostname !== "") {
    const message = 'File URL host must be "localhost" or empty on linux';
    throw codedError(TypeError, "ERR_INVALID_FILE_URL_HOST", message);
  }
  if (/%2f/i.test(pathname)) {
    const message = "File URL path must not include encoded / characters";
    throw codedError(TypeError, "ERR_INVALID_FILE_URL_PATH", message);
  }
  return decodeURIComponent(pathname);
}

/** @param {string} name @returns {any} */
export function pathToFileURL(name) {
  expectType(name, "path", "string");
  const resolved = path.resolve(name);
  const whole = name.endsWith("/") && resolved !== "/" ? `${resolved}/` : resolved;
  const escaped = whole.replace(/[\n\r\t%\\?# [\]^|]/g, encodeURIComponent).replaceAll("~", "%7E");
  return new URL(`file://${escaped}`);
}

/** @param {(value: any) => unknown} convert */
const forPosixOnly = (convert) => (/** @type {unknown} */ value, /** @type {any} */ options) => {
  if (options?.windows) throw unavailable(`url.${convert.name}'s option windows`);
  return convert(value);
};

export const url = {
  URL,
  URLSearchParams,
  fileURLToPath: forPosixOnly(fileURLToPath),
  pathToFileURL: forPosixOnly(pathToFileURL),
  /** @param {string} domain */
  domainToASCII: (domain) => Reflect.get(URL.parse(`ws://${domain}`) ?? {}, "hostname") ?? "",
};
