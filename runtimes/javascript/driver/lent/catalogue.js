// `tools.search` and `tools.help`. What they print is read by a model, so it is bounded.

import { expectInteger, expectType } from "../errors/codes.js";
import { custom } from "../inspect/inspect.js";
import { defineHidden } from "../properties.js";
import { callForBytes, callForHeader } from "../services.js";
import { readJson } from "./json.js";
import { asToolError } from "./tool_error.js";

/**
 * @typedef {object} Tool
 * @property {string} server
 * @property {string} name
 * @property {string | null} description
 * @property {string} signature
 * @property {string} help
 * @property {boolean} ask
 */

const SUMMARY_LENGTH = 120;
const SIGNATURE_LENGTH = 240;
const MOST_DESCRIBED = 25;
const NAMES_LENGTH = 2000;
const USAGE =
  'Find a tool with tools.search("words"), read about it with tools.help("server.tool"), and ' +
  "call it with await tools.server.tool({ name: value }).";

/** @param {string} service @param {object} header */
function ask(service, header) {
  try {
    return readJson(callForBytes(service, header));
  } catch (error) {
    throw asToolError(error);
  }
}

/** @returns {string[]} */
export const serverNames = () => callForHeader("access", {}).servers;

/** @param {string} server @returns {Tool[]} */
export const toolsOf = (server) => ask("tools_list", { server });

/** @param {string} name As the host compares names. */
export const asIdentifier = (name) => name.replace(/\W/g, "_");

/**
 * Splits `server.tool`. Either name may have a dot of its own.
 * @param {string} name @returns {[server: string, tool?: string]}
 */
export function splitName(name) {
  if (!name.includes(".")) return [name];
  const servers = serverNames();
  if (servers.includes(name)) return [name];
  const end = servers.find((server) => name.startsWith(`${server}.`))?.length ?? name.indexOf(".");
  return [name.slice(0, end), name.slice(end + 1)];
}

/** @param {string} name */
const member = (name) => (/^[a-z_$][\w$]*$/i.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`);

/** @param {string} server @param {string} [tool] @returns {string} The code that names it. */
export const codeFor = (server, tool) =>
  `tools${member(server)}${tool === undefined ? "" : member(tool)}`;

/** @param {string} text @param {number} length */
const shortened = (text, length) =>
  text.length > length ? `${text.slice(0, length).toWellFormed()}...` : text;

/** @param {Tool} tool The host's signature, written as JavaScript calls it. */
function signatureOf({ server, name, signature }) {
  const [, fields] = /\((.*)\)$/s.exec(signature) ?? [];
  if (fields === undefined) return signature;
  return `${codeFor(server, name)}(${fields && `{ ${shortened(fields, SIGNATURE_LENGTH)} }`})`;
}

/** @param {Tool} tool */
const summaryOf = ({ description }) =>
  shortened((description ?? "").trim().replace(/\s+/g, " "), SUMMARY_LENGTH);

/** @param {Tool} tool */
const entryOf = (tool) => ({
  name: `${tool.server}.${tool.name}`,
  signature: signatureOf(tool),
  description: summaryOf(tool),
  ...(tool.ask && { ask: true }),
});

/** @param {ReturnType<typeof entryOf>} entry */
function lineOf({ signature, description, ask: asks }) {
  const remarks = [description, asks && "(Asks the user first.)"].filter(Boolean).join(" ");
  return remarks ? `${signature}  // ${remarks}` : signature;
}

export function overview() {
  const servers = serverNames();
  if (servers.length === 0) return "The operator has lent no tools.";
  return `Servers: ${shortened(servers.join(", "), NAMES_LENGTH)}. ${USAGE}`;
}

/** @this {any} */
function showMatches() {
  // Code may have put something else in the list.
  if (!this.every((/** @type {any} */ entry) => entry?.signature)) return [...this];
  const lines = this.length > 0 ? this.map(lineOf) : [`No tool matches. ${overview()}`];
  if (this.more > 0)
    lines.push(`... ${this.more} more: use other words, or tools.search(words, { limit })`);
  for (const { server, error } of this.unavailable)
    lines.push(`${server} was not searched: ${error}`);
  return lines.join("\n");
}

/** @param {string} [query] @param {number | { limit?: number }} [options] */
export function search(query = "", options = {}) {
  expectType(query, "query", "string");
  const limit = typeof options === "number" ? options : options.limit;
  if (limit !== undefined) expectInteger(limit, "limit", 1, 2 ** 31 - 1);
  const { tools, more, unavailable } = ask("tools_search", { query: query.toWellFormed(), limit });
  return defineHidden(tools.map(entryOf), {
    more,
    unavailable,
    toString: showMatches,
    [custom]: showMatches,
  });
}

/** @param {string} server */
function describeServer(server) {
  const tools = toolsOf(server);
  const heading = `${server} has ${tools.length} tool${tools.length === 1 ? "" : "s"}. ${USAGE}`;
  if (tools.length <= MOST_DESCRIBED)
    return [heading, ...tools.map(entryOf).map(lineOf)].join("\n");
  return `${heading}\n${shortened(tools.map(({ name }) => name).join(", "), NAMES_LENGTH)}`;
}

/** @param {string} server @param {string} [name] */
export function describe(server, name) {
  if (name === undefined) return describeServer(server);
  /** @type {Tool} */
  const tool = ask("tool_describe", { server, tool: name });
  if (!tool.help.startsWith(tool.signature)) return tool.help;
  return `await ${signatureOf(tool)}${tool.help.slice(tool.signature.length)}`;
}
