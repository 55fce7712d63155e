const upTo = (length, make = (n) => n) => Array.from({ length }, (_, n) => make(n));
for (const length of [0, 6, 7, 16, 17, 27, 100, 101, 250]) console.log(upTo(length));
console.log(
  upTo(30, (n) => `item ${n}`),
  upTo(26, (n) => String.fromCharCode(97 + n)),
);
console.log(
  upTo(20, (n) => 1.5 ** n),
  upTo(12, (n) => "日本".repeat(n % 3)),
);
console.log(
  upTo(8, (n) => upTo(8, (m) => n * m)),
  upTo(8, (n) => ({ n })),
  upTo(9, (n) => [n, n]),
);
const sparse = [1];
sparse[5] = 2;
sparse.length = 9;
console.log(sparse, Object.assign([1, 2], { extra: true }), /(?<y>\d+)-(\d+)/.exec("on 2024-05"));
console.log(
  new Uint8Array(3),
  new Float64Array([0.5, -0]),
  new BigInt64Array(2),
  new Int16Array(120),
);
console.log(new ArrayBuffer(4), new DataView(new ArrayBuffer(2)), new Uint8Array(0));
console.log([[[[1]]]], [[], {}, [[]], [{}]], class Rows extends Array {}.of(1));
(function () {
  console.log(arguments);
})(1, "a");
