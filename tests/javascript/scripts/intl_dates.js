const date = new Date(Date.UTC(2026, 0, 5, 3, 4, 9, 87));
for (const locale of "en-US en-GB de-DE fr-FR it pt-BR nl sv ru tr ja-JP zh-CN".split(" ")) {
  console.log(
    locale,
    date.toLocaleString(locale),
    "|",
    date.toLocaleDateString(locale),
    "|",
    date.toLocaleTimeString(locale),
  );
  for (const options of [
    { weekday: "long", year: "numeric", month: "long", day: "numeric" },
    { year: "numeric", month: "short", day: "numeric" },
    { year: "numeric", month: "2-digit", day: "2-digit" },
    { month: "long", year: "numeric" },
    { month: "short", day: "numeric" },
    { month: "long" },
    { weekday: "short" },
    { hour: "2-digit", minute: "2-digit" },
    { dateStyle: "full" },
    { dateStyle: "medium", timeStyle: "short" },
    { dateStyle: "short" },
  ]) {
    console.log(" ", new Intl.DateTimeFormat(locale, options).format(date));
  }
}
for (const locale of "en-CA en-AU en-IN es-ES es-MX pl cs da nb fi hu id ko".split(" ")) {
  console.log(
    locale,
    date.toLocaleDateString(locale),
    "|",
    date.toLocaleDateString(locale, { day: "numeric", month: "short", year: "numeric" }),
  );
}
