// What to do about a package that cannot be found. The host has the table of known packages.

import { host } from "../host.js";
import { path } from "../node/path.js";
import { callForHeader } from "../services.js";
import { isBuiltin } from "./builtins.js";

const PACKAGE_NAME = /^(@[\w.~-]{1,100}\/)?[\w.~-]{1,100}(?=\/|$)/;

/** @param {string} file */
function exists(file) {
  try {
    return Boolean(host.stat(file));
  } catch {
    return false;
  }
}

/** @param {string} name @param {string} folder @returns {string | undefined} */
function folderOfPackage(name, folder) {
  const candidate = path.join(folder === "/" ? "/packages" : folder, "node_modules", name);
  if (exists(candidate)) return candidate;
  return folder === "/" ? undefined : folderOfPackage(name, path.dirname(folder));
}

/** @param {string} specifier One that is not a path. @param {string} parent The file that asks. */
export function adviceOnMissing(specifier, parent) {
  const name = PACKAGE_NAME.exec(specifier)?.[0];
  if (name === undefined) return "That is neither a package's name nor the path of a file.";
  const folder = path.resolve("/", path.dirname(parent));
  const installed = folderOfPackage(name, folder);
  if (installed) return `${name} is installed, in ${installed}, but has no such module.`;
  if (isBuiltin(name)) {
    const namesake = "An install fetches npm's package of that name only if it names a version.";
    return `${name} is built in, and has no such module. ${namesake}`;
  }
  if (specifier === "test") return "Node's test runner is named node:test.";
  const beside = ["", ".js", ".ts", ".json"].map((end) => path.join(folder, specifier + end));
  if (beside.some(exists)) return `For the file of that name, write './${specifier}'.`;

  let hint;
  try {
    hint = callForHeader("import_hint", { ecosystem: "node", module: name });
  } catch {
    // The caller must get MODULE_NOT_FOUND even if the host refuses, as it does when memory is short.
    return "It is not installed.";
  }
  if (hint.is_known) return hint.text;
  return hint.install
    ? `It is not installed: add it with install_package or \`npm install ${name}\`, or put it in /workspace/node_modules.`
    : `It is not installed. ${hint.text} A copy in /workspace/node_modules would be found.`;
}
