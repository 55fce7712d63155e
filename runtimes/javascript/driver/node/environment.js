// `process.env`, and the options that `NODE_OPTIONS` may hold.

import { applyTimeZone } from "../date/zone.js";
import { codedError } from "../errors/codes.js";
import { changeable } from "../properties.js";

const PATH = "/packages/bin:/usr/local/bin:/usr/bin:/bin";
const FLAGS =
  "--disable-warning --import --input-type --max-old-space-size --no-deprecation --no-warnings --require -r";

/** @param {string} complaint */
const badDefinition = (complaint) =>
  codedError(TypeError, "ERR_INVALID_OBJECT_DEFINE_PROPERTY", `'process.env' ${complaint}`);

/** Node's environment holds only strings. @param {object} target @param {any} name @param {unknown} given */
function set(target, name, given) {
  const [key, value] = [`${name}`, `${given}`];
  if (key === "TZ") applyTimeZone(value);
  return key === "" || Reflect.defineProperty(target, key, changeable(value, true));
}

/** @type {Record<string, string>} */
export const env = new Proxy(
  { HOME: "/tmp", TMPDIR: "/tmp", LANG: "C.UTF-8", USER: "user", PATH },
  {
    // An object that inherits from the environment takes assignments itself.
    set: (target, name, value, receiver) =>
      receiver === env ? set(target, name, value) : Reflect.set(target, name, value, receiver),
    defineProperty(target, name, { get, set: setter, value, ...attributes }) {
      if (get || setter)
        throw badDefinition("does not accept an accessor(getter/setter) descriptor");
      if (!attributes.configurable || !attributes.writable || !attributes.enumerable)
        throw badDefinition(
          "only accepts a configurable, writable, and enumerable data descriptor",
        );
      return set(target, name, value);
    },
    deleteProperty(target, name) {
      if (name === "TZ") applyTimeZone(undefined);
      return Reflect.deleteProperty(target, name);
    },
  },
);

/** @extends {Set<string>} */
export class AllowedFlags extends Set {
  constructor() {
    super(FLAGS.split(" "));
  }

  /** @param {string} flag With or without its dashes and its value. */
  has(flag) {
    const name = String(flag).replaceAll("_", "-").replace(/=.*/s, "");
    return ["", "-", "--"].some((dashes) => super.has(dashes + name));
  }
}
