const winter = new Date(Date.UTC(2026, 0, 1, 0, 30));
const summer = new Date(Date.UTC(1999, 6, 1, 12));
for (const timeZone of [
  "UTC",
  "America/New_York",
  "europe/berlin",
  "Asia/Kolkata",
  "Australia/Sydney",
]) {
  for (const timeZoneName of [undefined, "short", "long", "shortOffset", "longOffset"]) {
    console.log(
      [winter, summer]
        .map((date) => date.toLocaleString("en-US", { timeZone, timeZoneName }))
        .join(" | "),
    );
  }
}
for (const options of [
  { hour12: false },
  { hourCycle: "h23", hour: "2-digit", minute: "2-digit" },
  { hour: "numeric" },
  { minute: "2-digit", second: "2-digit", fractionalSecondDigits: 2 },
  { dateStyle: "full", timeStyle: "long" },
  { dateStyle: "long", timeStyle: "short" },
  { dateStyle: "short", timeStyle: "medium" },
  { year: "2-digit", month: "numeric" },
  { weekday: "short", month: "short", day: "numeric", hour: "numeric", minute: "2-digit" },
  { weekday: "long", hour: "numeric", minute: "numeric" },
  { month: "long", day: "numeric", year: "numeric", hour: "2-digit", minute: "2-digit" },
  { year: "numeric", era: "short" },
]) {
  console.log(
    winter.toLocaleString("en-US", options),
    "|",
    summer.toLocaleString("en-GB", options),
  );
}
console.log(
  winter.toLocaleTimeString("en-GB", { hour12: true }),
  winter.toLocaleDateString("en", { timeZoneName: "short" }),
);
console.log(
  new Intl.DateTimeFormat("en", { hour: "numeric", timeZone: "Asia/Tokyo" }).formatToParts(winter),
);
console.log(
  Intl.DateTimeFormat().resolvedOptions(),
  new Date(NaN).toLocaleString(),
  String(winter),
  winter.toLocaleString("default", { month: "long" }),
);
try {
  winter.toLocaleString("en", { timeZone: "Mars/Olympus" });
} catch (error) {
  console.log(error.name, error.message);
}
