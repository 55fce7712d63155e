console.log(1, -0, 1e21, 1e-7, 0.1 + 0.2, NaN, -Infinity, 10n ** 20n, true, null, undefined);
console.log([
  Symbol("a"),
  Symbol(),
  "it's",
  'say "x"',
  `it's "x"`,
  "a\nb\t\x01\x7f\\",
  "\ud800",
  "é😀",
]);
console.log({ "a-b": 1, 2: 2, _c: 3, $d: 4, [Symbol("s")]: 5, "": 6, é: 7 });
console.log([Object(1), Object("ab"), Object(false), Object(1n), Object(Symbol("x"))]);
console.log({ text: `${"long line ".repeat(9)}\nsecond line\nthird` }, ["x".repeat(10_010)]);
console.log();
console.log("", "");
