// The commands `npm` and `npx`. The host installs packages, so npm itself would be of no use here.

import { process } from "../../node/process.js";
import { parseArguments } from "./arguments.js";
import { init, install, list } from "./packages.js";
import { PACKAGES, failure, print } from "./project.js";
import { execute, run } from "./scripts.js";

/** @typedef {import("./arguments.js").Arguments} Arguments */
/** @typedef {{ names: string, options: string, action: (given: Arguments) => void }} Subcommand */

/** The one that comes with this version of Node. */
const VERSION = "10.8.2";

const USAGE = `In this sandbox npm has these commands:

  npm install [NAME[@VERSION]...]   add packages, or those of package.json, to ${PACKAGES}
  npm ls [NAME...]                  list the installed packages
  npm root                          print the folder that they are in
  npm init -y                       write a package.json
  npm run [SCRIPT] [-- ARGS]        run a script of package.json; also npm test and npm start
  npx [--yes] COMMAND [ARGS]        run an installed command; also npm exec`;

/** Any command takes these. Most turn off what is never done here. */
const COMMON_OPTIONS = `prefix silent quiet loglevel no-audit no-fund no-progress no-color
  no-update-notifier no-package-lock`;

/** @param {string} name @returns {Subcommand} */
const script = (name) => ({
  names: name === "test" ? "test t" : name,
  options: "if-present ignore-scripts",
  action: ({ words, options }) => run({ words: [name, ...words], options }),
});

/** @type {Subcommand} */
const EXEC = { names: "exec x", options: "yes no no-install package", action: execute };

/** @type {Subcommand[]} */
const SUBCOMMANDS = [
  {
    names: "install i add",
    options: `save save-dev save-prod save-exact no-save global production omit ignore-scripts
      prefer-offline legacy-peer-deps force yes`,
    action: install,
  },
  { names: "ls list", options: "global depth json", action: list },
  { names: "root", options: "global", action: () => print(PACKAGES) },
  { names: "init", options: "yes", action: init },
  { names: "run run-script", options: "if-present ignore-scripts", action: run },
  script("test"),
  script("start"),
  EXEC,
];

/** @param {Subcommand | undefined} subcommand @param {Arguments} given @param {string} [name] */
function perform(subcommand, { words, options }, name) {
  if (options.has("version")) return print(VERSION);
  if (options.has("help") || name === "help") return print(USAGE);
  if (!subcommand) throw failure(name ? `There is no "npm ${name}". ${USAGE}` : USAGE);
  const known = `${COMMON_OPTIONS} ${subcommand.options}`.split(/\s+/);
  const unknown = [...options.keys()].find((option) => !known.includes(option));
  if (unknown !== undefined) {
    const option = unknown.startsWith("-") ? unknown : `--${unknown}`;
    throw failure(`npm ${name} has no option ${option} in this sandbox`);
  }
  try {
    if (options.has("prefix")) process.chdir(options.get("prefix"));
    return subcommand.action({ words, options });
  } catch (error) {
    throw Object(error).syscall ? failure(Object(error).message) : error;
  }
}

/** @param {string[]} args */
export function npm(args) {
  const { words, options } = parseArguments(args);
  const name = words.shift();
  const subcommand = SUBCOMMANDS.find(({ names }) => names.split(" ").includes(name ?? ""));
  perform(subcommand, { words, options }, name);
}

/** @param {string[]} args */
export const npx = (args) => perform(EXEC, parseArguments(args, true), "exec");
