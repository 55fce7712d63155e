// The Test Anything Protocol, version 13, with the details of a result in YAML.

import { brandOf } from "../../../engine.js";
import { inspect } from "../../../inspect/inspect.js";
import { isError, wrapsThrown } from "../failure.js";

/** @type {Record<string, string>} */
const ESCAPES = { "\b": "b", "\f": "f", "\t": "t", "\n": "n", "\r": "r", "\v": "v" };

/** @param {unknown} text */
const escape = (text) =>
  String(text).replace(/[\b\f\t\n\r\v\\#]/g, (found) =>
    found in ESCAPES ? `\\\\${ESCAPES[found]}` : `\\${found}`,
  );

/** @param {string} indent @param {string} key @param {any} value @param {unknown[]} ancestors @returns {string} */
function yaml(indent, key, value, ancestors = []) {
  if (value === undefined) return "";
  const start = `${indent}${key}:`;
  if (value === null) return `${start} ~\n`;
  if (typeof value === "string" && value.includes("\n"))
    return `${start} |-\n${value.split("\n").reduce((all, line) => `${all}${indent}  ${line}\n`, "")}`;
  if (ancestors.includes(value)) return `${start} <Circular>\n`;
  if (
    typeof value !== "object" ||
    brandOf(value) === "Date" ||
    Object.hasOwn(value, inspect.custom)
  )
    return `${start} ${inspect(value, { breakLength: Infinity })}\n`;
  const inner = `${indent}  `;
  const path = [...ancestors, value];
  if (isError(value)) return `${start}\n${errorFields(inner, value, path)}`;
  const fields = Object.entries(value).map(([name, held]) => yaml(inner, name, held, path));
  return `${start}\n${fields.join("")}`;
}

/** @param {string} indent @param {any} error @param {unknown[]} ancestors */
function errorFields(indent, error, ancestors) {
  const thrown = wrapsThrown(error) ? error.cause : undefined;
  const source = isError(thrown) ? thrown : error;
  const frames = String(source.stack).match(/(?<=^ {4}at ).*/gm);
  const fields = {
    failureType: error.failureType,
    exitCode: error.exitCode,
    signal: error.signal,
    error: source.message ?? "<unknown error>",
    code: source.code ?? error.code,
    name: source.name === "Error" ? undefined : source.name,
    ...("expected" in source &&
      "actual" in source && {
        expected: source.expected,
        actual: source.actual,
        operator: source.operator,
      }),
  };
  const lines = Object.entries(fields).map(([key, value]) => yaml(indent, key, value, ancestors));
  const stack = frames?.map((frame) => `${indent}  ${frame}\n`).join("");
  return lines.join("") + (stack ? `${indent}stack: |-\n${stack}` : "");
}

/** @param {string} indent @param {any} result */
function* resultLines(indent, { name, testNumber, skip, todo, details, file, line, column }) {
  const { error } = details;
  const mark = skip ?? todo;
  const reason = typeof mark === "string" && mark ? ` ${escape(mark)}` : "";
  const directive = mark === undefined ? "" : ` # ${skip === undefined ? "TODO" : "SKIP"}${reason}`;
  yield `${indent}${error ? "not ok" : "ok"} ${testNumber} - ${escape(name)}${directive}\n`;
  const inner = `${indent}  `;
  yield [
    `${inner}---\n`,
    yaml(inner, "duration_ms", details.duration_ms),
    yaml(inner, "type", details.type),
    error && file ? yaml(inner, "location", `${file}:${line}:${column}`) : "",
    error ? errorFields(inner, error, []) : "",
    `${inner}...\n`,
  ].join("");
}

/** @returns {import("../reporters.js").Format} */
export const tapFormat = () => ({
  opening: "TAP version 13\n",
  *event({ type, data }) {
    const indent = "    ".repeat(data?.nesting ?? 0);
    if (type === "test:pass" || type === "test:fail") yield* resultLines(indent, data);
    else if (type === "test:start") yield `${indent}# Subtest: ${escape(data.name)}\n`;
    else if (type === "test:plan") yield `${indent}1..${data.count}\n`;
    else if (type === "test:diagnostic") yield `${indent}# ${escape(data.message)}\n`;
    else if (type === "test:stdout" || type === "test:stderr")
      for (const line of data.message.split(/\r?\n/)) if (line) yield `# ${escape(line)}\n`;
  },
});
