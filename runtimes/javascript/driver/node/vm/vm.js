// `vm`. Compiled code belongs to one realm, so a script is checked when it is made, and compiled
// again each time that it runs.

import {
  expectInteger,
  expectObject,
  expectType,
  invalidType,
  unavailable,
} from "../../errors/codes.js";
import { host } from "../../host.js";
import { DONT_CONTEXTIFY, contextify, isContext, realmOf } from "./contexts.js";
import { explainRefusal } from "./global.js";
import { mainRealm } from "./realm.js";
import { MAIN_LOADER, Source } from "./source.js";

/** What `runInNewContext` calls the options of its context. */
const NEW_CONTEXT = ["contextName", "contextOrigin", "contextCodeGeneration"];
const SOURCE_MAP = /^\s*\/\/[#@] sourceMappingURL=(\S+)\s*$/gm;

/** @param {any} options @returns {any} */
const withName = (options = {}) => (typeof options === "string" ? { filename: options } : options);

/** @param {unknown} code @param {any} options */
const sourceOf = (code, options) =>
  new Source(`${code}`, withName(options), "evalmachine.<anonymous>");

/** @param {any} context */
function expectContext(context) {
  isContext(context, "contextifiedObject");
  return realmOf(context, "contextifiedObject", "an vm.Context");
}

/** @param {Source} source @param {import("./realm.js").Realm} realm @param {any} options */
function run(source, realm, options = {}) {
  expectObject(options, "options");
  const { timeout, displayErrors = true, breakOnSigint = false } = options;
  if (timeout !== undefined) expectInteger(timeout, "options.timeout", 1, 2 ** 32 - 1);
  expectType(displayErrors, "options.displayErrors", "boolean");
  expectType(breakOnSigint, "options.breakOnSigint", "boolean");
  if (breakOnSigint)
    throw unavailable("vm's breakOnSigint", "a signal cannot stop a script. Use timeout");
  const evaluate = () => source.evaluate(realm, { run: true });
  try {
    return timeout === undefined ? evaluate() : host.callWithin(evaluate, timeout);
  } catch (error) {
    explainRefusal(error);
    throw displayErrors ? source.decorate(error) : error;
  }
}

class Script {
  #source;

  /** @param {unknown} code @param {any} [options] */
  constructor(code, options) {
    const source = (this.#source = sourceOf(code, options));
    try {
      source.evaluate(mainRealm, { run: false });
    } catch (error) {
      throw source.decorate(error);
    }
    const mayName = source.code.includes("sourceMappingURL=");
    this.sourceMapURL = mayName ? [...source.code.matchAll(SOURCE_MAP)].at(-1)?.[1] : undefined;
    Object.assign(this, source.describeCache());
  }

  /** @param {any} script */
  static #sourceOf(script) {
    if (Object(script) === script && #source in script) return script.#source;
    throw new TypeError("Illegal invocation");
  }

  createCachedData() {
    return Script.#sourceOf(this).createCache();
  }

  /** @param {object} [options] */
  runInThisContext(options) {
    return run(Script.#sourceOf(this), mainRealm, options);
  }

  /** @param {object} context @param {object} [options] */
  runInContext(context, options) {
    return run(Script.#sourceOf(this), expectContext(context), options);
  }

  /** @param {object} [object] @param {object} [options] */
  runInNewContext(object, options) {
    const context = contextify(object === undefined ? {} : object, options ?? {}, NEW_CONTEXT);
    return this.runInContext(context, options);
  }
}

/** @param {any} list @param {string} name @param {(item: any, name: string) => void} check */
function expectList(list, name, check) {
  if (!Array.isArray(list)) throw invalidType(name, "an instance of Array", list);
  list.forEach((item, at) => check(item, `${name}[${at}]`));
}

/** @param {string} code @param {string[]} [parameters] @param {any} [options] */
function compileFunction(code, parameters = [], options = {}) {
  expectType(code, "code", "string");
  expectList(parameters, "params", (item, name) => expectType(item, name, "string"));
  const source = new Source(code, options, "<anonymous>");
  const { parsingContext, contextExtensions: scopes = [] } = options;
  expectList(scopes, "options.contextExtensions", expectObject);
  const realm =
    parsingContext === undefined
      ? mainRealm
      : realmOf(parsingContext, "options.parsingContext", "an instance of Context");
  const withs = scopes.map(
    (/** @type {unknown} */ _, /** @type {number} */ at) => `with (this[${at}]) `,
  );
  // In square brackets, since code that closes its function too early mostly goes on with `)`.
  const before = `(function () { ${withs.join("")}return [function (${parameters.join(", ")}) {`;
  try {
    const [compiled] = Reflect.apply(
      source.evaluate(realm, { run: true, before, after: "\n}] })" }),
      scopes,
      [],
    );
    return Object.assign(compiled, source.describeCache());
  } catch (error) {
    throw source.decorate(error);
  }
}

export const vm = {
  Script,
  /** @param {object} [object] @param {object} [options] */
  createContext: (object = {}, options = {}) =>
    contextify(object, options, ["name", "origin", "codeGeneration"]),
  /** @param {unknown} code @param {any} [options] */
  createScript: (code, options) => new Script(code, options),
  /** @param {unknown} code @param {object} context @param {any} [options] */
  runInContext: (code, context, options) =>
    run(sourceOf(code, options), expectContext(context), withName(options)),
  /** @param {unknown} code @param {object} [object] @param {any} [options] */
  runInNewContext(code, object = {}, options) {
    const context = contextify(object, withName(options), NEW_CONTEXT);
    return run(sourceOf(code, options), expectContext(context), withName(options));
  },
  /** @param {unknown} code @param {any} [options] */
  runInThisContext: (code, options) => run(sourceOf(code, options), mainRealm, withName(options)),
  /** @param {object} object */
  isContext: (object) => isContext(object),
  compileFunction,
  async measureMemory() {
    throw unavailable("vm.measureMemory", "use process.memoryUsage");
  },
  constants: Object.freeze({
    __proto__: null,
    USE_MAIN_CONTEXT_DEFAULT_LOADER: MAIN_LOADER,
    DONT_CONTEXTIFY,
  }),
};
