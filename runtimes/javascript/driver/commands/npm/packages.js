// `npm install`, `npm ls` and `npm init`.

import { fs } from "../../node/fs/fs.js";
import { path } from "../../node/path.js";
import { process } from "../../node/process.js";
import { callForHeader } from "../../services.js";
import { PACKAGES, failure, findProject, installedNames, installedPackage } from "./project.js";
import { parseSpec, print, projectIn, requireProject } from "./project.js";

/** @typedef {import("./arguments.js").Arguments} Arguments */
/** @typedef {import("./project.js").Project} Project */
/** @typedef {{ name: string, version?: string }} Wanted */

/** @param {string} text */
const warn = (text) => void process.stderr.write(`npm warn ${text}\n`);

/** @param {Project} project @param {Arguments["options"]} options @returns {Wanted[]} */
function dependenciesOf({ folder, fields }, options) {
  const production =
    options.has("production") ||
    options.get("omit") === "dev" ||
    process.env.NODE_ENV === "production";
  if (!options.has("silent")) {
    if (fs.existsSync(`${folder}/package-lock.json`))
      warn("package-lock.json is not read: the versions are those that package.json allows");
    if (fields.optionalDependencies) warn("optionalDependencies are left out");
    for (const name of ["preinstall", "install", "postinstall", "prepare"]) {
      if (fields.scripts?.[name] && !options.has("ignore-scripts"))
        warn(`the script "${name}" is not run by an install: use npm run ${name}`);
    }
  }
  if (fields.workspaces) throw failure("Workspaces are not available in this sandbox");
  const all = { ...(production ? {} : fields.devDependencies), ...fields.dependencies };
  return Object.entries(all).map(([name, version]) => ({ name, version: `${version}` || "*" }));
}

/** @param {Project} project @param {Wanted[]} wanted @param {Arguments["options"]} options */
function saveDependencies({ fields, save }, wanted, options) {
  for (const { name } of wanted) {
    const version = installedPackage(name)?.version;
    if (!version) continue;
    const forDevelopment =
      options.has("save-dev") || (!options.has("save-prod") && fields.devDependencies?.[name]);
    const [field, other] = forDevelopment
      ? ["devDependencies", "dependencies"]
      : ["dependencies", "devDependencies"];
    const all = { ...fields[field], [name]: options.has("save-exact") ? version : `^${version}` };
    fields[field] = Object.fromEntries(Object.entries(all).sort(([a], [b]) => (a < b ? -1 : 1)));
    if (fields[other]) delete fields[other][name];
  }
  save();
}

/** @param {Wanted[]} packages @returns {{ added: Wanted[], notices: string[] }} */
export function installPackages(packages) {
  try {
    return callForHeader("install", { language: "node", packages });
  } catch (error) {
    throw failure(Object(error).message);
  }
}

/** @param {Arguments} given */
export function install({ words, options }) {
  const project = options.has("global") ? undefined : findProject();
  const wanted =
    words.length > 0 ? words.map(parseSpec) : dependenciesOf(requireProject(), options);
  const { added, notices } =
    wanted.length > 0 ? installPackages(wanted) : { added: [], notices: [] };
  if (project && words.length > 0 && !options.has("no-save"))
    saveDependencies(project, wanted, options);
  if (options.has("silent")) return;
  for (const notice of notices) process.stderr.write(`npm notice ${notice}\n`);
  print(
    added.length > 0
      ? `\nadded ${added.length} package${added.length > 1 ? "s" : ""}`
      : "\nup to date",
  );
  print(`Packages are in ${PACKAGES}, not ./node_modules, and are found from any folder.`);
}

/** @param {Arguments} given */
export function list({ words, options }) {
  if ((options.get("depth") ?? "0") !== "0")
    throw failure("npm ls shows only the top level in this sandbox: use --depth=0");
  const versioned = words.find((word) => parseSpec(word).version !== undefined);
  if (versioned) throw failure(`npm ls takes only names in this sandbox, and not ${versioned}`);
  const found = installedNames()
    .filter((name) => words.length === 0 || words.includes(name))
    .map((name) => ({ name, version: installedPackage(name)?.version }));
  if (words.length > 0 && found.length === 0) process.exitCode = 1;
  if (options.has("json")) {
    const dependencies = Object.fromEntries(found.map(({ name, version }) => [name, { version }]));
    return print(JSON.stringify(found.length > 0 ? { dependencies } : {}, null, 2));
  }
  const rows =
    found.length > 0 ? found.map(({ name, version }) => `${name}@${version}`) : ["(empty)"];
  const tree = rows.map((row, at) => `${at === rows.length - 1 ? "└" : "├"}── ${row}\n`);
  return print(`${path.dirname(PACKAGES)}\n${tree.join("")}`);
}

/** @param {Arguments} given */
export function init({ words, options }) {
  if (words.length > 0 || !options.has("yes"))
    throw failure(
      "npm init asks no questions and runs no initializer in this sandbox: use npm init -y",
    );
  const folder = process.cwd();
  const existing = projectIn(folder)?.fields;
  const usual = {
    name: path.basename(folder).replaceAll(" ", "-").toLowerCase(),
    version: "1.0.0",
    description: "",
    main: "index.js",
    scripts: { test: 'echo "Error: no test specified" && exit 1' },
    keywords: [],
    author: "",
    license: "ISC",
  };
  const text = `${JSON.stringify({ ...existing, ...usual, ...existing }, null, 2)}\n`;
  const file = path.join(folder, "package.json");
  fs.writeFileSync(file, text);
  if (!options.has("silent")) print(`Wrote to ${file}:\n\n${text}\n`);
}
