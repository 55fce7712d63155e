// `process.env.TZ`.

function show() {
  const [summer, winter] = [new Date(1720000000000), new Date(1704000000000)];
  console.log(process.env.TZ, Intl.DateTimeFormat().resolvedOptions().timeZone);
  console.log(" ", String(summer), winter.toTimeString(), winter.toDateString());
  console.log(
    " ",
    summer.toLocaleString(),
    summer.toLocaleTimeString(),
    summer.getTimezoneOffset(),
  );
}

const settings = `America/Chicago :Europe/Paris US/Pacific Asia/Kolkata Europe/Dublin Australia/Sydney
  Etc/GMT+5 Etc/UTC GMT EST5EDT JST-9 UTC+3 Nowhere/Land america/chicago`;
for (const setting of settings.split(/\s+/)) {
  process.env.TZ = setting;
  show();
}
delete process.env.TZ;
show();

Object.assign(process.env, { TZ: "America/New_York" });
const skipped = new Date(2024, 2, 10, 2, 30);
const repeated = new Date(2024, 10, 3, 1, 30);
console.log(skipped, String(skipped), repeated, String(new Date(+repeated + 3600000)));
console.log(new Date(skipped.setHours(2)), new Date(repeated.setDate(4)), new Date(99, 0));
console.log(
  new Date(new Date(NaN).setFullYear(2024)),
  new Date(NaN).setHours(1),
  skipped.setMonth(),
);
console.log(new Date(1800, 0), new Date(1800, 0).getTimezoneOffset(), new Date(20000, 6));
console.log(String(new Date(-8.64e15)), new Date(8.64e15).getHours(), new Date(275760, 8, 13));
console.log(repeated.toLocaleString("en", { timeZone: "UTC" }), JSON.stringify(repeated));
