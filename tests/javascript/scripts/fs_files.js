const fs = require("fs");
fs.writeFileSync("a.txt", "žluť\n");
fs.appendFileSync("a.txt", Buffer.from("more"));
fs.writeFileSync("a.txt", "21", { flag: "a", encoding: "hex" });
console.log(
  fs.readFileSync("a.txt"),
  fs.readFileSync("a.txt", { encoding: "utf-8" }),
  fs.readFileSync("a.txt", "base64"),
);
const fd = fs.openSync("a.txt", "r+");
const buffer = Buffer.alloc(6);
console.log(
  fs.readSync(fd, buffer, 1, 3, null),
  fs.readSync(fd, buffer, { offset: 4, position: 7 }),
  buffer,
);
console.log(fs.writeSync(fd, "XY", 7), fs.fstatSync(fd).size);
fs.ftruncateSync(fd, 9);
fs.closeSync(fd);
fs.copyFileSync("a.txt", "b.txt");
fs.renameSync("b.txt", "c.txt");
fs.utimesSync("c.txt", 1, new Date(86_400_000));
const stats = fs.statSync("c.txt");
console.log(
  stats.isFile(),
  stats.isDirectory(),
  stats.size,
  stats.mtime,
  fs.readFileSync("c.txt", "utf8"),
);
fs.unlinkSync("c.txt");
console.log(
  fs.existsSync("c.txt"),
  fs.statSync("c.txt", { throwIfNoEntry: false }),
  fs.existsSync(null),
);
