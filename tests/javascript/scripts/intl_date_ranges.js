const show = (...values) => console.log(JSON.stringify(values));
const date = (locale, options) => new Intl.DateTimeFormat(locale, { timeZone: "UTC", ...options });
const START = Date.UTC(2024, 0, 10, 9, 5, 7, 89);
const GAPS = [0, 5000, 7_200_000, 18_000_000, 2e8, 4e9, 5e10];

for (const locale of ["en-US", "en-GB", "en-IN", "de", "es-MX", "ru", "zh-TW", "ar-EG", "sw"]) {
  for (const options of [
    {},
    { dateStyle: "medium", timeStyle: "short" },
    { timeStyle: "long", hour12: false },
    { month: "long", day: "numeric", weekday: "short" },
    { year: "numeric", month: "short" },
    { hour: "numeric", dayPeriod: "long" },
    { year: "numeric", day: "numeric" },
    { minute: "2-digit", second: "2-digit", fractionalSecondDigits: 2 },
  ]) {
    const format = date(locale, options);
    show(locale, ...GAPS.map((gap) => format.formatRange(START, START + gap)));
  }
}
show(date("en", { dateStyle: "medium" }).formatRangeToParts(START, START + 2e8));
show(
  [0, 6, 12, 15, 19, 23].map((hour) => date("en", { dayPeriod: "long" }).format(hour * 3_600_000)),
);
show([-8.64e15, -7e13, 8.64e15].map(date("en", { era: "short" }).format));
show(date("en", { hour: "numeric", minute: "numeric" }).resolvedOptions());
show(date("th", { timeStyle: "short" }).format(START));

const STYLES = ["short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"];
for (const timeZone of ["UTC", "America/Phoenix", "Europe/Dublin", "Asia/Kolkata", "Etc/GMT+5"]) {
  for (const locale of ["en", "fr"]) {
    const names = STYLES.map((timeZoneName) => date(locale, { timeZone, timeZoneName }));
    show(...names.flatMap(({ format }) => [format(START), format(START + 1.6e10)]));
  }
}
