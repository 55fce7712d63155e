// `checkPrime` and `generatePrime`, by trial division and the Miller-Rabin test.

import { codedError, expectInteger, expectObject, expectType } from "../../errors/codes.js";
import { invalidType, outOfRange } from "../../errors/codes.js";
import { bytesOf } from "../encodings.js";
import { LARGEST_INT32, bothForms, isBinary } from "./arguments.js";
import { drawBytes } from "./random.js";

/** A composite number passes a round with a chance of at most a quarter. */
const ROUNDS = 64;
const LARGEST_DIVISOR = 2000n;

/** @param {Uint8Array} bytes */
const fromBytes = (bytes) => BigInt(`0x0${bytes.toHex()}`);

/** @param {bigint} number */
const bitsOf = (number) => number.toString(2).length;

/** @param {number} bits */
const drawBits = (bits) => BigInt.asUintN(bits, fromBytes(drawBytes(Math.ceil(bits / 8))));

/** @param {unknown} value @param {string} name */
function numberOf(value, name) {
  if (isBinary(value)) return fromBytes(bytesOf(value));
  const expected = "of type bigint or an instance of ArrayBuffer, TypedArray, Buffer, or DataView";
  if (typeof value !== "bigint") throw invalidType(name, expected, value);
  if (value < 0n) throw outOfRange(name, ">= 0", value);
  return value;
}

/** @param {bigint} base @param {bigint} exponent @param {bigint} modulus */
function power(base, exponent, modulus) {
  let result = 1n;
  for (const bit of exponent.toString(2)) {
    result = (result * result) % modulus;
    if (bit === "1") result = (result * base) % modulus;
  }
  return result;
}

/** @param {bigint} number */
function hasSmallFactor(number) {
  const last = number > LARGEST_DIVISOR ? LARGEST_DIVISOR : number - 1n;
  for (let divisor = 2n; divisor <= last; divisor += divisor > 2n ? 2n : 1n)
    if (number % divisor === 0n) return true;
  return false;
}

/** @param {bigint} number An odd one, above 3. */
function passesRound(number) {
  let odd = number - 1n;
  while (odd % 2n === 0n) odd /= 2n;
  let value = power(2n + (drawBits(bitsOf(number) + 64) % (number - 3n)), odd, number);
  if (value === 1n) return true;
  for (; odd < number - 1n; odd *= 2n, value = (value * value) % number)
    if (value === number - 1n) return true;
  return false;
}

/** The cheap tests of all come first. @param {bigint[]} numbers */
function arePrime(numbers, rounds = ROUNDS) {
  if (numbers.some((number) => number < 2n || hasSmallFactor(number))) return false;
  const unproven = numbers.filter((number) => number > LARGEST_DIVISOR ** 2n);
  for (let round = 0; round < rounds; round++) if (!unproven.every(passesRound)) return false;
  return true;
}

export const [checkPrimeSync, checkPrime] = bothForms((candidate, options = {}) => {
  const number = numberOf(candidate, "candidate");
  expectObject(options, "options");
  const { checks = 0 } = options;
  expectInteger(checks, "options.checks", 0, LARGEST_INT32);
  return () => arePrime([number], Math.max(checks, ROUNDS));
});

/** @param {number} bits @param {boolean} safe @param {bigint | undefined} step @param {bigint} remainder */
function drawPrime(bits, safe, step, remainder) {
  // As in OpenSSL, where no safe prime of these sizes has both of its top bits set.
  if (bits < 2 || (safe && step === undefined && bits < 6 && bits !== 3))
    throw Object.assign(new Error("bits too small"), { code: "ERR_OSSL_BN_BITS_TOO_SMALL" });
  for (;;) {
    const drawn = drawBits(bits) | ((step ? 2n : 3n) << BigInt(bits - 2));
    const number = step ? drawn - (drawn % step) + remainder : drawn | 1n;
    if (bitsOf(number) === bits && arePrime(safe ? [number, number / 2n] : [number])) return number;
  }
}

export const [generatePrimeSync, generatePrime] = bothForms((bits, options = {}) => {
  expectInteger(bits, "size", 1, LARGEST_INT32);
  expectObject(options, "options");
  const { safe = false, bigint = false, add, rem = safe ? 3n : 1n } = options;
  expectType(safe, "options.safe", "boolean");
  expectType(bigint, "options.bigint", "boolean");
  const step = add === undefined ? undefined : numberOf(add, "options.add");
  const remainder = numberOf(rem, "options.rem");
  if (step !== undefined && (bitsOf(step) > bits || step <= remainder)) {
    const option = bitsOf(step) > bits ? "add" : "rem";
    throw codedError(RangeError, "ERR_OUT_OF_RANGE", `invalid options.${option}`);
  }
  return () => {
    const prime = drawPrime(bits, safe, step, remainder);
    const digits = prime.toString(16).padStart(Math.ceil(bits / 8) * 2, "0");
    return bigint ? prime : Uint8Array.fromHex(digits).buffer;
  };
});
