const money = (locale, currency, options) =>
  new Intl.NumberFormat(locale, { style: "currency", currency, ...options });
for (const pair of "en-US:USD en-US:EUR en-US:JPY en-US:CHF en-US:KWD en-GB:GBP en-CA:USD en-IN:INR de-DE:EUR de-AT:EUR de-CH:CHF fr-FR:EUR nl:EUR pt-BR:BRL ja-JP:JPY zh-CN:CNY ko:KRW cs:CZK sv:SEK es-MX:MXN".split(
  " ",
)) {
  console.log(pair, JSON.stringify([1234567.891, -5].map(money(...pair.split(":")).format)));
}
for (const options of [
  { maximumFractionDigits: 0 },
  { minimumFractionDigits: 4 },
  { currencyDisplay: "code" },
  { currencyDisplay: "name" },
  { currencyDisplay: "narrowSymbol", signDisplay: "always" },
  { currencySign: "accounting" },
  { notation: "compact", maximumFractionDigits: 1 },
]) {
  console.log(JSON.stringify([1234567.891, -1, 0].map(money("en-US", "usd", options).format)));
}
console.log(
  money("de", "EUR").formatToParts(-1234.5),
  money("en", "JPY").resolvedOptions().maximumFractionDigits,
);
for (const locale of ["en", "de", "fr", "ja", "en-IN"]) {
  for (const compactDisplay of ["short", "long"]) {
    const { format } = new Intl.NumberFormat(locale, { notation: "compact", compactDisplay });
    console.log(
      JSON.stringify([0.123, 999, 1234, 15_500, 999_999, -2_500_000, 7.2e12].map(format)),
    );
  }
}
