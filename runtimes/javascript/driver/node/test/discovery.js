// Finds test files as Node 20 does.

import { Refusal } from "../../commands/refusal.js";
import { fs } from "../fs/fs.js";
import { path } from "../path.js";

const SCRIPT = /\.[cm]?js$/;
const TEST_NAME = /^(test|test-.+|.+[.\-_]test)\.[cm]?js$/;

/** @param {string} folder @param {boolean} takesAll Whether it is within a folder named `test`. @returns {string[]} */
function search(folder, takesAll) {
  return fs.readdirSync(folder).flatMap((/** @type {string} */ name) => {
    const file = path.join(folder, name);
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    if (stats?.isDirectory())
      return name === "node_modules" ? [] : search(file, takesAll || name === "test");
    return stats?.isFile() && (takesAll ? SCRIPT : TEST_NAME).test(name) ? [file] : [];
  });
}

/** @param {string} given A file, or a folder to search. */
function filesOf(given) {
  const file = path.resolve(given);
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats) {
    const advice = /[*?{]/.test(given)
      ? "\nNode 20 expands no patterns: name a folder, or leave it to the shell."
      : "";
    throw new Refusal(`Could not find '${file}'${advice}`, 1);
  }
  return stats.isDirectory() ? search(file, path.basename(file) === "test") : [file];
}

/** @param {string[]} paths Without any, the working folder is searched. */
export const findTestFiles = (paths) =>
  [...new Set((paths.length > 0 ? paths : ["."]).flatMap(filesOf))].toSorted();
