// File streams as packages such as graceful-fs extend them, and watching files.
import { once } from "node:events";
import fs from "node:fs";
import { text } from "node:stream/consumers";

function Patched(...args) {
  fs.ReadStream.apply(this, args);
}
Patched.prototype = Object.create(fs.ReadStream.prototype);
Patched.prototype.open = function () {
  fs.open(this.path, this.flags, this.mode, (error, fd) => {
    if (error) return this.emit("error", error);
    this.fd = fd;
    return this.emit("open", fd);
  });
};

const output = fs.WriteStream("a.txt");
const events = [];
for (const name of ["open", "ready", "finish", "close"]) output.on(name, () => events.push(name));
console.log(output.pending, output.flags);
for (const piece of ["0123", "4567", "89"]) output.write(piece);
await once(output.end(), "close");
console.log(events, output.bytesWritten, output.fd);

console.log(await text(new Patched("a.txt", { start: 2, end: 6, highWaterMark: 2 })));
console.log(await text(new Patched("missing")).catch((error) => error.code));

// This file system takes three bytes at a time.
const calls = [];
function write(fd, bytes, offset, length, position, done) {
  calls.push(position);
  fs.write(fd, bytes, offset, Math.min(length, 3), position, done);
}
const slow = { open: fs.open, close: fs.close, write };
await once(fs.createWriteStream("a.txt", { fs: slow, flags: "r+" }).end("abcdefg"), "close");
console.log(calls.length, fs.readFileSync("a.txt", "utf8"));

fs.mkdirSync("watched");
const watcher = fs.watch("watched");
fs.mkdirSync("watched/new");
console.log(await once(watcher, "change"));
fs.rmdirSync("watched/new");
console.log(await once(watcher, "change"));
watcher.close();

const fileWatcher = fs.watch("a.txt");
const appended = fs.openSync("a.txt", "a");
fs.writeSync(appended, "more");
fs.closeSync(appended);
console.log(await once(fileWatcher, "change"));
fileWatcher.close();

await new Promise((resolve) => {
  fs.watchFile("later.txt", { interval: 5 }, (now, before) => {
    console.log(now.size, before.size, now.isFile());
    if (now.isFile()) return resolve(fs.unwatchFile("later.txt"));
    return fs.renameSync("a.txt", "later.txt");
  });
});
