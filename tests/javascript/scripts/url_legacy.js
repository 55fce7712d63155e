// `url.parse` and its relatives, on seeded mixtures of the pieces of URLs, and `path.win32`.
const { createHash } = require("node:crypto");
const path = require("node:path");
const url = require("node:url");

process.noDeprecation = true;
const [seed = 1, count = 300] = process.argv.slice(2).map(Number);
let state = seed;
const pick = (list) => list[(state = (state * 48271) % 2147483647) % list.length];

const PIECES = [
  ["", "", "", "http:", "http:", "HTTPS:", "ws:", "file:", "mailto:", "git+ssh:", "javascript:"],
  ["", "//", "//", "//", "/", "\\\\"],
  ["", "", "", "user@", "a:b%20c@"],
  ["", "example.com", "Other.ORG", "[::1]", "bücher.de", "a b", "127.0.0.1"],
  ["", "", "", ":8080", ":"],
  ["", "/", "/a/b", "/a/../../c/", "/.", "/x y/{z}", "d/e"],
  ["", "", "?", "?a=1&a=2&b=é'", "?x\\y"],
  ["", "", "#", "#top?not"],
];
const made = () => PIECES.map(pick).join("");
const PARTS = ["/", "\\", "\\\\", ".", "..", "a", "b.c", "C:", "c:\\", ".x", "server"];
const madePath = () =>
  Array.from({ length: pick([0, 1, 2, 3, 4, 5, 6]) }, () => pick(PARTS)).join("");

/** Given a seed and a count it prints every case, and otherwise a digest of them. */
function compare(name, make, run) {
  const digest = createHash("md5");
  for (let left = count; left > 0; left--) {
    const args = [make(), make()];
    let result;
    try {
      result = run(...args);
    } catch (error) {
      result = error.code ?? error.name;
    }
    const line = JSON.stringify([name, args, result]);
    if (process.argv.length > 2) console.log(line);
    digest.update(line);
  }
  console.log(name, digest.digest("hex"));
}

compare("parse", made, (a, b) => [url.parse(a), url.parse(b, true, true)]);
compare("format", made, (a) => url.format({ ...url.parse(a, true), host: null, search: null }));
compare("resolve", made, url.resolve);
for (const flavour of [path.posix, path.win32]) {
  const root = flavour.sep === "/" ? "/top" : "C:\\top";
  compare(flavour.sep, madePath, (a, b) => [
    [flavour.join(a, b), flavour.normalize(a), flavour.parse(a), flavour.resolve(root, a, b)],
    flavour.relative(flavour.resolve(root, a), flavour.resolve(root, b)),
  ]);
}

console.log(url.parse("https://me:pw@Bücher.de:81/a b?x=1&x=2#top", true));
const whole = new URL("https://me:p%20w@xn--bcher-kva.de:81/a?b#c");
console.log(url.format(whole, { auth: false, fragment: false, unicode: true }));
console.log(url.urlToHttpOptions(whole).auth, url.domainToUnicode("xn--bcher-kva.de"));
console.log(url.fileURLToPath("file:///C:/a%20b", { windows: true }));
console.log(url.pathToFileURL("\\\\host\\a#b", { windows: true }).href);
console.log(require("node:punycode").toASCII("mañana.com"), require("node:path/win32").sep);
