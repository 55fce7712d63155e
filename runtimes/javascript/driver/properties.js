// Defining properties the way built-in objects have them.

/**
 * It inherits nothing, since a program may have added `get` to `Object.prototype`.
 * @param {unknown} value @param {boolean} enumerable @returns {PropertyDescriptor}
 */
export const changeable = (value, enumerable) =>
  Object({ __proto__: null, value, enumerable, writable: true, configurable: true });

/**
 * Adds properties that can be changed but are not listed.
 * @template {object} T
 * @param {T} target
 * @param {Record<PropertyKey, unknown>} properties
 */
export function defineHidden(target, properties) {
  for (const key of Reflect.ownKeys(properties)) {
    const value = properties[key];
    Object.defineProperty(target, key, changeable(value, false));
  }
  return target;
}

/**
 * Adds a property as an assignment would, but past setters and `__proto__`.
 * @param {object} target
 * @param {PropertyKey} key
 * @param {unknown} value
 */
export function defineVisible(target, key, value) {
  Object.defineProperty(target, key, changeable(value, true));
}

/** @param {object} object @returns {(string | symbol)[]} */
export function enumerableKeys(object) {
  const symbols = Object.getOwnPropertySymbols(object);
  return [...Object.keys(object), ...symbols.filter((key) => isEnumerable(object, key))];
}

/** @param {object} object @param {PropertyKey} key */
export function isEnumerable(object, key) {
  return Object.prototype.propertyIsEnumerable.call(object, key);
}

/**
 * Gives each class the `Symbol.toStringTag` of its name.
 * @param {Function[]} classes
 * @param {string} [prefix]
 */
export function tagClasses(classes, prefix = "") {
  for (const { prototype, name } of classes) {
    Object.defineProperty(prototype, Symbol.toStringTag, {
      value: prefix + name,
      configurable: true,
    });
  }
}

/**
 * What the language makes of an object before it converts it to a number or a string.
 * @param {any} object
 * @param {"default" | "number"} hint
 * @returns {any}
 */
export function toPrimitive(object, hint) {
  const own = object[Symbol.toPrimitive];
  for (const method of own ? [own] : [object.valueOf, object.toString]) {
    const result =
      typeof method === "function" ? Reflect.apply(method, object, own ? [hint] : []) : object;
    if (Object(result) !== result) return result;
  }
  throw new TypeError("Cannot convert object to primitive value");
}

/**
 * Makes one constructor extend another. Node's are functions and not classes, and older packages
 * inherit from them with `call`.
 * @param {Function} child
 * @param {Function} parent
 * @param {ThisType<any> & object} [members] Methods and accessors.
 */
export function inherit(child, parent, members = {}) {
  Object.setPrototypeOf(child, parent);
  Object.setPrototypeOf(child.prototype, parent.prototype);
  Object.defineProperties(child.prototype, Object.getOwnPropertyDescriptors(members));
}
