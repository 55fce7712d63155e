console.table([
  { name: "Ada", born: 1815 },
  { name: "李白", tags: ["poet"], deep: { a: 1, b: 2, c: 3 } },
]);
console.table([
  [1, 2],
  [3, 4, 5],
]);
console.table({ x: { a: 1 }, y: 2 });
console.table(["a", null]);
console.table([{ a: 1, b: 2 }], ["b", "c"]);
console.table(new Map([["k", { v: 1 }]]));
console.table(new Set([1, 2]));
console.table([]);
console.table("text");
