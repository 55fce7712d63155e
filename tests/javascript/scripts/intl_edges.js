function attempt(work) {
  try {
    return work();
  } catch (error) {
    return error.name;
  }
}

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
for (const value of [-0, 0, -0.004, 0.006, 1.004, -0.996, -2.001, "-0", 1n]) {
  const always = attempt(() => new Intl.RelativeTimeFormat("en").format(value, "day"));
  console.log(
    value,
    attempt(() => relative.format(value, "day")),
    always,
  );
}
console.log(relative.format(-0, "second"), relative.format(-1.001, "hour"));

const { format } = new Intl.NumberFormat("en");
const long = "12345678901234567890";
console.log(
  [
    ` ${long} `,
    `+${long}.5e2`,
    Object(BigInt(long)),
    "0x1fffffffffffff1",
    ".5",
    "5.",
    "-0.0",
    "",
  ].map(format),
);
console.log(["ru", "fi", "zh-TW", "de"].map((locale) => NaN.toLocaleString(locale)));
for (const options of [
  { maximumFractionDigits: null },
  { maximumFractionDigits: NaN },
  { maximumFractionDigits: 21 },
  { useGrouping: "false" },
  { currency: "x" },
  { numberingSystem: "arab" },
]) {
  console.log(attempt(() => (1234.5).toLocaleString("en", options)));
}

console.log(
  attempt(() => new Intl.PluralRules().select(1n)),
  attempt(() => new Intl.ListFormat().format(5)),
);
console.log(new Intl.NumberFormat("en-u-hc-h23-nu-thai").resolvedOptions().locale);
for (const timeZone of ["GMT", "US/Eastern", "asia/kolkata"]) {
  console.log(new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone);
}
