const words = ["z", "Ä", "a", "ch", "B", "ä", "item10", "item2", "A", "h", "_x", "é", "e"];
for (const [locale, options] of [
  ["en"],
  ["sv"],
  ["cs"],
  ["de-u-co-phonebk"],
  ["en", { numeric: true }],
  ["en", { caseFirst: "upper" }],
  ["en", { ignorePunctuation: true }],
]) {
  console.log(words.toSorted(new Intl.Collator(locale, options).compare).join(" "));
}
for (const sensitivity of ["base", "accent", "case", "variant"]) {
  console.log(["A", "á", "b"].map((other) => "a".localeCompare(other, undefined, { sensitivity })));
}
console.log("Iİi".toLocaleLowerCase("tr"), "ıi".toLocaleUpperCase("tr"), "Iß".toLocaleUpperCase());
console.log(
  [1, 2, 3, 11, 22].map((n) => new Intl.PluralRules("en", { type: "ordinal" }).select(n)),
  [1, 3, 5, 1.5].map((n) => new Intl.PluralRules("pl").select(n)),
);
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
console.log(
  relative.format(-1, "day"),
  relative.format(3, "weeks"),
  new Intl.RelativeTimeFormat("de").format(-1500.5, "year"),
);
console.log(
  new Intl.ListFormat("en").format(["a", "b", "c"]),
  new Intl.ListFormat("fr", { type: "disjunction" }).format(["a", "b"]),
);
console.log(
  Intl.getCanonicalLocales(["EN-us", "en-US"]),
  Intl.Collator.supportedLocalesOf(["de", "zz"]),
);
