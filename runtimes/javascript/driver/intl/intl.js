// `Intl`, and the built-in methods that take a locale.

import { localZone } from "../date/zone.js";
import { unavailableFunction } from "../errors/codes.js";
import { defineHidden, tagClasses } from "../properties.js";
import { DateTimeFormat, withDefaultFields } from "./date.js";
import { NumberFormat, PluralRules, RelativeTimeFormat } from "./number.js";
import { parseLocales } from "./options.js";
import { Collator, ListFormat, changeCase } from "./text.js";

const CLASSES = [
  Collator,
  DateTimeFormat,
  ListFormat,
  NumberFormat,
  PluralRules,
  RelativeTimeFormat,
];
const CALLABLE_WITHOUT_NEW = new Set(["Collator", "DateTimeFormat", "NumberFormat"]);
const ABSENT = [
  "DisplayNames",
  "Locale",
  "Segmenter",
  "supportedValuesOf",
  "DateTimeFormat.formatRange",
  "DateTimeFormat.formatRangeToParts",
  "ListFormat.formatToParts",
  "NumberFormat.formatRange",
  "NumberFormat.formatRangeToParts",
  "PluralRules.selectRange",
  "RelativeTimeFormat.formatToParts",
];

/** @type {Record<string, any>} */
export const Intl = Object.defineProperty({}, Symbol.toStringTag, { value: "Intl" });

tagClasses(CLASSES, "Intl.");
defineHidden(Intl, {
  /** @param {unknown} locales */
  getCanonicalLocales: (locales) => [...new Set(parseLocales(locales).map(({ tag }) => tag))],
});
for (const Class of CLASSES) {
  defineHidden(Class, {
    /** @param {unknown} locales */
    supportedLocalesOf: (locales) =>
      parseLocales(locales).flatMap(({ tag, known }) => (known ? [tag] : [])),
  });
  const callable = new Proxy(Class, {
    apply: (target, _, args) => Reflect.construct(target, args),
  });
  defineHidden(Intl, { [Class.name]: CALLABLE_WITHOUT_NEW.has(Class.name) ? callable : Class });
}
for (const name of ABSENT) {
  const [owner, method] = name.split(".");
  defineHidden(method ? Intl[owner].prototype : Intl, {
    [method ?? owner]: unavailableFunction(`Intl.${name}`),
  });
}

/** @param {unknown} locales @param {any} options JSON would not tell `NaN` from `null`. */
function keyOf(locales, options) {
  let key = locales === undefined ? "" : `=${locales}`;
  for (const name in options) key += ` ${name} ${typeof options[name]} ${String(options[name])}`;
  return key;
}

/**
 * Keeps the last formatter, since these methods are called in loops with the same arguments.
 * @template T
 * @param {(locales: unknown, options: any) => T} make
 */
function reusing(make) {
  /** @type {{ key: string, zone: object, made: T } | undefined} */
  let last;
  return (/** @type {unknown} */ locales, /** @type {unknown} */ options) => {
    const plain =
      options === undefined ||
      (options !== null && Object.getPrototypeOf(options) === Object.prototype);
    if (!plain || (locales !== undefined && typeof locales !== "string"))
      return make(locales, options);
    const key = keyOf(locales, options);
    const zone = localZone();
    if (last?.key !== key || last.zone !== zone) last = { key, zone, made: make(locales, options) };
    return last.made;
  };
}

const collator = reusing((locales, options) => new Collator(locales, options).compare);
const numberFormat = reusing((locales, options) => new NumberFormat(locales, options).format);

defineHidden(String.prototype, {
  /** @this {string} @param {unknown} other @param {unknown} [locales] @param {unknown} [options] */
  localeCompare(other, locales, options) {
    return collator(locales, options)(this, other);
  },
  /** @this {string} @param {unknown} [locales] */
  toLocaleLowerCase(locales) {
    return changeCase(`${this}`, locales, false);
  },
  /** @this {string} @param {unknown} [locales] */
  toLocaleUpperCase(locales) {
    return changeCase(`${this}`, locales, true);
  },
});

for (const { prototype } of [Number, BigInt]) {
  defineHidden(prototype, {
    /** @this {any} @param {unknown} [locales] @param {unknown} [options] */
    toLocaleString(locales, options) {
      return numberFormat(locales, options)(Reflect.apply(prototype.valueOf, this, []));
    },
  });
}

for (const prototype of [Array.prototype, Object.getPrototypeOf(Uint8Array.prototype)]) {
  defineHidden(prototype, {
    /** @this {any[]} @param {unknown} [locales] @param {unknown} [options] */
    toLocaleString(locales, options) {
      return Array.from(this, (item) => item?.toLocaleString(locales, options) ?? "").join(",");
    },
  });
}

const DATE_METHODS = {
  toLocaleString: "both",
  toLocaleDateString: "date",
  toLocaleTimeString: "time",
};
for (const [method, wanted] of Object.entries(DATE_METHODS)) {
  const dateFormat = reusing(
    (locales, options) => new DateTimeFormat(locales, withDefaultFields(options, wanted)).format,
  );
  defineHidden(Date.prototype, {
    /** @this {Date} @param {unknown} [locales] @param {unknown} [options] */
    [method](locales, options) {
      const time = Date.prototype.getTime.call(this);
      return Number.isNaN(time) ? "Invalid Date" : dateFormat(locales, options)(time);
    },
  });
}
