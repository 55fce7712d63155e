const fs = require("fs");
const regions = ["Örebro", "Zagreb", "Aarhus"];
const lines = Array.from({ length: 3000 }, (_, n) =>
  [
    new Date(Date.UTC(2025, n % 12, 1)).toISOString(),
    regions[n % 3],
    ((n * 7919) % 10_007) / 4,
  ].join(),
);
fs.writeFileSync("sales.csv", `date,region,amount\n${lines.join("\n")}\n`);

const [header, ...rows] = fs
  .readFileSync("sales.csv", "utf8")
  .trim()
  .split("\n")
  .map((line) => line.split(","));
const records = rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])));
const totals = new Map();
for (const { region, amount } of records)
  totals.set(region, (totals.get(region) ?? 0) + Number(amount));
console.log(records.slice(0, 2), totals);
console.table(
  [...totals]
    .toSorted(([a], [b]) => a.localeCompare(b))
    .map(([region, total]) => ({
      region,
      total: total.toLocaleString("en-US", { style: "currency", currency: "EUR" }),
    })),
);
