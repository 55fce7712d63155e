// Finds modules and remembers which are loaded, so that one that was edited is loaded again.

import { codedError } from "../errors/codes.js";
import { throwSyntaxError } from "../errors/report.js";
import { host } from "../host.js";
import { readText } from "../node/fs/descriptors.js";
import { path } from "../node/path.js";
import { fileURLToPath } from "../node/file_urls.js";
import { NO_HEADER, callForHeader } from "../services.js";
import { adviceOnMissing } from "./missing.js";

/** @typedef {{ path: string, type?: "module" | "commonjs" }} Resolved */

/** @type {{ cache: Record<string, any> }} `require.cache`, which a package may replace. */
export const commonjs = { cache: Object.create(null) };

/** @type {Map<string, { name: string, evaluated: boolean, namespace?: any }>} By path. */
export const esModules = new Map();

/** @type {string[]} Those of `NODE_PATH`, where `require` looks last. */
export const globalFolders = [];

/** @type {Map<string, string>} The size and time of each loaded file that is the user's own. */
const stamps = new Map();
/** @type {Map<string, Resolved>} Good for one request, since files come and go between them. */
const resolutions = new Map();
/** @type {string[]} */
let notices = [];
let checked = false;

/** @param {string} file */
function stampOf(file) {
  try {
    const { size, modified } = JSON.parse(host.stat(file));
    return `${size} ${modified}`;
  } catch {
    return "";
  }
}

export function beginRequest() {
  checked = false;
  resolutions.clear();
}

/** Another process may have added or removed files. */
export function forgetResolutions() {
  resolutions.clear();
  host.forgetFiles();
}

/** Puts a sentence in the reply's notice, once. @param {string} sentence */
export function notify(sentence) {
  if (!notices.includes(sentence)) notices.push(sentence);
}

export function takeNotices() {
  const taken = notices;
  notices = [];
  return taken;
}

/** Any module may hold on to the edited one, so all of the user's own are forgotten together. */
export function forgetStale() {
  if (checked) return;
  checked = true;
  for (const [file, { evaluated }] of esModules) if (!evaluated) esModules.delete(file);
  for (const file in commonjs.cache) {
    if (commonjs.cache[file]?.loaded === false) delete commonjs.cache[file];
  }
  const edited = [...stamps].find(([file, stamp]) => stampOf(file) !== stamp);
  if (!edited) return;
  for (const file of stamps.keys()) {
    delete commonjs.cache[file];
    esModules.delete(file);
  }
  stamps.clear();
  notices.push(
    `${edited[0].toWellFormed()} changed, so the workspace's modules load afresh; ` +
      "values imported by earlier cells still come from the old code.",
  );
}

/** @param {string} specifier @param {string} parent @param {"import" | "require"} by @param {any} cause */
function notFound(specifier, parent, by, cause) {
  if (cause.code !== "MODULE_NOT_FOUND") return codedError(Error, cause.code, cause.message);
  const code = by === "import" ? "ERR_MODULE_NOT_FOUND" : cause.code;
  const advice = /^[./#]/.test(specifier) ? "" : `\n${adviceOnMissing(specifier, parent)}`;
  return codedError(
    Error,
    code,
    `Cannot find module '${specifier}'\nRequired from ${parent}${advice}`,
  );
}

/**
 * What the nearest package.json says. The host tells that only for a file with an extension.
 * @param {string} folder @returns {Resolved["type"]}
 */
function typeIn(folder) {
  const manifest = path.join(folder, "package.json");
  if (stampOf(manifest)) return JSON.parse(readText(manifest).replace(/^\uFEFF/, ""))?.type;
  return folder === "/" ? undefined : typeIn(path.dirname(folder));
}

/** @param {string} request @param {string} folder @param {"import" | "require"} by */
function lookUp(request, folder, by) {
  try {
    return host.resolve(request, folder, by);
  } catch (error) {
    if (Object(error).code !== "MODULE_NOT_FOUND") throw error;
  }
  // A process that is still running may have written the file since the host last looked.
  host.forgetFiles();
  const elsewhere = by === "require" && !/^[./#]/.test(request) ? globalFolders : [];
  for (const other of elsewhere) {
    try {
      return host.resolve(`./${request}`, other, by);
    } catch (error) {
      if (Object(error).code !== "MODULE_NOT_FOUND") throw error;
    }
  }
  return host.resolve(request, folder, by);
}

/**
 * The host's resolver would leave `..` in an absolute path, and would take `../..` for a file beside
 * the folder that it names.
 * @param {string} request
 */
function tidied(request) {
  const whole = /(^|\/)\.\.?$/.test(request) ? `${request}/` : request;
  return whole.startsWith("/") ? path.normalize(whole) : whole;
}

/**
 * @param {string} specifier
 * @param {string} parent The file that asks.
 * @param {"import" | "require"} by
 * @returns {Resolved}
 */
export function resolve(specifier, parent, by) {
  forgetStale();
  const folder = path.dirname(parent);
  const key = `${by}\0${folder}\0${specifier}`;
  let resolved = resolutions.get(key);
  if (resolved) return resolved;
  const request = specifier.startsWith("file:") ? fileURLToPath(specifier) : specifier;
  try {
    resolved = /** @type {Resolved} */ (JSON.parse(lookUp(tidied(request), folder, by)));
    // A module is where its link leads, as in `node_modules/.bin` and in what pnpm installs.
    const real = host.decode(host.realpath(resolved.path), "utf-8", false);
    if (real !== resolved.path)
      resolved = /** @type {Resolved} */ (JSON.parse(lookUp(real, folder, by)));
  } catch (error) {
    throw notFound(specifier, parent, by, error);
  }
  if (!path.extname(resolved.path)) resolved.type ??= typeIn(path.dirname(resolved.path));
  resolutions.set(key, resolved);
  resolutions.set(resolved.path, resolved);
  return resolved;
}

/** @param {string} file One that exists. */
export const typeOfFile = (file) => (resolutions.get(file) ?? resolve(file, file, "require")).type;

/** @type {{ onRead?: (file: string, text: string) => void }} Told of each of the user's own modules. */
export const ownModules = {};

/** @param {string} file */
export function readSource(file) {
  if (file.includes("/node_modules/")) return readText(file);
  stamps.set(file, stampOf(file));
  const text = readText(file);
  ownModules.onRead?.(file, text);
  return text;
}

/** @param {string} text */
export const withoutPreamble = (text) => text.replace(/^\uFEFF/, "").replace(/^#!/, "//");

/**
 * A module's text as JavaScript.
 * @param {string} file
 * @param {string} [source]
 * @returns {{ code: string, map?: number[] }}
 */
export function readModule(file, source = readSource(file)) {
  const text = withoutPreamble(source);
  if (!/\.[cm]?ts$/.test(file)) return { code: text };
  const stripped = callForHeader("strip_types", NO_HEADER, text);
  if (stripped.error) throwSyntaxError(stripped.error, file);
  return stripped;
}
