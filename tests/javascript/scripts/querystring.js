const qs = require("node:querystring");

for (const maxKeys of [Infinity, NaN, 0, -1, 1, 1.5, "1", 2 ** 32 + 1]) {
  console.log(maxKeys, qs.parse("a=1&b=2&a=3", null, null, { maxKeys }));
}
console.log(qs.parse("a=1", null, null, null), qs.parse("&&a&=b&c==d&e=%zz+%C3"));
console.log(qs.parse("a=>1;;b=>x+y", ";;", "=>"), qs.parse("a+b", null, "+"));
const bracket = (text) => `[${text}]`;
console.log(qs.parse("a+b=c&d=", null, null, { decodeURIComponent: bracket }));
console.log(qs.parse("a=%41", null, null, { decodeURIComponent: () => null.fails }));
console.log(qs.stringify({ a: [1, [2], null], b: [], c: 1e21, d: 5n, e: NaN, "f g": "é" }));
console.log(qs.stringify({ a: "b c", d: [1, 2] }, ";", ":", { encodeURIComponent: bracket }));
console.log(
  qs.escape("\ud801test"),
  qs.escape(5),
  qs.unescape("a+%zz%41", true),
  qs.unescape("a+b"),
);
qs.escape = qs.unescape = bracket;
console.log(qs.stringify({ a: 1 }), qs.parse("a=1"));
