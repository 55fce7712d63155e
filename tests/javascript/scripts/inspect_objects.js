console.log({ a: { b: { c: { d: 1 } } } }, { a: [{ b: { c: 1 } }] }, { a: { b: { c: {} } } });
console.log({ id: 1, name: "Alice Johnson", email: "alice@example.com", roles: ["admin", "dev"] });
console.log(
  { first: "a".repeat(28), second: "b".repeat(20) },
  { first: "a".repeat(28), second: "b".repeat(21) },
);
console.log(
  Object.create(null),
  Object.assign(Object.create(null), { a: 1 }),
  Object.create({ a: 1 }),
);
console.log(Object.create(Object.create(null)), { [Symbol.toStringTag]: "Own" }, Math, JSON);
console.log({
  get a() {
    return 1;
  },
  set b(value) {
    this.held = value;
  },
  missing: undefined,
});
const tree = { name: "root", children: [] };
tree.children.push({ parent: tree, siblings: tree.children });
console.log(tree);
console.log(new Date(0), new Date(NaN), /a\/b/gi, Object.assign(new Date(0), { note: 1 }));
console.log(
  new Proxy({ a: 1 }, { get: () => "trapped" }),
  new WeakRef(tree.children[0].siblings).deref().length,
);
console.log(JSON.parse('{"__proto__": 1}'));
