const values = [0, -0, 1.005, -1234.5, 1234567.891, 0.000123, 1e21, NaN, -Infinity];
for (const options of [
  undefined,
  { minimumFractionDigits: 2 },
  { maximumFractionDigits: 0 },
  { maximumFractionDigits: 2, useGrouping: false },
  { maximumSignificantDigits: 3 },
  { minimumSignificantDigits: 4, minimumIntegerDigits: 2 },
  { style: "percent" },
  { style: "percent", minimumFractionDigits: 1, signDisplay: "exceptZero" },
  { signDisplay: "always", roundingMode: "floor", maximumFractionDigits: 1 },
  { minimumFractionDigits: 2, trailingZeroDisplay: "stripIfInteger" },
]) {
  console.log(values.map((value) => value.toLocaleString("en-US", options)).join(" | "));
}
for (const locale of [
  "de-DE",
  "de-CH",
  "fr-FR",
  "es",
  "en-IN",
  "sv",
  "pl",
  "he",
  "tr",
  "ja",
  "zz",
]) {
  const percent = new Intl.NumberFormat(locale, { style: "percent" });
  console.log(
    JSON.stringify([
      (-1234567.891).toLocaleString(locale),
      (1234).toLocaleString(locale),
      (1234).toLocaleString(locale, { useGrouping: true }),
      percent.format(-0.256),
    ]),
  );
}
console.log(
  (10n ** 20n).toLocaleString(),
  [1000, 2000.5].toLocaleString("de"),
  [5000].map(Intl.NumberFormat().format),
);
for (const [locale, options] of [
  ["en_US"],
  ["en", { style: "currency" }],

  ["en", { maximumFractionDigits: 200 }],
]) {
  try {
    (1).toLocaleString(locale, options);
  } catch (error) {
    console.log(error.name, error.message);
  }
}
