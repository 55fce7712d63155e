// Texts that real data holds, read by each thing that parses a date.

const texts =
  `0000-00-00|0000-00-00 00:00:00|2024-00-10|2024-01-00|2024-13-01|2023-02-30|2023-02-32|Q3 2024
2024 Q3|FY2024|Week 12|Room 101|version 1.2.3|N/A||12|0|99|1700000000|20240305|2024|2024-3-5|2024/03/05
3/5/24|3/5/50|13/5/2024|05.03.2024|5-Mar-24|March 2024|March 5th, 2024|5 March 2024|Sept 5|Mar 5 2024 13:00 PM
Mar 5 2024 12:30 am|2021-03-05T14:07:00z|2021-03-05t14:07|2021-03-05 14:07:00+01|2021-03-05T14:07:00+01
2021-03-05T14:07:00.123456789+05:30|2021-03-05T14:07:00,5Z|2021-03-05T24:00|2021-03-05T23:59:60Z|2021-03-05T14
2021-W09-5|2021-064|20210305T140700Z|+275760-09-13T00:00:00.001Z|-000000-01-01|-000001-01-01| 2021-03-05
Fri, 05 Mar 2021 14:07:00 GMT|Friday, 05-Mar-21 14:07:00 EST|Fri Mar  5 14:07:00 2021|05/Mar/2021:14:07:00 +0000
Fri Mar 05 2021 14:07:00 GMT+0100 (Central European Standard Time)|Mar 5 2021 14:07 CET|14:07|2021年3月5日
2021-03-05 14:07Z|2021-03-05 14:07:51-08:30|3/5/2021, 2:07:00\u202fPM|2021-03-14 02:30|2021-11-07T01:30`.split(
    /[|\n]/,
  );

class Stamp extends Date {}

process.env.TZ = "America/Chicago";
for (const text of texts) {
  const times = [Date.parse(text), new Date(text), new Stamp(text), new Date(Object(text))];
  console.log(JSON.stringify(text), ...new Set(times.map(Number)));
}
console.log(new Date({ [Symbol.toPrimitive]: () => "Q3 2024" }), new Date(["2024-03-05"]));
console.log(
  new Date.prototype.constructor("Q3 2024"),
  new Stamp(0),
  new Date(null),
  new Date(true),
);
console.log(
  Date.name,
  Date.length,
  Date.parse.length,
  typeof Date(),
  Date.parse(),
  Date.parse(2024),
);
