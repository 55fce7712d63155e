// What npm works on: the nearest package.json, and the session's installed packages.

import { fs } from "../../node/fs/fs.js";
import { path } from "../../node/path.js";
import { process } from "../../node/process.js";
import { Refusal } from "../refusal.js";

export const PACKAGES = "/packages/node_modules";

/** @typedef {{ folder: string, fields: Record<string, any>, save: () => void }} Project */

/** @param {string} message */
export const failure = (message, status = 1) =>
  new Refusal(message.replace(/^/gm, "npm error "), status);

/** @param {string} text */
export const print = (text) => void process.stdout.write(`${text}\n`);

/** @param {string} folder @returns {string[]} It, and each folder above it. */
export const ancestors = (folder) =>
  folder === "/" ? [folder] : [folder, ...ancestors(path.dirname(folder))];

/** @param {string} folder @returns {Project | undefined} */
export function projectIn(folder) {
  const file = path.join(folder, "package.json");
  if (!fs.existsSync(file)) return undefined;
  const text = fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "");
  try {
    const fields = Object(JSON.parse(text));
    const indent = /^\s*\{\r?\n([ \t]+)/.exec(text)?.[1] ?? 2;
    const save = () => fs.writeFileSync(file, `${JSON.stringify(fields, null, indent)}\n`);
    return { folder, fields, save };
  } catch (error) {
    throw failure(`code EJSONPARSE\nInvalid ${file}: ${Object(error).message}`);
  }
}

export function findProject() {
  const folder = ancestors(process.cwd()).find((each) => fs.existsSync(`${each}/package.json`));
  return folder === undefined ? undefined : projectIn(folder);
}

export function requireProject() {
  const project = findProject();
  if (project) return project;
  const message = `code ENOENT\nThere is no package.json in ${process.cwd()} or above it`;
  throw failure(message, 254);
}

/** @param {string} name @returns {Record<string, any> | undefined} Its package.json. */
export const installedPackage = (name) => projectIn(`${PACKAGES}/${name}`)?.fields;

/** @returns {string[]} */
export function installedNames() {
  /** @param {string} folder @returns {string[]} */
  const list = (folder) => (fs.existsSync(folder) ? fs.readdirSync(folder) : []);
  return list(PACKAGES).flatMap((name) =>
    name.startsWith("@") ? list(`${PACKAGES}/${name}`).map((inner) => `${name}/${inner}`) : [name],
  );
}

/** @param {string} spec Such as `@scope/name@^2`. @returns {{ name: string, version?: string }} */
export function parseSpec(spec) {
  const at = spec.indexOf("@", 1);
  return at < 0 ? { name: spec } : { name: spec.slice(0, at), version: spec.slice(at + 1) };
}
