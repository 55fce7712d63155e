// Node's warnings about the old ways of using `fs`, each given once.

import { handlers } from "../../loop.js";

/** @type {Set<string>} */
const given = new Set();

/** @param {string} message @param {string} [code] That of a deprecation. */
export function warnOnce(message, code) {
  if (given.has(message)) return;
  given.add(message);
  const facts = code ? { name: "DeprecationWarning", code } : { name: "Warning" };
  handlers.warning(Object.assign(new Error(message), facts));
}
