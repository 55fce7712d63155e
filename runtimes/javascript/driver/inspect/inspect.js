// `util.inspect`: the text that Node shows for a value.

import { host } from "../host.js";
import { enumerableKeys } from "../properties.js";
import { layOut } from "./layout.js";
import { colors, escapeControls, formatPrimitive, paint, quote, styles } from "./primitives.js";
import { prefixOf, shapeOf } from "./shapes.js";

export const custom = Symbol.for("nodejs.util.inspect.custom");

export const BUILT_IN_CLASSES = new Set(Object.getOwnPropertyNames(globalThis));

const defaultOptions = {
  showHidden: false,
  depth: /** @type {number} */ (2),
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10000,
  breakLength: 80,
  compact: /** @type {number | boolean} */ (3),
  sorted: /** @type {boolean | ((a: string, b: string) => number)} */ (false),
  getters: /** @type {boolean | string} */ (false),
  numericSeparator: false,
};

/**
 * @typedef {object} Progress
 * @property {(text: string, style: string) => string} stylize
 * @property {number} indentation
 * @property {number} latestLevel The depth of the object that was opened last.
 * @property {object[]} ancestors
 * @property {Map<object, number>} circular
 * @property {object} given The caller's own options.
 * @typedef {typeof defaultOptions & Progress} Context
 */

/** @param {any} value @returns {string | null} */
function constructorName(value) {
  for (let link = value; link !== null; link = Object.getPrototypeOf(link)) {
    const maker = Object.getOwnPropertyDescriptor(link, "constructor")?.value;
    if (typeof maker !== "function" || maker.name === "") continue;
    if (Object.prototype.isPrototypeOf.call(maker.prototype ?? {}, value))
      return String(maker.name);
  }
  const prototype = Object.getPrototypeOf(value);
  if (prototype === null) return null;
  const inherited =
    constructorName(prototype) ?? inspect(prototype, { customInspect: false, depth: -1 });
  return `Object <${inherited}>`;
}

/** @param {Context} context @param {any} value @param {number} level @param {number} [by] */
export function formatIndented(context, value, level, by = 2) {
  context.indentation += by;
  const text = formatValue(context, value, level);
  context.indentation -= by;
  return text;
}

/**
 * @param {Context} context
 * @param {any} owner
 * @param {PropertyDescriptor} descriptor
 * @param {number} level
 */
export function formatSlot(context, owner, { value, get, set }, level) {
  if (!get)
    return set ? context.stylize("[Setter]", "special") : formatIndented(context, value, level);
  const label = set ? "Getter/Setter" : "Getter";
  if (context.getters !== true && context.getters !== (set ? "set" : "get")) {
    return context.stylize(`[${label}]`, "special");
  }
  try {
    const got = get.call(owner);
    const text = formatIndented(context, got, level);
    return got !== null && typeof got === "object" ? `[${label}] ${text}` : `[${label}: ${text}]`;
  } catch (error) {
    return `[${label}: <Inspection threw (${/** @type {Error} */ (error).message})>]`;
  }
}

/** @param {Context} context @param {string | symbol} key @param {boolean | undefined} enumerable */
function formatKey(context, key, enumerable) {
  if (typeof key === "symbol") return `[${context.stylize(escapeControls(String(key)), "symbol")}]`;
  if (key === "__proto__") return "['__proto__']";
  if (!enumerable) return `[${escapeControls(key)}]`;
  return /^[a-zA-Z_]\w*$/.test(key) ? key : context.stylize(quote(key), "string");
}

/** @param {Context} context @param {any} owner @param {string | symbol} key @param {number} level @param {object} [holder] */
function formatProperty(context, owner, key, level, holder = owner) {
  let descriptor;
  try {
    descriptor = Object.getOwnPropertyDescriptor(holder, key);
  } catch {
    // Only a module's namespace refuses, for an export that has no value yet.
    return `${formatKey(context, key, true)}: ${context.stylize("<uninitialized>", "special")}`;
  }
  descriptor ??= { value: owner[key], enumerable: true };
  const name = formatKey(context, key, descriptor.enumerable);
  if (context.compact !== true || descriptor.value === undefined) {
    return `${name}: ${formatSlot(context, owner, descriptor, level)}`;
  }
  const text = formatIndented(context, descriptor.value, level, 3);
  const gap = text.length > context.breakLength ? `\n${" ".repeat(context.indentation + 3)}` : " ";
  return `${name}:${gap}${text}`;
}

/** @param {Context} context @param {object} value */
export function keysOf(context, value) {
  return context.showHidden ? Reflect.ownKeys(value) : enumerableKeys(value);
}

/**
 * What `showHidden` adds from the user's own classes: all but their methods.
 * @param {object} value
 */
function inheritedProperties(value) {
  /** @type {[string | symbol, object][]} Each key, and the prototype that has it. */
  const found = [];
  const seen = new Set(/** @type {(string | symbol)[]} */ (["constructor"]));
  let link = Object.getPrototypeOf(value);
  for (let depth = 0; depth < 3 && link !== null; depth++, link = Object.getPrototypeOf(link)) {
    const maker = Object.getOwnPropertyDescriptor(link, "constructor")?.value;
    if (BUILT_IN_CLASSES.has(maker?.name)) break;
    for (const key of Reflect.ownKeys(link)) {
      const isMethod = typeof Object.getOwnPropertyDescriptor(link, key)?.value === "function";
      if (!isMethod && !seen.has(key) && !Object.hasOwn(value, key)) found.push([key, link]);
      seen.add(key);
    }
  }
  return found;
}

/** @param {Context} context @param {any} value @param {number} level */
function formatObject(context, value, level) {
  const name = constructorName(value);
  const ownTag = Object.getOwnPropertyDescriptor(value, Symbol.toStringTag);
  const listed = ownTag && (context.showHidden || ownTag.enumerable);
  const claimed = value[Symbol.toStringTag];
  const tag = typeof claimed === "string" && claimed !== name && !listed ? claimed : "";

  const shape = shapeOf(context, value, { name, tag });
  const showsInherited = context.showHidden && level <= context.depth && typeof value === "object";
  const inherited = showsInherited ? inheritedProperties(value) : [];
  if (shape.keys.length + inherited.length === 0 && !shape.items)
    return shape.base ?? shape.open + shape.close;
  if (level > context.depth) {
    if (value instanceof RegExp && shape.base) return shape.base;
    const label = prefixOf({ name, tag }, Array.isArray(value) ? "Array" : "Object").trimEnd();
    return context.stylize(name === null ? label : `[${label}]`, "special");
  }

  context.ancestors.push(value);
  context.latestLevel = level;
  const items = shape.items?.(level + 1) ?? [];
  const properties = shape.keys.map((key) => formatProperty(context, value, key, level + 1));
  for (const [key, holder] of inherited)
    properties.push(formatProperty(context, value, key, level + 1, holder));
  context.ancestors.pop();

  const order = typeof context.sorted === "function" ? context.sorted : undefined;
  if (context.sorted) properties.sort(order);
  const entries = items.concat(properties);
  if (context.sorted && !shape.list) entries.sort(order);

  const index = context.circular.get(value);
  if (index !== undefined) {
    const mark = context.stylize(`<ref *${index}>`, "special");
    if (context.compact === true) shape.open = `${mark} ${shape.open}`;
    else shape.base = shape.base ? `${mark} ${shape.base}` : mark;
  }
  return layOut(context, entries, shape, level);
}

/** @param {Context} context @param {number} level */
function optionsForCustom(context, level) {
  const current = Object.keys(defaultOptions).map((key) => [key, Reflect.get(context, key)]);
  const { given, stylize, depth } = context;
  return { ...given, ...Object.fromEntries(current), stylize, depth: depth - level };
}

/** @param {object} value Whether it is a revoked proxy. This calls no trap. */
export function isRevoked(value) {
  try {
    Array.isArray(value);
    return false;
  } catch {
    return true;
  }
}

/** @param {Context} context @param {unknown} target @param {unknown} handler @param {number} level */
function formatProxy(context, target, handler, level) {
  if (level > context.depth) return context.stylize("Proxy [Array]", "special");
  const parts = [target, handler].map((part) => formatIndented(context, part, level + 1));
  return layOut(context, parts, { open: "Proxy [", close: "]", keys: [], list: parts }, level + 1);
}

/** @param {Context} context @param {any} given @param {number} level @returns {string} */
function formatValue(context, given, level) {
  if (given === null || (typeof given !== "object" && typeof given !== "function")) {
    return formatPrimitive(context, given);
  }
  let value = given;
  if (isRevoked(value)) return context.stylize("<Revoked Proxy>", "special");
  for (let target; (target = host.proxyTarget(value)); value = target) {
    if (context.showProxy) return formatProxy(context, target, host.proxyHandler(value), level);
  }

  const method = context.customInspect ? value[custom] : undefined;
  if (
    typeof method === "function" &&
    method !== inspect &&
    value.constructor?.prototype !== value
  ) {
    const shown = method.call(
      given,
      context.depth - level,
      optionsForCustom(context, level),
      inspect,
    );
    if (shown !== given) {
      if (typeof shown !== "string") return formatValue(context, shown, level);
      return shown.replaceAll("\n", `\n${" ".repeat(context.indentation)}`);
    }
  }
  if (!context.ancestors.includes(value)) return formatObject(context, value, level);
  if (!context.circular.has(value)) context.circular.set(value, context.circular.size + 1);
  return context.stylize(`[Circular *${context.circular.get(value)}]`, "special");
}

/** @param {string} text */
const plain = (text) => text;
/** @param {string} text @param {string} style */
const colored = (text, style) => paint(text, styles[style]);

/**
 * @param {unknown} value
 * @param {any} [options] Options, or `showHidden` followed by `depth` and `colors`.
 * @param {any[]} rest
 * @returns {string}
 */
export function inspect(value, options, ...rest) {
  const given = typeof options === "boolean" ? { showHidden: options } : { ...options };
  if (rest[0] !== undefined) given.depth = rest[0];
  if (rest[1] !== undefined) given.colors = rest[1];
  /** @type {Context} */
  const context = {
    ...defaultOptions,
    ...given,
    indentation: 0,
    latestLevel: 0,
    ancestors: [],
    circular: new Map(),
    given,
  };
  context.stylize = context.colors ? colored : (given.stylize ?? plain);
  context.depth ??= Infinity;
  context.maxArrayLength = Math.max(context.maxArrayLength ?? Infinity, 0);
  context.maxStringLength ??= Infinity;
  return formatValue(context, value, 0);
}

inspect.custom = custom;
inspect.colors = colors;
inspect.styles = styles;
Object.defineProperty(inspect, "defaultOptions", {
  get: () => defaultOptions,
  set(options) {
    Object.assign(defaultOptions, options);
  },
});
