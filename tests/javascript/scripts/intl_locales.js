const show = (...values) => console.log(JSON.stringify(values));
function attempt(work) {
  try {
    return work();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

const TAGS =
  "EN-us iw sh zh-TW und-Cyrl de-u-kn-true-co-phonebk sl-rozaj-biske en-u-ca-islamicc-x-a en_US";
for (const tag of TAGS.split(" ")) {
  const locale = attempt(() => new Intl.Locale(tag));
  show(
    `${locale}`,
    `${locale.maximize?.()}`,
    `${locale.minimize?.()}`,
    locale.baseName,
    locale.numeric,
  );
}
for (const tag of ["en-US", "he-IL", "de-CH", "ar-EG"]) {
  const { calendars, hourCycles, numberingSystems, textInfo, weekInfo, timeZones } =
    new Intl.Locale(tag);
  show(calendars, hourCycles, numberingSystems, textInfo, weekInfo, timeZones.slice(0, 3));
}
show(
  Intl.getCanonicalLocales([
    "tl",
    new Intl.Locale("fr", { region: "ca", hourCycle: "h12" }),
    "fil",
  ]),
);
show(Intl.NumberFormat.supportedLocalesOf(["de-XX", "tlh", "zh-HK", "la", "nb-NO-u-nu-thai"]));
show(
  ["zh-HK", "de-US", "tlh", "default", "generic"].map(
    (tag) => new Intl.NumberFormat(tag).resolvedOptions().locale,
  ),
);
for (const key of ["calendar", "collation", "currency", "numberingSystem", "timeZone", "unit", "x"])
  show(attempt(() => Intl.supportedValuesOf(key).filter((_, index) => index % 40 === 0)));

const CODES = {
  language: "en-GB de-CH zh-Hant fr-BE xx",
  region: "US 419 HK XY",
  script: "Cyrl Hans",
  currency: "USD eur XYZ",
  calendar: "gregory roc",
  dateTimeField: "weekOfYear dayPeriod",
};
for (const [type, codes] of Object.entries(CODES)) {
  for (const [locale, options] of [
    ["en"],
    ["de", { style: "short" }],
    ["ja", { fallback: "none" }],
  ]) {
    const names = new Intl.DisplayNames(locale, { type, ...options });
    show(codes.split(" ").map((code) => names.of(code)));
  }
}

for (const locale of ["tr", "lt", "el", "en"])
  show("İIÌ iı άέ ΟΔΟΣ".toLocaleLowerCase(locale), "İI iı άέ".toLocaleUpperCase(locale));
for (const locale of ["de", "sv", "cs", "ru"])
  show(
    ["AE", "Ä", "ad", "я", "ch", "d"].toSorted(
      new Intl.Collator(locale, { usage: "search" }).compare,
    ),
  );

for (const work of [
  () => new Intl.NumberFormat("en", { style: "unit" }),
  () => new Intl.NumberFormat("en", { unit: "furlong" }),
  () => new Intl.NumberFormat("en", { roundingIncrement: 3 }),
  () => new Intl.NumberFormat().formatRange(1, NaN),
  () => new Intl.DateTimeFormat("en", { dateStyle: "long", year: "numeric" }),
  () => new Intl.DateTimeFormat().formatRange(1),
  () => new Date(0).toLocaleDateString("en", { timeStyle: "long" }),
  () => new Intl.RelativeTimeFormat().format(1, "decade"),
  () => new Intl.DisplayNames("en", { type: "region" }).of("USA"),
  () => new Intl.Segmenter("en", { granularity: "line" }),
  () => Intl.Segmenter(),
])
  console.log(attempt(work));
