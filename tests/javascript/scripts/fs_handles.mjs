// File handles, open folders, vectors of buffers, times, and what `cp` asks of a filter.
import fs from "node:fs";
import fsp from "node:fs/promises";
import { promisify } from "node:util";

const codeOf = (promise) => promise.then(String, (error) => error.code);

const handle = await fsp.open("a.txt", "w+");
handle.on("close", () => console.log("closed", handle.fd));
console.log(await handle.writev([Buffer.from("one "), Buffer.from("two\nthree")]));
console.log(await handle.readv([Buffer.alloc(2), Buffer.alloc(3)], 1));
await handle.utimes(1.5, new Date(2_000_250));
await handle.chown(-1, -1);
const stats = await handle.stat({ bigint: true });
console.log(stats.atimeMs, stats.mtimeNs, stats.ctimeMs > stats.mtimeMs, stats.isFile());
await handle.close();
console.log(await codeOf(handle.stat()), await codeOf(handle.close()));

// What a stream has been given is written before its handle closes.
const held = await fsp.open("b.txt", "w");
held.createWriteStream().write("kept");
await held.close();
console.log(fs.readFileSync("b.txt", "utf8"));

for await (const line of (await fsp.open("a.txt")).readLines()) console.log({ line });

const fd = fs.openSync("a.txt");
console.log(
  await promisify(fs.read)(fd, Buffer.alloc(3), 0, 3, 4),
  await promisify(fs.exists)("no"),
);
fs.closeSync(fd);

await fsp.mkdir("tree/inner", { recursive: true });
await fsp.writeFile("tree/inner/kept.txt", ["a", Buffer.from("b")]);
await fsp.writeFile("tree/left.log", "");
const folder = await fsp.opendir("tree");
const entries = [];
for await (const entry of folder) entries.push([entry.name, entry.isDirectory(), entry.parentPath]);
console.log(entries.toSorted(), await codeOf((async () => folder.read())()));

const filter = async (name) => !name.endsWith(".log");
await fsp.cp("tree", "copy", { recursive: true, filter });
console.log(fs.readdirSync("copy", { recursive: true }), fs.readFileSync("copy/inner/kept.txt"));
console.log(await codeOf((async () => fs.cpSync("tree", "other", { recursive: true, filter }))()));

const controller = new AbortController();
const reading = fsp.readFile("a.txt", { signal: controller.signal });
controller.abort();
console.log(await codeOf(reading));

const { bsize, blocks, bavail } = fs.statfsSync(".");
console.log(bsize > 0, blocks >= bavail, bavail > 0);

const mask = process.umask(0o077);
fs.writeFileSync("private", "");
console.log((fs.statSync("private").mode & 0o777).toString(8), process.umask(mask));

for (const wrong of [
  () => fs.readFile("a.txt", "utf8"),
  () => fs.readFile("a.txt", "nonsense", () => {}),
  () => fs.read(-1, Buffer.alloc(1), 0, 1, 0, () => {}),
  () => fs.rmSync("tree", { recursive: "yes" }),
  () => fs.writeFileSync("c.txt", 7),
  () => fs.utimesSync("a.txt", {}, 1),
  () => fs.chownSync("missing", 0, 0),
  () => fs.symlinkSync("a.txt", "b.txt"),
  () => fs.rmSync("tree"),
]) {
  try {
    wrong();
  } catch ({ name, code, message }) {
    console.log(name, code, code === "ERR_INVALID_ARG_TYPE" ? "" : message);
  }
}
