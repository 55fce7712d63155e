// `util.parseEnv`: the text of a `.env` file.

import { expectType } from "../errors/codes.js";

const ENTRY = /^[ \t]*(?:export +)?([^#=\s][^=\n]*?)[ \t]*=[ \t]*(?:(["'`])(.*?)\2|([^#\n]*))/gms;

/** @param {string} text @returns {Record<string, string>} */
export function parseEnv(text) {
  expectType(text, "content", "string");
  const entries = Array.from(
    text
      .replace(/^\uFEFF/, "")
      .replace(/\r\n?/g, "\n")
      .matchAll(ENTRY),
    ([, name, quote, quoted, bare]) => [
      name,
      quote === '"' ? quoted.replaceAll("\\n", "\n") : (quoted ?? bare.trim()),
    ],
  );
  return Object.fromEntries(entries.toSorted(([a], [b]) => Number(a > b) - Number(a < b)));
}
