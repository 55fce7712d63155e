const depth = (n) => (n === 0 ? 0 : 1 + depth(n - 1));
console.log(depth(9000));
console.log(
  (0.1).toFixed(20),
  (1234.5678).toPrecision(6),
  (255.5).toString(16),
  (1e-7).toExponential(2),
  (2.5).toFixed(0),
  (1.005).toFixed(2),
);
console.log(
  2n ** 200n % 1_000_003n,
  BigInt.asUintN(64, -1n),
  parseFloat("1e3x"),
  Math.round(-2.5),
  Math.hypot(3, 4),
  5e-324,
);
console.log(
  "2024-05-06".replace(/(?<y>\d+)-(?<m>\d+)/, "$<m>/$<y>"),
  "Žluťoučký".normalize("NFD").replace(/\p{M}/gu, ""),
);
console.log(
  new Date("2024-02-29T23:00:00-02:00"),
  new Date(2024, 12, 1),
  new Date("March 7, 2020 10:00"),
  new Date(0).toUTCString(),
);
console.log(
  [3, 10, 2].toSorted(),
  JSON.stringify({ a: [undefined, NaN], b: new Date(0), 1: "\u2028" }, null, 1),
);
