// What the driver needs from QuickJS that its API does not offer. The offsets are those of the
// pinned build. They live here, in the image, so that a stored session keeps the ones that match
// its engine, and `verifyLayout` fails the setup of a build where they have moved.

import { host } from "./host.js";

const MAIN_REALM = host.contextAddress();

/** @param {number} realm Its address. @returns {number} Where it keeps its global object. */
export const globalObjectAt = (realm) => realm + 256;

const GLOBAL_OBJECT = globalObjectAt(MAIN_REALM);
const GLOBAL_LEXICALS = GLOBAL_OBJECT + 8;
const REALM_RANDOM_STATE = 280;
const REALM_RUNTIME = 8;
const RUNTIME_BINDER_WORD = 676;
const BUFFER_BYTES = 12;

const ITERATOR_KIND = 8;
const ITERATOR_RECORD = 12;
const ITERATOR_METHODS = ["keys", "values", "entries"];

const OBJECT_SHAPE = 12;
const SHAPE_HASH_MASK = 16;
const SHAPE_COUNT = 24;
const SHAPE_FIRST_ATOM = 48;
const FIRST_INDEX_ATOM = 2 ** 31;
/** Up to this length it is quicker to list a list's indices than to ask the host. */
const SHORT_LIST = 32;

const MOVED = "this QuickJS build is not laid out as engine.js expects";

/**
 * The object that holds top-level `let`, `const` and `class` bindings. Deleting a property lets
 * its name be declared again. A binding that is not yet initialised must not be read through it.
 * @type {Record<string, unknown>}
 */
export const lexicals = host.valueAt(GLOBAL_LEXICALS);

/**
 * Evaluates function declarations without binding them, since the engine would bind them for good.
 * @param {string} source
 * @param {string} name
 * @returns {Record<string, Function>}
 */
export function evaluateFunctions(source, name) {
  const declared = Object.create(null);
  host.evaluateWith(source, name, GLOBAL_OBJECT, declared);
  return declared;
}

/** @param {string} seed At least sixteen hexadecimal digits. @param {number} [realm] */
export function seedRandom(seed, realm = MAIN_REALM) {
  // The generator is a xorshift, which never leaves the state zero.
  host.writeWord(realm + REALM_RANDOM_STATE, parseInt(seed.slice(0, 8), 16) || 1);
  host.writeWord(realm + REALM_RANDOM_STATE + 4, parseInt(seed.slice(8, 16), 16));
}

/** Tells the engine where async_context.js keeps its binder's address. @param {Uint32Array} word */
export function watchBinderWord(word) {
  const address = host.readWord(host.opaqueAddress(word.buffer) + BUFFER_BYTES);
  word[0] = address;
  if (host.readWord(address) !== address) throw new Error(MOVED);
  word[0] = 0;
  host.writeWord(host.readWord(MAIN_REALM + REALM_RUNTIME) + RUNTIME_BINDER_WORD, address);
}

/**
 * What an iterator of a Map or a Set has still to yield, without advancing it.
 * @param {object} iterator
 * @returns {{ items: any[], pairs: boolean }}
 */
export function previewIterator(iterator) {
  const state = host.opaqueAddress(iterator);
  const collection = host.valueAt(state);
  const method = ITERATOR_METHODS[host.readWord(state + ITERATOR_KIND)];
  const pairs = method === "entries";
  if (collection === undefined) return { items: [], pairs };
  const prototype = host.className(collection) === "Map" ? Map.prototype : Set.prototype;
  const twin = Reflect.get(prototype, method).call(collection);
  const position = host.readWord(state + ITERATOR_RECORD);
  const twinRecord = host.opaqueAddress(twin) + ITERATOR_RECORD;
  while (host.readWord(twinRecord) !== position && !twin.next().done);
  return { items: [...twin], pairs };
}

/**
 * The kind of built-in object that `value` really is, whatever its prototype claims.
 * @param {unknown} value
 */
export function brandOf(value) {
  return Object(value) === value ? host.className(/** @type {object} */ (value)) : "";
}

/** @param {string | symbol} key */
export const isIndex = (key) =>
  typeof key === "string" && String(Number(key) >>> 0) === key && key !== "4294967295";

/**
 * The own keys of an array or a typed array, other than its indices, which may be millions.
 * @param {ArrayLike<unknown>} list
 */
export function namedKeys(list) {
  if (list.length <= SHORT_LIST || host.proxyTarget(list)) {
    const keys = Reflect.ownKeys(list);
    return keys.slice(keys.findLastIndex(isIndex) + 1);
  }
  const shape = host.readWord(host.objectAddress(list) + OBJECT_SHAPE);
  const first = shape + SHAPE_FIRST_ATOM + 4 * host.readWord(shape + SHAPE_HASH_MASK);
  const keys = [];
  for (let at = 0, count = host.readWord(shape + SHAPE_COUNT); at < count; at++) {
    const atom = host.readWord(first + 8 * at);
    if (atom !== 0 && atom < FIRST_INDEX_ATOM) keys.push(host.atomValue(atom));
  }
  // A private field's key looks like a symbol too, so symbols are not taken from the shape.
  const symbols = Object.getOwnPropertySymbols(list);
  return [...keys.filter((key) => typeof key === "string" && !isIndex(key)), ...symbols];
}

export function verifyLayout() {
  const draw = () => {
    seedRandom("0123456789abcdef");
    return Math.random();
  };
  host.evaluate("let probe = 7", "probe", "script");
  const iterator = new Set([1, 2]).values();
  iterator.next();
  const matches =
    host.valueAt(GLOBAL_OBJECT) === globalThis &&
    lexicals.probe === 7 &&
    delete lexicals.probe &&
    new Set([draw(), draw()]).size === 1 &&
    previewIterator(iterator).items.join() === "2" &&
    namedKeys(Object.assign(new Uint8Array(99), { a: 1, b: 2 })).join() === "a,b";
  if (!matches) throw new Error(MOVED);
}
