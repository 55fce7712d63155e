// `npm run` and `npx`.

import { SHELL } from "../../node/child/options.js";
import { spawnSync } from "../../node/child/sync.js";
import { fs } from "../../node/fs/fs.js";
import { path } from "../../node/path.js";
import { process } from "../../node/process.js";
import { signalNumber } from "../../node/signals.js";
import { installPackages } from "./packages.js";
import { PACKAGES, ancestors, failure, installedPackage, parseSpec } from "./project.js";
import { print, requireProject } from "./project.js";

/** @typedef {import("./arguments.js").Arguments} Arguments */
/** @typedef {import("./project.js").Project} Project */

const SIGNALLED = 128;

/** @param {string} folder */
const searchPath = (folder) =>
  [
    ...ancestors(folder).map((each) => path.join(each, "node_modules/.bin")),
    process.env.PATH ?? "/usr/bin",
  ].join(":");

/** @param {string} word */
const quoted = (word) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** @param {Record<string, any>} result Of `spawnSync`. @returns {number} */
function statusOf({ error, status, signal }) {
  if (error) throw failure(error.message);
  return status ?? SIGNALLED + signalNumber(signal);
}

/** @param {Project} project @param {string} name @param {string[]} args @param {boolean} silent */
function runScript({ folder, fields }, name, args, silent) {
  const script = fields.scripts[name];
  const heading = fields.name && fields.version ? `${fields.name}@${fields.version} ` : "";
  const shown = [script.trim().replaceAll("\n", "\n> "), ...args].join(" ");
  if (!silent) print(`\n> ${heading}${name}\n> ${shown}\n`);
  const env = {
    ...process.env,
    PATH: searchPath(folder),
    INIT_CWD: process.cwd(),
    NODE: process.execPath,
    npm_lifecycle_event: name,
    npm_lifecycle_script: script,
    npm_package_json: path.join(folder, "package.json"),
    npm_package_name: fields.name,
    npm_package_version: fields.version,
  };
  for (const [key, value] of Object.entries(fields.config ?? {}))
    env[`npm_package_config_${key}`] = value;
  const line = [script, ...args.map(quoted)].join(" ");
  return statusOf(
    spawnSync(SHELL, ["-c", line], { argv0: "sh", cwd: folder, env, stdio: "inherit" }),
  );
}

/** @param {Arguments} given */
export function run({ words: [name, ...args], options }) {
  const project = requireProject();
  const scripts = (project.fields.scripts = { __proto__: null, ...project.fields.scripts });
  if (name === undefined) {
    if (Object.keys(scripts).length > 0) print("Scripts available via `npm run`:");
    for (const [each, script] of Object.entries(scripts)) print(`  ${each}\n    ${script}`);
    return;
  }
  if (name === "start" && fs.existsSync(`${project.folder}/server.js`))
    scripts.start ??= "node server.js";
  if (typeof scripts[name] !== "string") {
    if (options.has("if-present")) return;
    throw failure(`Missing script: "${name}"\nTo see a list of scripts, run: npm run`);
  }
  const steps = options.has("ignore-scripts") ? [name] : [`pre${name}`, name, `post${name}`];
  for (const step of steps.filter((each) => typeof scripts[each] === "string")) {
    process.exitCode = runScript(project, step, step === name ? args : [], options.has("silent"));
    if (process.exitCode !== 0) return;
  }
}

/** @param {string} name @returns {string[] | undefined} What runs the package's own command. */
function commandOfPackage(name) {
  const { bin } = installedPackage(name) ?? {};
  const files = typeof bin === "string" ? [bin] : [...new Set(Object.values(bin ?? {}))];
  const file = files.length === 1 ? files[0] : bin?.[path.basename(name)];
  return file && [process.execPath, path.join(PACKAGES, name, file)];
}

/** @param {string} name @param {string} folders */
const findCommand = (name, folders) =>
  (name.includes("/") ? [name] : folders.split(":").map((folder) => path.join(folder, name))).find(
    (file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile(),
  );

/** @param {Arguments} given */
export function execute({ words: [spec, ...args], options }) {
  if (spec === undefined) throw failure("Name the command to run, as in: npx tsc --version");
  const { name, version } = parseSpec(spec);
  const env = { ...process.env, PATH: searchPath(process.cwd()) };
  const find = () => {
    const file = version === undefined ? findCommand(name, env.PATH) : undefined;
    return file ? [file] : commandOfPackage(name);
  };
  const named = options.get("package");
  const fits = version === undefined || installedPackage(name)?.version === version;
  if (options.has("yes") && (named || !fits || !find())) {
    installPackages([parseSpec(named ?? spec)]);
  } else if (!fits || (named && !installedPackage(named))) {
    throw failure(`npx installs a package only with --yes. Or run: npm install ${named ?? spec}`);
  }
  const [file, ...first] = find() ?? [];
  if (file === undefined)
    throw failure(`There is no command "${name}". Add its package with npm install, or pass --yes`);
  process.exitCode = statusOf(spawnSync(file, [...first, ...args], { env, stdio: "inherit" }));
}
