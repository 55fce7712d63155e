const show = (...values) => console.log(JSON.stringify(values));
const number = (locale, options) => new Intl.NumberFormat(locale, options);
const LOCALES = ["en-US", "de-AT", "fr", "pl", "ar-EG", "ja", "hi", "pt-PT"];

for (const locale of LOCALES) {
  for (const unit of [
    "hour",
    "percent",
    "kilometer-per-hour",
    "megabyte-per-second",
    "gram-per-acre",
  ]) {
    const formats = ["long", "short", "narrow"].map((unitDisplay) =>
      number(locale, { style: "unit", unit, unitDisplay }),
    );
    show(
      locale,
      ...formats.flatMap(({ format }) => [1, 2, -5.5].map(format)),
      formats[0].formatRange(1, 5),
    );
  }
  for (const options of [
    { notation: "scientific" },
    { notation: "engineering", signDisplay: "always" },
    { notation: "compact", style: "percent" },
    { notation: "compact", style: "currency", currency: "USD" },
    { style: "percent" },
    { style: "currency", currency: "EUR" },
    { style: "currency", currency: "USD", currencyDisplay: "name", maximumFractionDigits: 0 },
  ]) {
    const format = number(locale, options);
    const ranges = [
      format.formatRange(3, 5000),
      format.formatRange(-3, 5),
      format.formatRange(2, 2),
    ];
    show(locale, ...[1, 0.000123456, -999_999.9, Infinity].map(format.format), ...ranges);
  }
}

show(
  ["EUR", "USD"].map((currency) => number("en-DE", { style: "currency", currency }).format(1234.5)),
);

const MODES = "ceil floor expand trunc halfCeil halfFloor halfExpand halfTrunc halfEven";
for (const roundingMode of MODES.split(" ")) {
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  const plain = number("en", { roundingMode, ...digits });
  const stepped = number("en", { roundingMode, roundingIncrement: 5, ...digits });
  const values = [1.005, -1.015, 1.025, -1.075, 0.0001, 9.999];
  show(roundingMode, values.map(plain.format), values.map(stepped.format));
}
for (const roundingPriority of ["auto", "morePrecision", "lessPrecision"]) {
  const format = number("en", {
    roundingPriority,
    maximumFractionDigits: 1,
    maximumSignificantDigits: 3,
  });
  show([1.2345, 1234.56, 0.01234].map(format.format), format.resolvedOptions());
}

show(number("en", { style: "unit", unit: "liter", notation: "scientific" }).formatToParts(-0.0123));
show(number("de", { style: "currency", currency: "EUR" }).formatRangeToParts(3, 5));
show(["en", "sl", "fr"].map((locale) => new Intl.PluralRules(locale).selectRange(0, 1)));
show(new Intl.RelativeTimeFormat("ru").formatToParts(-1234.5, "days"));
show(new Intl.ListFormat("es").formatToParts(["agua", "pan", "hielo", "iglesia"]));
