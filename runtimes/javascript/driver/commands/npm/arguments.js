// Reads npm's arguments, whose options may stand anywhere before `--`.

import { failure } from "./project.js";

/**
 * @typedef {object} Arguments
 * @property {string[]} words
 * @property {Map<string, string>} options By their long names. A flag's value is empty.
 */

/** @type {Record<string, string | undefined>} */
const LONG_NAMES = {
  "-C": "prefix",
  "-D": "save-dev",
  "-E": "save-exact",
  "-P": "save-prod",
  "-S": "save",
  "-g": "global",
  "-h": "help",
  "-p": "package",
  "-q": "quiet",
  "-s": "silent",
  "-v": "version",
  "-y": "yes",
};
const WITH_VALUE = ["depth", "loglevel", "omit", "package", "prefix"];

/**
 * @param {string[]} args
 * @param {boolean} [optionsFirst] Whether all that follows the first word belongs to a command.
 * @returns {Arguments}
 */
export function parseArguments(args, optionsFirst) {
  const rest = [...args];
  /** @type {Arguments} */
  const { words, options } = { words: [], options: new Map() };
  for (let word; (word = rest.shift()) !== undefined && word !== "--";) {
    if (!/^-./.test(word)) {
      words.push(word);
      if (optionsFirst) break;
      continue;
    }
    const [, given, attached] = /^([^=]+)=(.*)$/s.exec(word) ?? [word, word];
    const name = LONG_NAMES[given] ?? given.replace(/^--/, "");
    if (WITH_VALUE.includes(name)) {
      const value = attached ?? rest.shift();
      if (value === undefined) throw failure(`The option ${given} needs a value`);
      options.set(name, value);
    } else if (attached === undefined || attached === "true" || attached === "false") {
      options.set(attached === "false" ? `no-${name}` : name, "");
    } else {
      options.set(`${name}=${attached}`, "");
    }
  }
  if (options.get("loglevel") === "silent") options.set("silent", "");
  return { words: [...words, ...rest], options };
}
