// IP addresses: telling them from other text, `SocketAddress` and `BlockList`.

import {
  codedError,
  expectInteger,
  expectObject,
  expectType,
  invalidType,
  invalidValue,
} from "../../errors/codes.js";
import { inspect } from "../../inspect/inspect.js";

/** An IPv4 address is held as the IPv6 address that maps it, `::ffff:a.b.c.d`. */
const MAPPED = 0xffffn << 32n;
const IPV4 = /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?!$)|$)){4}$/;

/** @param {string} text @returns {bigint | undefined} */
function parseIPv4(text) {
  if (!IPV4.test(text)) return undefined;
  return MAPPED + text.split(".").reduce((sum, part) => (sum << 8n) + BigInt(part), 0n);
}

/** @param {string} text @returns {bigint | undefined} */
function parseIPv6(text) {
  const hexadecimal = text.replace(/%[\w.:-]+$/, "").replace(/(?<=:)[^:]*\.[^:]*$/, (dotted) => {
    const digits = parseIPv4(dotted)?.toString(16);
    return digits ? `${digits.slice(4, 8)}:${digits.slice(8)}` : dotted;
  });
  const halves = hexadecimal.split("::").map((half) => (half ? half.split(":") : []));
  const missing = 8 - halves.flat().length;
  if (halves.length === 1 ? missing !== 0 : halves.length > 2 || missing < 1) return undefined;
  const groups = [...halves[0], ...Array(missing).fill("0"), ...(halves[1] ?? [])];
  if (!groups.every((group) => /^[\da-f]{1,4}$/i.test(group))) return undefined;
  return BigInt(`0x${groups.map((group) => group.padStart(4, "0")).join("")}`);
}

/** @param {bigint} value */
const isMapped = (value) => value >> 32n === 0xffffn;

/** @param {bigint} value @param {string} family As `inet_ntop` writes it. */
function formatAddress(value, family) {
  const dotted = [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 255n).join(".");
  if (family === "ipv4") return dotted;
  if (isMapped(value)) return `::ffff:${dotted}`;
  if (value >> 32n === 0n && value >> 16n !== 0n) return `::${dotted}`;
  const groups = Array.from({ length: 8 }, (_, at) => (value >> BigInt(112 - 16 * at)) & 0xffffn);
  const text = `:${groups.map((group) => group.toString(16)).join(":")}:`;
  const [longest] = (text.match(/:(?:0:){2,}/g) ?? []).toSorted((a, b) => b.length - a.length);
  return (longest ? text.replace(longest, "::") : text).replace(/^:(?!:)|(?<!:):$/g, "");
}

/** @param {unknown} text */
export const isIPv4 = (text) => parseIPv4(`${text}`) !== undefined;
/** @param {unknown} text */
export const isIPv6 = (text) => parseIPv6(`${text}`) !== undefined;
/** @param {unknown} text */
export const isIP = (text) => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0);

/** @param {SocketAddress} address */
const numberOf = ({ address, family }) =>
  /** @type {bigint} */ (family === "ipv4" ? parseIPv4(address) : parseIPv6(address));

export class SocketAddress {
  #fields;

  /** @param {any} value */
  static isSocketAddress(value) {
    return Object(value) === value && #fields in value;
  }

  /** @param {any} [options] */
  constructor(options = {}) {
    expectObject(options, "options");
    const family = (options.family ?? "ipv4").toLowerCase?.();
    if (family !== "ipv4" && family !== "ipv6")
      throw invalidValue("options.family", options.family);
    const { address = family === "ipv4" ? "127.0.0.1" : "::", port = 0, flowlabel = 0 } = options;
    expectType(address, "options.address", "string");
    if (!/^\d+$/.test(port) || port > 0xffff) {
      const message = `options.port should be >= 0 and < 65536. Received ${inspect(port)}.`;
      throw codedError(RangeError, "ERR_SOCKET_BAD_PORT", message);
    }
    expectInteger(flowlabel, "options.flowlabel", 0, 2 ** 32 - 1);
    const value = family === "ipv4" ? parseIPv4(address) : parseIPv6(address);
    if (value === undefined)
      throw codedError(Error, "ERR_INVALID_ADDRESS", "Invalid socket address");
    this.#fields = {
      address: formatAddress(value, family),
      port: Number(port),
      family,
      flowlabel: family === "ipv4" ? 0 : flowlabel & 0xfffff,
    };
  }

  get address() {
    return this.#fields.address;
  }

  get port() {
    return this.#fields.port;
  }

  /** @returns {string} */
  get family() {
    return this.#fields.family;
  }

  get flowlabel() {
    return this.#fields.flowlabel;
  }

  toJSON() {
    return { ...this.#fields };
  }

  /** @param {number} _depth @param {object} options */
  [inspect.custom](_depth, options) {
    return `SocketAddress ${inspect(this.#fields, options)}`;
  }
}

/** @param {any} address @param {string} name @param {unknown} family @returns {SocketAddress} */
function toAddress(address, name, family = "ipv4") {
  if (SocketAddress.isSocketAddress(address)) return address;
  if (typeof address !== "string") throw invalidType(name, "of type string", address);
  expectType(family, "family", "string");
  return new SocketAddress({ address, family });
}

/** @param {SocketAddress} address */
const labelled = ({ address, family }) => `${family.replace("ip", "IP")} ${address}`;

export class BlockList {
  /** @type {{ first: bigint, last: bigint, text: string }[]} The newest first. */
  #rules = [];

  /** @param {any} value */
  static isBlockList(value) {
    return Object(value) === value && #rules in value;
  }

  /** @param {unknown} address @param {string} [family] */
  addAddress(address, family) {
    const only = toAddress(address, "address", family);
    const first = numberOf(only);
    this.#rules.unshift({ first, last: first, text: `Address: ${labelled(only)}` });
  }

  /** @param {unknown} start @param {unknown} end @param {string} [family] */
  addRange(start, end, family) {
    const [from, to] = [toAddress(start, "start", family), toAddress(end, "end", family)];
    const [first, last] = [numberOf(from), numberOf(to)];
    if (first > last) throw invalidValue("start", from, "must come before end");
    this.#rules.unshift({ first, last, text: `Range: ${labelled(from)}-${to.address}` });
  }

  /** @param {unknown} network @param {number} prefix @param {string} [family] */
  addSubnet(network, prefix, family) {
    const base = toAddress(network, "network", family);
    const bits = base.family === "ipv4" ? 32 : 128;
    const hosts = (1n << BigInt(bits - expectInteger(prefix, "prefix", 0, bits))) - 1n;
    const last = numberOf(base) | hosts;
    this.#rules.unshift({ first: last - hosts, last, text: `Subnet: ${labelled(base)}/${prefix}` });
  }

  /** @param {unknown} address @param {string} [family] */
  check(address, family) {
    try {
      const value = numberOf(toAddress(address, "address", family));
      return this.#rules.some(({ first, last }) => first <= value && value <= last);
    } catch (error) {
      if (Object(error).code === "ERR_INVALID_ARG_TYPE") throw error;
      return false;
    }
  }

  get rules() {
    return this.#rules.map(({ text }) => text);
  }

  /** @param {number} depth @param {object} options */
  [inspect.custom](depth, options) {
    return depth < 0 ? this : `BlockList ${inspect({ rules: this.rules }, options)}`;
  }
}
