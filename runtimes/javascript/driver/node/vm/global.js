// The global object of a context: a proxy that puts the user's object in front of the realm's own
// globals. What a script assigns goes to the user's object.

const { defineProperty, deleteProperty, get, getOwnPropertyDescriptor, has, ownKeys, set } =
  Reflect;

/** @type {string | undefined} Why a global object last refused a change. */
let refusal;

/** @param {string} why */
function refuse(why) {
  refusal = why;
  return false;
}

/** The engine's error for a refused change speaks of a proxy, and names no property. @param {any} error */
export function explainRefusal(error) {
  const isEngines =
    Error.isError(error) && /^proxy: (cannot set|defineProperty)/.test(error.message);
  if (isEngines && refusal) error.message = refusal;
  refusal = undefined;
}

/**
 * @param {object} builtIns The realm's own global object.
 * @param {object} sandbox
 * @returns {any}
 */
export function createGlobal(builtIns, sandbox) {
  /** @param {PropertyKey} key */
  const isFixed = (key) => getOwnPropertyDescriptor(builtIns, key)?.configurable === false;

  /** A proxy may show a property as not configurable only if its target has it so. @param {PropertyKey} key */
  function describe(key) {
    const own = getOwnPropertyDescriptor(sandbox, key);
    if (own?.configurable && !isFixed(key)) return own;
    if (own) defineProperty(builtIns, key, { ...own, configurable: false });
    return getOwnPropertyDescriptor(builtIns, key);
  }

  /** @type {object} */
  const global = new Proxy(builtIns, {
    has: (_, key) => has(sandbox, key) || has(builtIns, key),
    get(_, key) {
      if (!has(sandbox, key)) return get(builtIns, key, global);
      const value = get(sandbox, key);
      return value === sandbox ? global : value;
    },
    set(_, key, value, receiver) {
      if (receiver !== global)
        return set(has(sandbox, key) ? sandbox : builtIns, key, value, receiver);
      const isWritable = getOwnPropertyDescriptor(builtIns, key)?.writable !== false;
      if (isWritable && set(sandbox, key, value)) return true;
      return refuse(`Cannot assign to read only property '${String(key)}' of object '#<Object>'`);
    },
    defineProperty(_, key, descriptor) {
      const builtIn = Object.hasOwn(sandbox, key)
        ? undefined
        : getOwnPropertyDescriptor(builtIns, key);
      const why = `Cannot redefine property: ${String(key)}`;
      if (builtIn && !defineProperty(builtIns, key, descriptor)) return refuse(why);
      const whole = (builtIn && getOwnPropertyDescriptor(builtIns, key)) ?? descriptor;
      if (!defineProperty(sandbox, key, whole)) return refuse(why);
      if (descriptor.configurable === false) describe(key);
      return true;
    },
    deleteProperty(_, key) {
      // Of the realm's own globals, only the variables that a script has declared are listed.
      if (isFixed(key) || getOwnPropertyDescriptor(builtIns, key)?.enumerable) return false;
      return deleteProperty(sandbox, key) && deleteProperty(builtIns, key);
    },
    getOwnPropertyDescriptor: (_, key) => describe(key),
    ownKeys: () => [...new Set([...ownKeys(sandbox), ...ownKeys(builtIns)])],
    preventExtensions: () => false,
  });
  return global;
}
