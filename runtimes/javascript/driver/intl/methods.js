// The methods of strings, numbers, arrays and dates that take a locale.

import { localZone } from "../date/zone.js";
import { loadDriverFile } from "../modules/lazy.js";
import { defineHidden } from "../properties.js";
import { createInner } from "./intl.js";

const { getPrototypeOf, prototype: OBJECT } = Object;
const { apply } = Reflect;
const { isNaN } = Number;
const { getTime } = Date.prototype;
const [toObject, toText, OriginalTypeError] = [Object, String, TypeError];

/** @param {unknown} locales @param {any} options Gives nothing if a value may change unseen. */
function keyOf(locales, options) {
  if (locales !== undefined && typeof locales !== "string") return undefined;
  let key = locales === undefined ? "" : `=${locales}`;
  if (options === undefined) return key;
  if (options === null || getPrototypeOf(options) !== OBJECT) return undefined;
  for (const name in options) {
    const value = options[name];
    if (toObject(value) === value) return undefined;
    key += ` ${name} ${typeof value} ${toText(value)}`;
  }
  return key;
}

/**
 * Keeps the last formatter, since these methods are called in loops with the same arguments.
 * @param {string} name Of its class.
 * @param {string} [wanted] The fields of a date that are shown by default.
 */
function reusing(name, wanted) {
  /** @type {{ key: string, zone: unknown, made: any } | undefined} */
  let last;
  return (/** @type {unknown} */ locales, /** @type {unknown} */ options) => {
    const key = locales === undefined && options === undefined ? "" : keyOf(locales, options);
    if (key === undefined) return createInner(name, locales, options, wanted);
    const zone = wanted && localZone();
    if (last?.key !== key || last.zone !== zone)
      last = { key, zone, made: createInner(name, locales, options, wanted) };
    return last.made;
  };
}

/** @param {unknown} receiver @param {string} method */
function required(receiver, method) {
  if (receiver !== undefined && receiver !== null) return receiver;
  throw new OriginalTypeError(`${method} called on null or undefined`);
}

const collator = reusing("Collator");
const numberFormat = reusing("NumberFormat");

// A parameter with a default does not count towards a function's `length`.
defineHidden(String.prototype, {
  /** @param {unknown} other @param {unknown} locales @param {unknown} options */
  localeCompare(other, locales = undefined, options = undefined) {
    const left = `${required(this, "String.prototype.localeCompare")}`;
    const right = `${other}`;
    return collator(locales, options).compare(left, right);
  },
  /** @param {unknown} locales */
  toLocaleLowerCase(locales = undefined) {
    const text = `${required(this, "String.prototype.toLocaleLowerCase")}`;
    if (locales === undefined) return text.toLowerCase();
    return loadDriverFile("intl/case.js").changeCase(text, locales, false);
  },
  /** @param {unknown} locales */
  toLocaleUpperCase(locales = undefined) {
    const text = `${required(this, "String.prototype.toLocaleUpperCase")}`;
    if (locales === undefined) return text.toUpperCase();
    return loadDriverFile("intl/case.js").changeCase(text, locales, true);
  },
});

for (const { prototype } of [Number, BigInt]) {
  const { valueOf } = prototype;
  defineHidden(prototype, {
    /** @param {unknown} locales @param {unknown} options */
    toLocaleString(locales = undefined, options = undefined) {
      const value = apply(valueOf, this, []);
      return numberFormat(locales, options).format(value);
    },
  });
}

for (const prototype of [Array.prototype, getPrototypeOf(Uint8Array.prototype)]) {
  const { entries } = prototype;
  defineHidden(prototype, {
    /** @param {unknown} locales @param {unknown} options */
    toLocaleString(locales = undefined, options = undefined) {
      let text = "";
      for (const [index, item] of /** @type {Iterable<[number, any]>} */ (
        apply(entries, this, [])
      )) {
        if (index > 0) text += ",";
        if (item !== undefined && item !== null) text += `${item.toLocaleString(locales, options)}`;
      }
      return text;
    },
  });
}

const DATE_METHODS = {
  toLocaleString: "both",
  toLocaleDateString: "date",
  toLocaleTimeString: "time",
};
for (const [method, wanted] of Object.entries(DATE_METHODS)) {
  const dateFormat = reusing("DateTimeFormat", wanted);
  defineHidden(Date.prototype, {
    /** @param {unknown} locales @param {unknown} options */
    [method](locales = undefined, options = undefined) {
      const time = apply(getTime, this, []);
      return isNaN(time) ? "Invalid Date" : dateFormat(locales, options).format(time);
    },
  });
}
