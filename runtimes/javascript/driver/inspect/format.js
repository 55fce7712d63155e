// `util.format`: what `console.log` makes of its arguments.

import { host } from "../host.js";
import { BUILT_IN_CLASSES, inspect, isRevoked } from "./inspect.js";
import { formatNumber } from "./primitives.js";

/** @param {any} given Whether its class says how it becomes a string. */
function hasOwnToString(given) {
  if (isRevoked(given)) return false;
  const value = host.proxyTarget(given) ?? given;
  if (typeof value[Symbol.toPrimitive] !== "function" && typeof value.toString !== "function")
    return false;
  for (let link = value; link !== null; link = Object.getPrototypeOf(link)) {
    if (!Object.hasOwn(link, "toString") && !Object.hasOwn(link, Symbol.toPrimitive)) continue;
    const maker = Object.getOwnPropertyDescriptor(link, "constructor")?.value;
    return link === value || !BUILT_IN_CLASSES.has(maker?.name);
  }
  return false;
}

/** @param {number | bigint} value @param {any} options */
const separated = (value, options) =>
  formatNumber(
    value,
    options.numericSeparator ?? Reflect.get(inspect, "defaultOptions").numericSeparator,
  );

/** @param {any} value @param {(value: any) => number} convert @param {object} options */
function numeric(value, convert, options) {
  if (typeof value === "symbol") return "NaN";
  return separated(
    typeof value === "bigint" && convert !== parseFloat ? value : convert(value),
    options,
  );
}

/** @type {Record<string, (value: any, options: object) => string>} */
const CONVERSIONS = {
  s(value, options) {
    if (typeof value === "number" || typeof value === "bigint") return separated(value, options);
    if (typeof value !== "object" || value === null || hasOwnToString(value)) return String(value);
    return inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
  },
  d: (value, options) => numeric(value, Number, options),
  i: (value, options) => numeric(value, parseInt, options),
  f: (value, options) => numeric(value, parseFloat, options),
  j(value) {
    try {
      return String(JSON.stringify(value));
    } catch (error) {
      if (error instanceof TypeError && /circular/i.test(error.message)) return "[Circular]";
      throw error;
    }
  },
  o: (value, options) =>
    inspect(value, { ...options, showHidden: true, showProxy: true, depth: 4 }),
  O: (value, options) => inspect(value, options),
  c: () => "",
};

/** @param {object} options @param {any[]} values */
export function formatWithOptions(options, ...values) {
  const [first] = values;
  let used = 1;
  if (typeof first === "string" && values.length > 1 && first.includes("%")) {
    values[0] = first.replace(/%([sdifjoOc%])/g, (whole, letter) => {
      if (letter === "%") return letter;
      return used < values.length ? CONVERSIONS[letter](values[used++], options) : whole;
    });
    values.splice(1, used - 1);
  }
  return values
    .map((value) => (typeof value === "string" ? value : inspect(value, options)))
    .join(" ");
}

/** @param {any[]} values */
export const format = (...values) => formatWithOptions({}, ...values);
