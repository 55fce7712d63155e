// Reads the options of `node`.

import { Refusal } from "./refusal.js";

/**
 * @typedef {object} Options
 * @property {string} [code] Given with `-e` or `-p`.
 * @property {"module" | "commonjs"} [inputType]
 * @property {string[]} requires
 * @property {string[]} imports
 * @property {string[]} envFiles
 * @property {string[]} disabledWarnings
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
const FLAGS = [
  "--check",
  "--enable-source-maps",
  "--help",
  "--no-deprecation",
  "--no-warnings",
  "--test",
  "--version",
];
const TEST_FLAGS = ["--test-force-exit", "--test-only"];
const TEST_OPTION =
  /^--test-(concurrency|name-pattern|reporter|reporter-destination|shard|timeout)$/;
/** @type {Record<string, string | undefined>} Options that a project's script may well have. */
const IMPOSSIBLE = {
  "--experimental-test-coverage": "the engine cannot measure coverage. Run the tests without it",
  "--experimental-test-module-mocks": "modules cannot be mocked. Use mock.method",
  "--watch": "no process outlives its cell. Run the command again instead",
};
/** These ask for what is so here in any case. The heap's only limit is the cell's memory. */
const ALWAYS_MET =
  /^--(experimental-(detect-module|json-modules|modules|require-module|strip-types|transform-types)|max-old-space-size=\d+|unhandled-rejections=throw)$/;

export const USAGE = `Usage: node [options] [script | -e code | -] [arguments]

  -e, --eval CODE        run the code
  -p, --print [CODE]     run the code, and print its value
  -c, --check            check the syntax, and run nothing
  -r, --require MODULE   load a module first
  --import MODULE        import a module first
  --env-file FILE        set the variables that the file gives, unless they are set
  --input-type TYPE      take code that is not a file as "module" or "commonjs"
  --disable-warning NAME print no warnings of that type or code
  --no-deprecation       print no warnings of deprecation
  --no-warnings          print no warnings
  --test [PATH...]       run the test files in those paths, or in this folder
  --test-name-pattern RE run the tests whose names match
  --test-only            run the tests marked "only"
  --test-reporter NAME   tap, spec, dot, junit or a module
  --test-reporter-destination FILE, --test-concurrency N, --test-shard I/N,
  --test-timeout MS, --test-force-exit
  -v, --version          print the version
`;

/** @type {Map<string, string[]>} This process's options for `node:test`, each with its values. */
export const testOptions = new Map();

/** @param {string[]} words Options of `node`. @returns {string[]} Those that a test file inherits. */
export const withoutTestOptions = (words) =>
  words.filter((word, at) => !/^--test($|[-_])/.test(word) && !TEST_OPTION.test(words[at - 1]));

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
  } else if (name === "--env-file") {
    options.envFiles.push(value());
  } else if (name === "--disable-warning") {
    options.disabledWarnings.push(value());
  } else if (name === "--input-type") {
    const type = value();
    if (type !== "module" && type !== "commonjs")
      throw misuse('--input-type must be "module" or "commonjs"');
    options.inputType = type;
  } else if (TEST_OPTION.test(name)) {
    testOptions.set(name, [...(testOptions.get(name) ?? []), value()]);
  } else if (TEST_FLAGS.includes(name) && attached === undefined) {
    testOptions.set(name, []);
  } else if (IMPOSSIBLE[name]) {
    throw misuse(`${name} is not available in this sandbox: ${IMPOSSIBLE[name]}`);
  } else if (FLAGS.includes(name) && attached === undefined) {
    options.flags.add(name);
  } else if (!ALWAYS_MET.test(word.replaceAll("_", "-"))) {
    throw misuse(`bad option: ${word}\nThis node has only the options that --help lists.`);
  }
}

/** @param {string[]} args @param {string} [setting] The value of `NODE_OPTIONS`. @returns {Options} */
export function parseOptions(args, setting = "") {
  /** @type {Options} */
  const options = {
    requires: [],
    imports: [],
    envFiles: [],
    disabledWarnings: [],
    flags: new Set(),
    rest: [...args],
  };
  const preset = (setting.match(/(?:"[^"]*"|\S)+/g) ?? []).map((word) => word.replaceAll('"', ""));
  while (preset.length > 0) takeOption(options, preset);
  if (options.code !== undefined) throw misuse("--eval is not allowed in NODE_OPTIONS");
  if (options.flags.has("--test")) throw misuse("--test is not allowed in NODE_OPTIONS");
  const { rest } = options;
  while (/^-./s.test(rest[0] ?? "") && rest[0] !== "--") takeOption(options, rest);
  if (rest[0] === "--") rest.shift();
  if (options.code !== undefined && options.flags.has("--check"))
    throw misuse("either --check or --eval can be used, not both");
  const other = options.code === undefined ? options.flags.has("--check") && "--check" : "--eval";
  if (other && options.flags.has("--test"))
    throw misuse(`either --test or ${other} can be used, not both`);
  return options;
}
