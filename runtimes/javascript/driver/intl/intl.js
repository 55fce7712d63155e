// `Intl`, with the shapes that the specification gives its classes. Each public object stands for
// an instance of the class of the same name in another file here, which is loaded on first use.

import { loadDriverFile } from "../modules/lazy.js";
import { defineHidden } from "../properties.js";

/**
 * @typedef {object} Shape
 * @property {string} file
 * @property {Record<string, number>} methods Each with its `length`.
 * @property {number} [length] Of the constructor.
 * @property {boolean} [callable] Whether it works without `new`.
 * @property {[string, number]} [bound] A method that a getter gives, already bound.
 * @property {string[]} [getters]
 */

const RANGES = { formatToParts: 1, formatRange: 2, formatRangeToParts: 2 };
const LOCALE_GETTERS = `language script region baseName calendar caseFirst collation hourCycle numeric
  numberingSystem calendars collations hourCycles numberingSystems textInfo timeZones weekInfo`;

/** @type {Record<string, Shape>} */
const SHAPES = {
  DateTimeFormat: { file: "date.js", methods: RANGES, callable: true, bound: ["format", 1] },
  NumberFormat: { file: "number.js", methods: RANGES, callable: true, bound: ["format", 1] },
  Collator: { file: "collator.js", methods: {}, callable: true, bound: ["compare", 2] },
  PluralRules: { file: "plural.js", methods: { select: 1, selectRange: 2 } },
  RelativeTimeFormat: { file: "relative_time.js", methods: { format: 2, formatToParts: 2 } },
  ListFormat: { file: "list.js", methods: { format: 1, formatToParts: 1 } },
  Locale: {
    file: "locale.js",
    length: 1,
    methods: { toString: 0, maximize: 0, minimize: 0 },
    getters: LOCALE_GETTERS.split(/\s+/),
  },
  DisplayNames: { file: "display_names.js", length: 2, methods: { of: 1 } },
  Segmenter: { file: "segmenter.js", methods: { segment: 1 } },
};

const { create, defineProperty, entries, getOwnPropertyDescriptor } = Object;
const { isPrototypeOf } = Object.prototype;
const { apply } = Reflect;
const OriginalTypeError = TypeError;

/** Where `Intl.NumberFormat.call(object)` keeps its formatter, for code older than classes. */
const FALLBACK = Symbol("IntlLegacyConstructedSymbol");

/** @type {WeakMap<object, { name: string, inner: any, bound: Function | undefined }>} */
const states = new WeakMap();

/** @type {Record<string, any>} The classes, which a cell cannot replace here. */
export const classes = {};

/** @param {any} value @param {string} name @returns {any} What stands behind a public object. */
export function innerOf(value, name) {
  const state = states.get(value);
  return state?.name === name ? state.inner : undefined;
}

/** @param {string} name @param {unknown} [first] @param {unknown} [second] @param {string} [wanted] */
export const createInner = (name, first, second, wanted) =>
  new (loadDriverFile(`intl/${SHAPES[name].file}`)[name])(first, second, wanted);

/** @template {Function} F @param {F} work @param {number} length */
const withLength = (work, length) => defineProperty(work, "length", { value: length });

/** @param {string} name @param {Shape} shape */
function defineClass(name, { file, methods, length = 0, callable, bound, getters = [] }) {
  const hasFallback = bound?.[0] === "format";
  /** @param {unknown} value */
  const inherits = (value) => hasFallback && apply(isPrototypeOf, Class.prototype, [value]);

  /** @this {any} @param {unknown} first @param {unknown} second @returns {any} */
  function Class(first, second) {
    if (new.target) {
      states.set(this, { name, inner: createInner(name, first, second), bound: undefined });
      return this;
    }
    if (!callable) throw new OriginalTypeError(`Constructor Intl.${name} requires 'new'`);
    const made = new classes[name](first, second);
    return inherits(this) ? defineProperty(this, FALLBACK, { value: made }) : made;
  }

  /** @param {any} receiver @param {string} member */
  function stateOf(receiver, member) {
    const mayFallBack = member === "format" || member === "resolvedOptions";
    const state =
      states.get(receiver) ??
      (mayFallBack && inherits(receiver) ? states.get(receiver[FALLBACK]) : undefined);
    if (state?.name === name) return state;
    const method = `Intl.${name}.prototype.${member}`;
    throw new OriginalTypeError(`Method ${method} called on incompatible receiver`);
  }

  /** @param {string} key @param {(receiver: unknown) => unknown} read */
  function defineGetter(key, read) {
    const holder = {
      /** @returns {unknown} */
      get [key]() {
        return read(this);
      },
    };
    defineProperty(prototype, key, { ...getOwnPropertyDescriptor(holder, key), enumerable: false });
  }

  const { prototype } = Class;
  defineProperty(withLength(Class, length), "name", { value: name });
  defineProperty(Class, "prototype", { writable: false });
  defineProperty(prototype, Symbol.toStringTag, { value: `Intl.${name}`, configurable: true });
  const isService = name !== "Locale";
  for (const [key, count] of entries(isService ? { resolvedOptions: 0, ...methods } : methods)) {
    const { [key]: method } = {
      /** @param {unknown} first @param {unknown} second @returns {unknown} */
      [key](first, second) {
        return stateOf(this, key).inner[key](first, second);
      },
    };
    defineHidden(prototype, { [key]: withLength(method, count) });
  }
  for (const key of getters) defineGetter(key, (receiver) => stateOf(receiver, key).inner[key]);
  if (bound) {
    const [key, count] = bound;
    defineGetter(key, (receiver) => {
      const state = stateOf(receiver, key);
      const { inner } = state;
      return (state.bound ??= withLength(
        (/** @type {unknown} */ first, /** @type {unknown} */ second) => inner[key](first, second),
        count,
      ));
    });
  }
  if (isService) {
    /** @param {unknown} locales @param {unknown} options */
    const supportedLocalesOf = (locales, options) => {
      const { isAvailable } = loadDriverFile(`intl/${file}`)[name];
      return loadDriverFile("intl/negotiation.js").supportedLocales(locales, options, isAvailable);
    };
    defineHidden(Class, { supportedLocalesOf: withLength(supportedLocalesOf, 1) });
  }
  return Class;
}

for (const [name, shape] of entries(SHAPES)) classes[name] = defineClass(name, shape);

/** @type {Record<string, any>} */
export const Intl = defineHidden(
  create(Object.prototype, { [Symbol.toStringTag]: { value: "Intl", configurable: true } }),
  {
    /** @param {unknown} locales */
    getCanonicalLocales: (locales) => loadDriverFile("intl/tags.js").canonicalList(locales),
    /** @param {unknown} key */
    supportedValuesOf: (key) => loadDriverFile("intl/values.js").supportedValuesOf(key),
    ...classes,
  },
);
