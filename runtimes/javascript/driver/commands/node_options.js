// Reads the options of `node`.

import { Refusal } from "./refusal.js";

/**
 * @typedef {object} Options
 * @property {string} [code] Given with `-e` or `-p`.
 * @property {"module" | "commonjs"} [inputType]
 * @property {string[]} requires
 * @property {string[]} imports
 * @property {Set<string>} flags The long names of the options that take no value.
 * @property {string[]} rest The script, if there is one, and its arguments.
 */

const INVALID_ARGUMENT = 9;

/** @type {Record<string, string | undefined>} */
const LONG_NAMES = {
  "-c": "--check",
  "-e": "--eval",
  "-h": "--help",
  "-p": "--print",
  "-r": "--require",
  "-v": "--version",
};
const FLAGS = ["--check", "--help", "--no-deprecation", "--no-warnings", "--version"];
/** These ask for what is so here in any case. The heap's only limit is the cell's memory. */
const ALWAYS_MET =
  /^--(experimental-(detect-module|json-modules|modules|require-module|strip-types|transform-types)|max-old-space-size=\d+|unhandled-rejections=throw)$/;

export const USAGE = `Usage: node [options] [script | -e code | -] [arguments]

  -e, --eval CODE        run the code
  -p, --print [CODE]     run the code, and print its value
  -c, --check            check the syntax, and run nothing
  -r, --require MODULE   load a module first
  --import MODULE        import a module first
  --input-type TYPE      take code that is not a file as "module" or "commonjs"
  --no-deprecation       print no warnings of deprecation
  --no-warnings          print no warnings
  -v, --version          print the version
`;

/** @param {string} message */
export const misuse = (message) => new Refusal(`node: ${message}`, INVALID_ARGUMENT);

/**
 * Takes the option at the front of `rest`, with its value.
 * @param {Options} options @param {string[]} rest
 */
function takeOption(options, rest) {
  const word = /** @type {string} */ (rest.shift());
  const [, given, attached] = /^(--[^=]+)=(.*)$/s.exec(word) ?? [word, word];
  const name = LONG_NAMES[given] ?? given.replaceAll("_", "-");
  const follows = rest.length > 0 && !rest[0].startsWith("-");
  function value() {
    if (attached === undefined && !follows) throw misuse(`${given} requires an argument`);
    return attached ?? /** @type {string} */ (rest.shift()).replace(/^\\-/, "-");
  }
  if (name === "--print" || name === "-pe") {
    options.flags.add("--print");
    if (follows || name === "-pe") options.code = value();
  } else if (name === "--eval") {
    options.code = value();
  } else if (name === "--require") {
    options.requires.push(value());
  } else if (name === "--import") {
    options.imports.push(value());
  } else if (name === "--input-type") {
    const type = value();
    if (type !== "module" && type !== "commonjs")
      throw misuse('--input-type must be "module" or "commonjs"');
    options.inputType = type;
  } else if (FLAGS.includes(name) && attached === undefined) {
    options.flags.add(name);
  } else if (!ALWAYS_MET.test(word.replaceAll("_", "-"))) {
    throw misuse(`bad option: ${word}\nThis node has only the options that --help lists.`);
  }
}

/** @param {string[]} args @param {string} [setting] The value of `NODE_OPTIONS`. @returns {Options} */
export function parseOptions(args, setting = "") {
  /** @type {Options} */
  const options = { requires: [], imports: [], flags: new Set(), rest: [...args] };
  const preset = (setting.match(/(?:"[^"]*"|\S)+/g) ?? []).map((word) => word.replaceAll('"', ""));
  while (preset.length > 0) takeOption(options, preset);
  if (options.code !== undefined) throw misuse("--eval is not allowed in NODE_OPTIONS");
  const { rest } = options;
  while (/^-./s.test(rest[0] ?? "") && rest[0] !== "--") takeOption(options, rest);
  if (rest[0] === "--") rest.shift();
  if (options.code !== undefined && options.flags.has("--check"))
    throw misuse("either --check or --eval can be used, not both");
  return options;
}
