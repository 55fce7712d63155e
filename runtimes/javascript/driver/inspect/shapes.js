// What `inspect` shows for each kind of object: its brackets, its label and its contents.

import { isIndex, namedKeys, previewIterator } from "../engine.js";
import { FULFILLED, PENDING, host } from "../host.js";
import { isEnumerable } from "../properties.js";
import { formatIndented, formatSlot, keysOf } from "./inspect.js";
import { formatPrimitive, more } from "./primitives.js";

/**
 * @typedef {import("./inspect.js").Context} Context
 * @typedef {{ name: string | null, tag: string }} Identity
 */

/**
 * @typedef {object} Shape
 * @property {string} open
 * @property {string} close
 * @property {string} [base] What stands before the brackets, or alone if they would be empty.
 * @property {(string | symbol)[]} keys
 * @property {(level: number) => string[]} [items] Contents that are not properties.
 * @property {any} [list] The array whose items may be set in columns.
 */

const VIEW_KEYS = ["BYTES_PER_ELEMENT", "length", "byteLength", "byteOffset", "buffer"];

/** @param {Identity} identity @param {string} fallback @param {string} [size] */
export function prefixOf({ name, tag }, fallback, size = "") {
  const label = name === null ? `[${fallback}${size}: null prototype]` : name + size;
  return tag && tag !== (name ?? fallback) ? `${label} [${tag}] ` : `${label} `;
}

/** @param {Context} context @param {any[]} array @param {number} level */
function arrayItems(context, array, level) {
  const items = [];
  /** @type {number[] | undefined} */
  let present;
  let at = 0;
  while (at < array.length && items.length < context.maxArrayLength) {
    const descriptor = Object.getOwnPropertyDescriptor(array, at);
    if (descriptor) {
      items.push(formatSlot(context, array, descriptor, level));
      at++;
      continue;
    }
    present ??= Object.keys(array).filter(isIndex).map(Number);
    const gap = (present.find((index) => index > at) ?? array.length) - at;
    items.push(context.stylize(`<${gap} empty item${gap > 1 ? "s" : ""}>`, "undefined"));
    at += gap;
  }
  if (at < array.length) items.push(more(array.length - at, "item"));
  return items;
}

/**
 * @param {Context} context
 * @param {Iterable<any>} source
 * @param {number} size
 * @param {(item: any, level: number) => string} format
 * @returns {Shape["items"]}
 */
function limitedItems(context, source, size, format) {
  if (size === 0) return undefined;
  return (level) => {
    const items = [];
    for (const item of source) {
      if (items.length >= context.maxArrayLength)
        return [...items, more(size - items.length, "item")];
      items.push(format(item, level));
    }
    return items;
  };
}

/** @param {Context} context @param {any} view @param {number} level What `showHidden` adds. */
const viewFacts = (context, view, level) =>
  VIEW_KEYS.map((key) => {
    const text =
      key === "buffer" && level <= context.depth
        ? `ArrayBuffer { byteLength: ${formatPrimitive(context, view.buffer.byteLength)} }`
        : formatIndented(context, view[key], level);
    return `[${key}]: ${text}`;
  });

/** @param {Context} context @param {any} list @param {Identity} identity @param {string} brand */
function listShape(context, list, identity, brand) {
  const ordinary = identity.name === "Array" && !identity.tag;
  const length =
    brand === "Array" ? list.length : Reflect.get(Uint8Array.prototype, "length", list);
  const open = `${ordinary ? "" : prefixOf(identity, brand, `(${length})`)}[`;
  const keys = namedKeys(list).filter((key) => context.showHidden || isEnumerable(list, key));
  /** @type {Shape} */
  const shape = { open, close: "]", keys, list };
  if (brand !== "Array") {
    const values = Uint8Array.prototype.values.call(list);
    const items = limitedItems(context, values, length, (item) => formatPrimitive(context, item));
    shape.items = context.showHidden
      ? (level) => [...(items?.(level) ?? []), ...viewFacts(context, list, level)]
      : items;
  } else if (length > 0) {
    shape.items = (level) => arrayItems(context, list, level);
  }
  return shape;
}

/** @param {any} value @param {Identity} identity @param {string} brand */
function functionLabel(value, { name, tag }, brand) {
  const suffix = tag ? ` [${tag}]` : "";
  if (/^class\b(?!\s*\()/.test(Function.prototype.toString.call(value))) {
    const parent = Object.getPrototypeOf(value)?.name;
    const own = (Object.hasOwn(value, "name") && value.name) || "(anonymous)";
    return `[class ${own}${suffix}${parent ? ` extends ${parent}` : ""}]`;
  }
  const kind = brand.endsWith("Function") ? brand : "Function";
  const orphan = name === null ? " (null prototype)" : "";
  const label = `[${kind}${orphan}${value.name ? `: ${String(value.name)}` : " (anonymous)"}]`;
  return label + (name === null || name === kind ? "" : ` ${name}`) + suffix;
}

/**
 * A subclass that does not set `name` would otherwise be shown as a plain Error.
 * @param {string} stack
 * @param {string} errorName
 * @param {string | null} className
 */
function withClassName(stack, errorName, className) {
  const headed = errorName.endsWith("Error") && stack.startsWith(errorName);
  if (!className || !headed || !/^($|[:\n])/.test(stack.slice(errorName.length))) return stack;
  const label = className.includes(errorName) ? className : `${className} [${errorName}]`;
  return label + stack.slice(errorName.length);
}

/** @param {Context} context @param {any} error @param {Identity} identity @param {Shape} shape */
function errorShape(context, error, identity, shape) {
  let stack = error.stack ? String(error.stack) : Error.prototype.toString.call(error);
  if (identity.name === "DOMException" && stack.startsWith("    at "))
    stack = `${error.name}: ${error.message}\n${stack.trimEnd()}`;
  const repeated = ["name", "message", "stack"].filter((key) => stack.includes(error[key]));
  // Reading the stack has made it the error's own property.
  const keys = keysOf(context, error).filter(
    (key) => context.showHidden || !repeated.includes(String(key)),
  );
  if (context.showHidden) keys.sort((a, b) => Number(b === "stack") - Number(a === "stack"));
  if ("cause" in error && !keys.includes("cause")) keys.push("cause");
  if (Array.isArray(error.errors) && !keys.includes("errors")) keys.push("errors");
  stack = withClassName(stack, String(error.name ?? "Error"), identity.name);
  if (!stack.includes("\n    at ")) stack = `[${stack}]`;
  return { ...shape, keys, base: stack.replaceAll("\n", `\n${" ".repeat(context.indentation)}`) };
}

/** @param {Context} context @param {any} value @param {Identity} identity @param {string} brand */
function boxedLabel(context, value, { name, tag }, brand) {
  const primitive = Reflect.get(globalThis, brand).prototype.valueOf.call(value);
  const text = formatPrimitive({ ...context, stylize: (plain) => plain }, primitive);
  const subclass = name === brand ? "" : ` (${name ?? "null prototype"})`;
  return context.stylize(
    `[${brand}${subclass}: ${text}]${tag ? ` [${tag}]` : ""}`,
    brand.toLowerCase(),
  );
}

/** @param {Context} context @param {ArrayBuffer} buffer */
function bufferContents(context, buffer) {
  if (buffer.detached) return context.stylize("(detached)", "special");
  const shown = new Uint8Array(buffer).subarray(0, context.maxArrayLength);
  const hex = shown.toHex().replace(/..\B/g, "$& ");
  const left = buffer.byteLength - shown.length;
  return `${context.stylize("[Uint8Contents]", "special")}: <${hex}${left ? ` ${more(left, "byte")}` : ""}>`;
}

/** @param {Context} context @param {Promise<unknown>} promise @param {number} level */
function promiseContents(context, promise, level) {
  const state = host.promiseState(promise);
  if (state === PENDING) return context.stylize("<pending>", "special");
  const text = formatIndented(context, host.promiseResult(promise), level);
  return state === FULFILLED ? text : `${context.stylize("<rejected>", "special")} ${text}`;
}

/** @param {Context} context @param {any} value @param {Identity} identity @returns {Shape} */
export function shapeOf(context, value, identity) {
  const brand = host.className(value);
  if (brand === "Array" || (ArrayBuffer.isView(value) && brand !== "DataView")) {
    return listShape(context, value, identity, brand);
  }
  /** @type {Shape} */
  const shape = { open: "{", close: "}", keys: keysOf(context, value) };
  /** @param {Shape["items"]} items @param {string} [size] @returns {Shape} */
  const holding = (items, size) => ({
    ...shape,
    open: `${prefixOf(identity, brand, size)}{`,
    items,
  });
  /** @param {string} text @param {string} style @returns {Shape} */
  const labelled = (text, style) => {
    const prefix = prefixOf(identity, brand);
    return {
      ...shape,
      base: context.stylize(prefix === `${brand} ` ? text : prefix + text, style),
    };
  };
  /** @param {unknown} item @param {number} level */
  const nested = (item, level) => formatIndented(context, item, level);

  if (typeof value === "function") {
    return { ...shape, base: context.stylize(functionLabel(value, identity, brand), "special") };
  }
  if (brand === "Error" || value instanceof Error)
    return errorShape(context, value, identity, shape);
  switch (brand) {
    case "Set": {
      const size = Reflect.get(Set.prototype, "size", value);
      return holding(
        limitedItems(context, Set.prototype.values.call(value), size, nested),
        `(${size})`,
      );
    }
    case "Map": {
      const size = Reflect.get(Map.prototype, "size", value);
      const items = limitedItems(
        context,
        Map.prototype.entries.call(value),
        size,
        ([key, item], level) => `${nested(key, level)} => ${nested(item, level)}`,
      );
      return holding(items, `(${size})`);
    }
    case "Map Iterator":
    case "Set Iterator": {
      const { items, pairs } = previewIterator(value);
      const open = `[${pairs ? brand.replace("Iterator", "Entries") : brand}] {`;
      return {
        ...shape,
        open,
        items: limitedItems(context, items, items.length, nested) ?? (() => []),
      };
    }
    case "WeakMap":
    case "WeakSet":
      return holding(() => [context.stylize("<items unknown>", "special")]);

    case "Promise":
      return holding((level) => [promiseContents(context, value, level)]);
    case "ArrayBuffer":
    case "SharedArrayBuffer":
      shape.keys.unshift("byteLength");
      return holding(() => [bufferContents(context, value)]);
    case "DataView":
      shape.keys.unshift("byteLength", "byteOffset", "buffer");
      return holding(undefined);
    case "RegExp":
      return labelled(
        RegExp.prototype.toString.call(identity.name === null ? new RegExp(value) : value),
        "regexp",
      );
    case "Date":
      return labelled(
        new Date(Date.prototype.getTime.call(value)).toJSON() ?? "Invalid Date",
        "date",
      );
    case "Arguments":
      return { ...shape, open: "[Arguments] {" };
    case "String":
    case "Number":
    case "Boolean":
    case "BigInt":
    case "Symbol":
      shape.keys = shape.keys.filter((key) => brand !== "String" || !isIndex(key));
      return { ...shape, base: boxedLabel(context, value, identity, brand) };
    default: {
      const { name, tag } = identity;
      if (name === "Object" && !tag) return shape;
      const isModule = name === null && tag === "Module";
      return { ...shape, open: `${prefixOf(identity, isModule ? tag : "Object")}{` };
    }
  }
}
