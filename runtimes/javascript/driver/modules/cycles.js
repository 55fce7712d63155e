// Warns, as Node does, when a circular `require` reads an export that is not there yet.

import { host } from "../host.js";
import { process } from "../node/process.js";

/** @type {WeakMap<object, object>} For each module that is still loading, its exports that are watched. */
const watched = new WeakMap();

/** What such exports inherit from meanwhile. */
const watcher = new Proxy(
  {},
  {
    get(target, key, receiver) {
      if (!(key in target) && key !== "__esModule") {
        const name = String(key);
        process.emitWarning(
          `Accessing non-existent property '${name}' of module exports inside circular dependency`,
        );
      }
      return Reflect.get(target, key, receiver);
    },
  },
);

/** @param {any} module */
export function watchForEarlyReads(module) {
  const { exports } = module;
  if (Object(exports) !== exports || host.proxyTarget(exports)) return;
  if (Object.getPrototypeOf(exports) !== Object.prototype || exports.__esModule) return;
  if (Reflect.setPrototypeOf(exports, watcher)) watched.set(module, exports);
}

/** @param {object} module */
export function stopWatching(module) {
  const exports = watched.get(module);
  if (exports && Object.getPrototypeOf(exports) === watcher)
    Reflect.setPrototypeOf(exports, Object.prototype);
}
