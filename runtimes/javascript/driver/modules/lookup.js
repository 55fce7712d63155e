// Where `require` looks. The host's resolver knows the usual places and extensions. What a program
// has added to `module.paths` or `require.extensions` is tried here.

import { codedError, expectType, invalidValue } from "../errors/codes.js";
import { host } from "../host.js";
import { path } from "../node/path.js";
import { process } from "../node/process.js";
import { builtinNamed } from "./builtins.js";
import { forgetStale, globalFolders, resolve } from "./registry.js";

const PACKAGES = "/packages/node_modules";
const USUAL_EXTENSIONS = ".js,.json,.node";

/** @type {Record<string, (module: any, filename: string) => void>} `require.extensions`. */
export const extensions = Object.create(null);

/** @param {string} request */
const isRelative = (request) => /^\.\.?(\/|$)/.test(request);

/** @param {string} name @returns {string | undefined} */
export function kindAt(name) {
  try {
    return JSON.parse(host.stat(name)).kind;
  } catch {
    return undefined;
  }
}

export function readNodePath() {
  /** @type {string[]} */
  const folders = (process.env.NODE_PATH ?? "").split(":").filter(Boolean);
  globalFolders.splice(0, Infinity, ...folders.map((folder) => path.resolve(folder)));
}

/** @param {string} from @returns {string[]} */
export function nodeModulePaths(from) {
  const folders = [];
  let folder = path.resolve(from);
  for (; folder.length > 1; folder = folder.slice(0, folder.lastIndexOf("/")))
    if (!folder.endsWith("/node_modules")) folders.push(`${folder}/node_modules`);
  return [...folders, "/node_modules"];
}

/** @param {string} request @param {any} parent @returns {string[]} */
export function lookupPaths(request, parent) {
  if (isRelative(request)) return [parent?.filename ? path.dirname(parent.filename) : "."];
  return [...(parent?.paths ?? []), PACKAGES, ...globalFolders];
}

/** @param {string} request @param {string} folder @returns {string | undefined} */
function tryHost(request, folder) {
  try {
    return resolve(request, `${folder}/_`, "require").path;
  } catch (error) {
    if (Object(error).code === "MODULE_NOT_FOUND") return undefined;
    throw error;
  }
}

/** @param {string} request @param {string} folder Only this one, and none above it. */
function findIn(request, folder) {
  const [name] = /^(?:@[^/]+\/)?[^./][^/]*/.exec(request) ?? [];
  // A package is asked for by its name, so that its `exports` apply.
  if (name && folder.endsWith("/node_modules") && kindAt(`${folder}/${name}/package.json`)) {
    const found = tryHost(request, path.dirname(folder));
    if (found) return found;
  }
  const base = path.resolve(folder, request);
  /** @param {string} stem */
  const withExtension = (stem) =>
    Object.keys(extensions)
      .map((extension) => stem + extension)
      .find((file) => kindAt(file) === "file");
  const namesFolder = /(^|\/)\.{0,2}$/.test(request);
  const file = !namesFolder && (kindAt(base) === "file" ? base : withExtension(base));
  if (file || kindAt(base) !== "directory") return file;
  const main = kindAt(`${base}/package.json`) && tryHost(`${base}/`, folder);
  return main || withExtension(`${base}/index`);
}

/** `Module._findPath`. @param {string} request @param {string[] | null} folders */
export function findPath(request, folders) {
  for (const folder of request.startsWith("/") ? ["/"] : (folders ?? [])) {
    const found = findIn(request, path.resolve(folder));
    if (found) return found;
  }
  return false;
}

/** @param {string} request @param {any} parent @param {string} folder */
function isUsual(request, parent, folder) {
  if (Object.keys(extensions).join() !== USUAL_EXTENSIONS) return false;
  if (isRelative(request) || !parent?.paths) return true;
  return parent.paths.join() === nodeModulePaths(folder).join();
}

/** @param {string} request @param {any} parent @param {unknown} [paths] @returns {string} */
function find(request, parent, paths) {
  const from = parent?.filename ?? path.resolve("[main]");
  if (paths === undefined) {
    const usual = isUsual(request, parent, path.dirname(from));
    const found = !usual && findPath(request, lookupPaths(request, parent));
    return found || resolve(request, from, "require").path;
  }
  if (!Array.isArray(paths)) throw invalidValue("options.paths", paths);
  for (const start of paths) {
    expectType(start, "paths", "string");
    const folders = isRelative(request) ? [start] : nodeModulePaths(start);
    const found = findPath(request, folders) || tryHost(request, path.resolve(start));
    if (found) return found;
  }
  const message = `Cannot find module '${request}'\nLooked from ${paths.join(", ")}`;
  throw codedError(Error, "MODULE_NOT_FOUND", message);
}

/**
 * `Module._resolveFilename`.
 * @param {string} request @param {any} parent @param {boolean} [_isMain] @param {any} [options]
 */
export function resolveFilename(request, parent, _isMain, options) {
  if (builtinNamed(request)) return request;
  forgetStale();
  try {
    return find(request, parent, options?.paths);
  } catch (error) {
    if (Object(error).code !== "MODULE_NOT_FOUND") throw error;
    const requireStack = [];
    for (let link = parent; link; link = link.parent) requireStack.push(link.filename ?? link.id);
    throw Object.assign(Object(error), { requireStack });
  }
}
