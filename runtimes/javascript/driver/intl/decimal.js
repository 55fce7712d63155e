// Exact decimal numbers, and the options that say how they are rounded.

import { toPrimitive } from "../properties.js";
import { integerOf } from "./options.js";

/**
 * @typedef {object} Decimal Its value is 0.`digits` times ten to the power `point`.
 * @property {boolean} negative
 * @property {string} digits With no zero at either end, so zero has none.
 * @property {number} point
 * @property {"nan" | "infinity"} [special]
 */

/** @typedef {Decimal & { integer: string, fraction: string }} Rounded With the digits to show. */

/**
 * @typedef {object} Rounding
 * @property {number} minimumIntegerDigits
 * @property {number} [minimumSignificantDigits]
 * @property {number} [maximumSignificantDigits]
 * @property {number} [minimumFractionDigits]
 * @property {number} [maximumFractionDigits]
 * @property {string} [roundingPriority]
 * @property {string} [roundingMode]
 * @property {number} [roundingIncrement]
 * @property {string} [trailingZeroDisplay]
 */

/** @param {boolean} negative @param {string} text Digits. @param {number} point @returns {Decimal} */
function trimmed(negative, text, point) {
  let [start, end] = [0, text.length];
  while (text[start] === "0") start++;
  while (end > start && text[end - 1] === "0") end--;
  return { negative, digits: text.slice(start, end), point: start < end ? point - start : 1 };
}

/** @param {any} given A long numeric string keeps all its digits. @returns {Decimal} */
export function decimalOf(given) {
  const value = Object(given) === given ? toPrimitive(given, "number") : given;
  let text;
  if (typeof value === "bigint") {
    text = `${value}`;
  } else {
    const number = +value;
    const negative = number < 0 || Object.is(number, -0);
    if (!Number.isFinite(number))
      return { negative, digits: "", point: 1, special: number ? "infinity" : "nan" };
    if (number === 0) return { negative, digits: "", point: 1 };
    text = typeof value === "string" ? value.trim().toLowerCase() : `${number}`;
    if (typeof value === "string" && /^0[box]/.test(text)) text = `${BigInt(text)}`;
  }
  const [mantissa, exponent = 0] = text
    .slice(text[0] === "-" || text[0] === "+" ? 1 : 0)
    .split("e");
  const [integer, fraction = ""] = mantissa.split(".");
  return trimmed(text[0] === "-", integer + fraction, integer.length + Number(exponent));
}

/** @param {Decimal} value @param {number} power Of ten, to multiply by. @returns {Decimal} */
export const scaled = (value, power) =>
  value.digits && power ? { ...value, point: value.point + power } : value;

/**
 * @param {Decimal} value @param {number} places Of decimals to keep. It may be negative.
 * @param {Rounding} rounding
 */
function roundAt(value, places, { roundingMode = "halfExpand", roundingIncrement = 1 }) {
  const { negative, digits, point } = value;
  const count = point + places;
  if (!digits || (count >= digits.length && roundingIncrement === 1)) return value;
  const kept = BigInt(count > 0 ? digits.slice(0, count).padEnd(count, "0") : 0);
  const rest = count < 0 ? `0${digits}` : digits.slice(count);
  const step = BigInt(roundingIncrement);
  const over = kept % step;
  if (!over && !rest) return value;
  const twice = 2n * over + (rest >= "5" ? 1n : 0n);
  const isTie = twice === step && (rest === "" || rest === "5");
  const direction = roundingMode.replace("half", "").toLowerCase();
  const away =
    roundingMode.startsWith("half") && !isTie
      ? twice >= step
      : direction === "even"
        ? (kept / step) % 2n === 1n
        : direction === "expand" || direction === (negative ? "floor" : "ceil");
  const text = `${kept - over + (away ? step : 0n)}`;
  return trimmed(negative, text, text.length - places);
}

/** @param {Decimal} value @param {Rounding} rounding @returns {Rounded} */
export function round(value, rounding) {
  const { maximumSignificantDigits: significant, maximumFractionDigits: decimals } = rounding;
  const bySignificance =
    significant !== undefined &&
    (decimals === undefined ||
      significant - value.point >= decimals === (rounding.roundingPriority === "morePrecision"));
  const places = bySignificance ? significant - value.point : (decimals ?? 0);
  const { negative, digits, point, special } = roundAt(value, places, rounding);
  const least = bySignificance
    ? (rounding.minimumSignificantDigits ?? 1) - point
    : (rounding.minimumFractionDigits ?? 0);
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "";
  let fraction = point < 0 ? "0".repeat(-point) + digits : digits.slice(point);
  if (fraction || rounding.trailingZeroDisplay !== "stripIfInteger")
    fraction = fraction.padEnd(least, "0");
  const integer = whole.padStart(rounding.minimumIntegerDigits, "0");
  return { negative, digits, point, special, integer, fraction };
}

/**
 * @param {import("./options.js").Options} options
 * @param {number} least The default numbers of decimals. @param {number} most
 * @param {boolean} [compact]
 * @returns {Rounding}
 */
export function readDigitOptions(options, least, most, compact) {
  const minimumIntegerDigits = options.integer("minimumIntegerDigits", 1, 21) ?? 1;
  const { minimumFractionDigits, maximumFractionDigits } = options.given;
  const { minimumSignificantDigits, maximumSignificantDigits } = options.given;
  const priority = options.choice("roundingPriority", "auto morePrecision lessPrecision", "auto");
  const hasSignificant =
    minimumSignificantDigits !== undefined || maximumSignificantDigits !== undefined;
  const hasFraction = minimumFractionDigits !== undefined || maximumFractionDigits !== undefined;

  function significant() {
    const min = integerOf("minimumSignificantDigits", minimumSignificantDigits, 1, 21) ?? 1;
    const max = integerOf("maximumSignificantDigits", maximumSignificantDigits, min, 21) ?? 21;
    return { minimumSignificantDigits: min, maximumSignificantDigits: max };
  }
  function fraction() {
    const min = integerOf("minimumFractionDigits", minimumFractionDigits, 0, 20);
    const max = integerOf("maximumFractionDigits", maximumFractionDigits, min ?? 0, 20);
    return {
      minimumFractionDigits: min ?? Math.min(least, max ?? least),
      maximumFractionDigits: max ?? Math.max(most, min ?? most),
    };
  }

  if (priority !== "auto")
    return { minimumIntegerDigits, ...significant(), ...fraction(), roundingPriority: priority };
  if (hasSignificant) return { minimumIntegerDigits, ...significant() };
  if (hasFraction || !compact) return { minimumIntegerDigits, ...fraction() };
  // Compact notation's own rule: whole numbers, but at least two digits.
  return {
    minimumIntegerDigits,
    minimumSignificantDigits: 1,
    maximumSignificantDigits: 2,
    minimumFractionDigits: 0,
    maximumFractionDigits: 0,
    roundingPriority: "morePrecision",
  };
}
