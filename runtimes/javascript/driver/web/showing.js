// How `inspect` shows an object of the web's, whose state is private.

import { codedError } from "../errors/codes.js";
import { inspect } from "../inspect/inspect.js";
import { defineHidden } from "../properties.js";

/** @param {Function} Class @param {(object: any) => object} fieldsOf What to show of an instance. */
export function showAs(Class, fieldsOf) {
  defineHidden(Class.prototype, {
    /** @param {number} depth @param {object} [options] */
    [Symbol.for("nodejs.util.inspect.custom")](depth, options) {
      if (!(this instanceof Class))
        throw codedError(
          TypeError,
          "ERR_INVALID_THIS",
          `Value of "this" must be of type ${Class.name}`,
        );
      if (depth < 0) return this;
      const inner = { ...options, depth: Math.max((depth ?? Infinity) - 1, 0) };
      return `${Class.name} ${inspect(fieldsOf(this), inner)}`;
    },
  });
}
