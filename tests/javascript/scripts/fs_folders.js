const fs = require("fs");
const path = require("path");
fs.mkdirSync("top/mid/low", { recursive: true });
console.log(fs.mkdirSync("top/mid", { recursive: true }));
for (const name of ["top/b.txt", "top/mid/a.txt"]) fs.writeFileSync(name, name);
console.log(fs.readdirSync("top"), fs.readdirSync("top", { recursive: true }).toSorted());
console.log(
  fs.readdirSync("top", { withFileTypes: true }).map((entry) => [entry.name, entry.isDirectory()]),
);
fs.cpSync("top", "copy", { recursive: true, filter: (name) => !name.endsWith("b.txt") });
process.chdir("copy");
console.log(
  fs.readdirSync("."),
  fs.readFileSync("mid/a.txt", "utf8"),
  path.basename(fs.realpathSync("mid/..")),
);
process.chdir("..");
fs.rmSync("copy", { recursive: true });
fs.rmSync("copy", { force: true });
console.log(fs.existsSync("copy"), /^work-\w{6}$/.test(fs.mkdtempSync("work-")));
