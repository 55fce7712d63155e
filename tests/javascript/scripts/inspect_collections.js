const map = new Map([
  ["a", { n: 1 }],
  [{ key: 1 }, new Set([1, "x"])],
]);
console.log(map, new Map(), new Set(), new WeakMap(), new WeakSet(), new WeakRef(map));
console.log(new Set(Array(120).keys()));
const keys = map.keys();
console.log(keys, map.values(), map.entries(), new Set([1]).values(), new Set([1]).entries());
keys.next();
console.log(keys, [...keys], keys);
class Registry extends Map {}
console.log(new Registry([[1, 2]]), Object.assign(new Set([1]), { label: "one" }));
const failed = Promise.reject(3);
failed.catch(() => {});
console.log(Promise.resolve({ a: 1 }), new Promise(() => {}), failed);
