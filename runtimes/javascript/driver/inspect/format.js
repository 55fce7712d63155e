// `util.format`: what `console.log` makes of its arguments.

import { inspect } from "./inspect.js";
import { formatNumber } from "./primitives.js";

const BUILT_IN_CLASSES = new Set(Object.getOwnPropertyNames(globalThis));

/** @param {any} value Whether its class says how it becomes a string. */
function hasOwnToString(value) {
  for (let link = value; link !== null; link = Object.getPrototypeOf(link)) {
    if (!Object.hasOwn(link, "toString") && !Object.hasOwn(link, Symbol.toPrimitive)) continue;
    const maker = Object.getOwnPropertyDescriptor(link, "constructor")?.value;
    return link === value || !BUILT_IN_CLASSES.has(maker?.name);
  }
  return false;
}

/** @param {any} value @param {(value: any) => number} convert */
function numeric(value, convert) {
  if (typeof value === "symbol") return "NaN";
  return formatNumber(typeof value === "bigint" && convert !== parseFloat ? value : convert(value));
}

/** @type {Record<string, (value: any, options: object) => string>} */
const CONVERSIONS = {
  s(value, options) {
    if (typeof value === "number" || typeof value === "bigint") return formatNumber(value);
    if (typeof value !== "object" || value === null || hasOwnToString(value)) return String(value);
    return inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
  },
  d: (value) => numeric(value, Number),
  i: (value) => numeric(value, parseInt),
  f: (value) => numeric(value, parseFloat),
  j(value) {
    try {
      return String(JSON.stringify(value));
    } catch (error) {
      if (error instanceof TypeError && /circular/i.test(error.message)) return "[Circular]";
      throw error;
    }
  },
  o: (value, options) => inspect(value, { ...options, showHidden: true, depth: 4 }),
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
