// Generated texts and instants, in several zones. With a seed and a count as arguments it prints every
// case, to be compared with Node's by `diff`. Without, it prints a digest of each hundred.

const { createHash } = require("node:crypto");

const everyCase = process.argv.length > 2;
let state = Number(process.argv[2] ?? 1);
const count = Number(process.argv[3] ?? 400);

function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * limit);
}
const pick = (choices) => choices[below(choices.length)];
const words = (text) => text.split("|");
const digits = (length) => Array.from({ length }, () => below(10)).join("");
const two = (limit) => String(below(limit)).padStart(2, "0");

const PARTS = {
  Y: () =>
    pick([1971 + below(70), 1971 + below(70), digits(4), `+0${digits(5)}`, `-00${digits(4)}`]),
  y: () => two(100),
  M: () => two(14),
  m: () => below(14),
  D: () => two(33),
  d: () => below(33),
  H: () => two(26),
  h: () => below(14),
  N: () => pick([two(61), "00"]),
  f: () => digits(1 + below(11)),
  B: () =>
    pick(words("Jan|feb|MAR|April|May|June|Jul|August|Sept|Oct.|November|Dec|Mai|Marching|Ja")),
  W: () => pick(words("Mon|Tue,|Wednesday,|Thu|Q|week|FY|de|le|à")),
  P: () => pick(words("AM|PM|am|pm|p.m.")),
  Z: () =>
    pick(words("Z|z|UTC|GMT|UT|EST|PDT|cst|CET|+01|+0530|-08:00|+5:30|GMT+2|UTC-0330|+2400||")),
};
const FORMS = words(
  "Y-M-D|Y-M|Y|Y-M-DTH:N|Y-M-DTH:N:NZ|Y-M-DtH:N:N.fZ|Y-M-D H:N:N|Y-M-D H:N:N.f Z|Y/M/D|Y/m/d h:N P|m/d/Y|" +
    "m/d/y|D.M.Y|D-B-y|D-B-Y H:N|B d, Y|B d Y h:N:N P Z|d B Y|W D B Y H:N:N Z|W B D Y H:N:N Z (W)|B Y|" +
    "B d|Y B|Wm Y|W m|YMD|YMDTHNNZ|H:N|H:N m/d/Y|Y-m-d|Y-M-DTH|D/B/Y:H:N:N Z|m-d|d.m|W B d H:N:N Z Y",
);
const MARKS = [..." -+:./,()T_'\t\n\0\u00a0\u2028\u202f\ufeff", "::", "  "];

const fill = (form) => form.replace(/[A-Za-z]/g, (letter) => `${PARTS[letter]?.() ?? letter}`);
const anyPiece = () => (below(2) ? pick(MARKS) : fill(pick(Object.keys(PARTS))));

function anyText() {
  if (below(4) === 0) return Array.from({ length: 1 + below(9) }, anyPiece).join(pick(["", " "]));
  const text = fill(pick(FORMS));
  const at = below(text.length + 1);
  return below(3) ? text : text.slice(0, at) + pick([anyPiece(), ""]) + text.slice(at + below(2));
}

const SETTERS = words("FullYear|Month|Date|Hours|Minutes|Seconds|Milliseconds|Year");

/** Mostly the small hours of the Sundays on which clocks change. */
function anyDate() {
  const fields = [1971 + below(70), pick([2, 3, 8, 9, 10]), 1 + below(31), below(4), 15 * below(4)];
  const date = new Date(...fields);
  fields[2] -= date.getDay();
  return below(8) ? new Date(...fields) : new Date((below(2e9) - 1e9) * pick([1e4, 8.64e6]));
}

function describe(date) {
  const read = [...SETTERS, "Day", "TimezoneOffset"].map((field) => date[`get${field}`]());
  const [setter, values] = [pick(SETTERS), [below(40) - 5, below(70), below(70)].slice(below(3))];
  return [+date, date, read, setter, values, date[`set${setter}`](...values)].join(" ");
}

for (const zone of words(
  "UTC|America/New_York|Europe/London|Asia/Kolkata|Australia/Lord_Howe|America/Sao_Paulo|Pacific/Apia",
)) {
  process.env.TZ = zone;
  const lines = [];
  for (let number = 0; number < count; number++) {
    const text = anyText();
    lines.push(`${JSON.stringify(text)} ${Date.parse(text)}`);
    if (number % 4 === 0) lines.push(describe(anyDate()));
  }
  while (lines.length > 0) {
    const hundred = lines.splice(0, 100).join("\n");
    console.log(zone, everyCase ? hundred : createHash("md5").update(hundred).digest("hex"));
  }
}
