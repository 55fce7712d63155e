// `path`, and the working folder that relative paths start from.
//
// The package is Node's own code for browsers, so it knows no working folder, and its errors have
// no code. Its functions call each other through their object, and so reach those that are here.

import { expectObject, expectType } from "../errors/codes.js";
import { loadVendored } from "../modules/vendor.js";

export const workingFolder = {
  path: "/workspace",
  /** What `process.cwd()` gives, which tests often replace. @returns {string} */
  reported: () => workingFolder.path,
};

/** @type {any} */
export const path = loadVendored("path-browserify-win32/index.js");

/** @type {Record<string, string[]>} The arguments of the functions that take other than a path. */
const ARGUMENTS = { basename: ["path", "suffix"], relative: ["from", "to"] };

/** Throws Node's error for a wrong argument. @param {string} name @param {unknown[]} args */
function expectArgumentsOf(name, args) {
  if (name === "format") expectObject(args[0], "pathObject");
  else if (name === "join") args.forEach((each) => expectType(each, "path", "string"));
  else if (name === "resolve")
    args.findLast((each, at) => expectType(each, `paths[${at}]`, "string"));
  else (ARGUMENTS[name] ?? ["path"]).forEach((each, at) => expectType(args[at], each, "string"));
}

const { normalize } = path.win32;
/** @param {string} given As in Node since 20.18, a relative path never comes to name a drive. */
path.win32.normalize = (given) => {
  const tidied = normalize(given);
  const isRelative = !/^([\\/]|[a-z]:)/i.test(given);
  return isRelative && (/^[a-z]:/i.test(tidied) || /:([\\/]|$)/.test(given))
    ? `.\\${tidied}`
    : tidied;
};

for (const flavour of [path.posix, path.win32]) {
  const { resolve } = flavour;
  flavour.resolve = (/** @type {unknown[]} */ ...parts) =>
    resolve(workingFolder.reported(), ...parts);
  for (const [name, run] of Object.entries(flavour)) {
    if (typeof run !== "function") continue;
    /** @param {unknown[]} args */
    const checked = (...args) => {
      try {
        return run(...args);
      } catch (error) {
        expectArgumentsOf(name, args);
        throw error;
      }
    };
    flavour[name] = Object.defineProperty(checked, "name", { value: name });
  }
  flavour._makeLong = flavour.toNamespacedPath;
}
