// JUnit's XML.

import { inspect } from "../../../inspect/inspect.js";
import { os } from "../../os.js";

/** @typedef {{ xml: string, isTest?: boolean, failed?: boolean, skipped?: boolean }} Written */

/** @param {unknown} text */
const escape = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** @param {number} depth @param {string} tag @param {Record<string, unknown>} attributes @param {string} [content] */
function element(depth, tag, attributes, content) {
  const indent = "\t".repeat(depth);
  const pairs = Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(
      ([key, value]) => ` ${key}="${escape(value).replaceAll("\n", "").replaceAll('"', "&quot;")}"`,
    );
  const start = `${indent}<${tag}${pairs.join("")}`;
  return content ? `${start}>\n${content}${indent}</${tag}>\n` : `${start}/>\n`;
}

/** @param {any} result @param {Written[]} children @returns {Written} */
function write({ name, nesting, skip, todo, details: { duration_ms, error } }, children) {
  const depth = nesting + 1;
  const heading = { name, time: (duration_ms / 1000).toFixed(6) };
  const outcome = { isTest: true, failed: Boolean(error), skipped: Boolean(skip ?? todo) };
  const tests = children.filter(({ isTest }) => isTest);
  const own = [
    skip && element(depth + 1, "skipped", { type: "skipped", message: skip }),
    todo && element(depth + 1, "skipped", { type: "todo", message: todo }),
    error &&
      element(
        depth + 1,
        "failure",
        { type: error.failureType, message: error.message },
        `${escape(inspect(error, { breakLength: Infinity }))}\n`,
      ),
  ];
  const content = children.map(({ xml }) => xml).join("");
  if (tests.length === 0) {
    const attributes = { ...heading, classname: "test", failure: error?.message };
    return { ...outcome, xml: element(depth, "testcase", attributes, content + own.join("")) };
  }
  const counts = {
    disabled: 0,
    errors: 0,
    tests: tests.length,
    failures: tests.filter(({ failed }) => failed).length,
    skipped: tests.filter(({ skipped }) => skipped).length,
    hostname: os.hostname(),
  };
  return { ...outcome, xml: element(depth, "testsuite", { ...heading, ...counts }, content) };
}

/** @returns {import("../reporters.js").Format} */
export function junitFormat() {
  /** @type {Written[][]} What is in the document, and in each test that has no result yet. */
  const levels = [[]];
  return {
    opening: '<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n',
    event({ type, data }) {
      if (type === "test:start") {
        levels.push([]);
      } else if (type === "test:pass" || type === "test:fail") {
        const written = write(data, (levels.length > 1 && levels.pop()) || []);
        levels.at(-1)?.push(written);
      } else if (type === "test:diagnostic") {
        const comment = String(data.message).replaceAll("--", "&#45;&#45;");
        levels.at(-1)?.push({ xml: `${"\t".repeat(data.nesting + 1)}<!-- ${comment} -->\n` });
      }
      return [];
    },
    end: () => [...levels[0].map(({ xml }) => xml), "</testsuites>\n"],
  };
}
