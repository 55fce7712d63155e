// Uses each function of the host. It prints only what is the same each time.

import crypto from "node:crypto";
import fs from "node:fs";
import zlib from "node:zlib";

function failure(work) {
  try {
    work();
  } catch (error) {
    return error.code ?? error.name;
  }
}

fs.mkdirSync("folder/inner", { recursive: true });
const fd = fs.openSync("folder/file", "wx+");
console.log(fs.writeSync(fd, "abcdef"), fs.writeSync(fd, Buffer.from("Z"), 0, 1, 0));
fs.ftruncateSync(fd, 4);
fs.fsyncSync(fd);
console.log(fs.fstatSync(fd).size, fs.readSync(fd, Buffer.alloc(9), 0, 9, 1));
fs.closeSync(fd);
fs.appendFileSync("folder/file", "!");
fs.utimesSync("folder/file", 1_000_000_000, 1_500_000_000);
fs.renameSync("folder/file", "folder/moved");
console.log(fs.statSync("folder/moved").mtimeMs, fs.readFileSync("folder/moved", "utf8"));
const entries = fs.readdirSync("folder", { withFileTypes: true });
console.log(entries.map((entry) => [entry.name, entry.isDirectory()]));
console.log(failure(() => fs.rmdirSync("folder")));
console.log(failure(() => fs.statSync("missing")));
fs.unlinkSync("folder/moved");
fs.rmdirSync("folder/inner");
console.log(fs.readdirSync("folder"), fs.readFileSync(0, "utf8"));

fs.mkdirSync("node_modules/dual", { recursive: true });
const manifest = { exports: { import: "./es.mjs", require: "./common.cjs" } };
fs.writeFileSync("node_modules/dual/package.json", JSON.stringify(manifest));
fs.writeFileSync("node_modules/dual/es.mjs", "export { kind } from '../../typed.mts'");
fs.writeFileSync("node_modules/dual/common.cjs", "exports.kind = 'common'");
fs.writeFileSync("typed.mts", "export const kind: string = 'typed'");
console.log(require("dual").kind, (await import("dual")).kind, require.resolve("dual"));
console.log(failure(() => require("absent")));

for (const name of ["md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha512-256"]) {
  console.log(name, crypto.createHash(name).update("abc").digest("hex"));
}
console.log(crypto.randomBytes(16).equals(crypto.randomBytes(16)), zlib.crc32("abc"));
const text = "again and ".repeat(3);
console.log(`${zlib.gunzipSync(zlib.gzipSync(text))}`);
console.log(`${zlib.inflateSync(zlib.deflateSync(text))}`);
console.log(`${zlib.inflateRawSync(zlib.deflateRawSync(text, { level: 1 }))}`);
console.log(failure(() => zlib.gunzipSync(Buffer.from(text))));

const decoder = new TextDecoder("sjis");
console.log(decoder.encoding, decoder.decode(Uint8Array.of(0x93, 0xfa)));
console.log(new TextEncoder().encode("é€"));
console.table([{ wide: "日本語" }]);

const url = new URL("../b c?q=é#top", "https://user@bücher.example:443/a/x/y");
url.port = "8080";
url.searchParams.append("n", "1 2");
console.log(url, URL.canParse("no scheme"));

const moment = Date.UTC(2024, 1, 29, 23, 30);
const inTokyo = { dateStyle: "long", timeStyle: "short", timeZone: "asia/tokyo" };
console.log(new Intl.DateTimeFormat("de", inTokyo).formatToParts(moment));
console.log(new Intl.DateTimeFormat("en-GB", { month: "short", day: "2-digit" }).format(moment));
console.log(new Intl.NumberFormat("ja", { style: "currency", currency: "JPY" }).format(1234.5));
console.log(new Intl.NumberFormat("de").formatToParts(-1234.5));
console.log(["z", "ä", "a"].toSorted(new Intl.Collator("sv").compare));
console.log(new Intl.PluralRules("en", { type: "ordinal" }).select(22));
console.log(new Intl.RelativeTimeFormat("fr").format(-3, "day"));
console.log(new Intl.ListFormat("es").format(["a", "b", "c"]), Intl.getCanonicalLocales("EN-us"));

const iterator = new Set([1, 2, 3]).values();
iterator.next();
console.log(iterator, new Proxy({ inside: 1 }, {}), Promise.resolve(7));
console.log(process.memoryUsage().heapUsed > 0, new Date(moment).getTimezoneOffset());
await new Promise((wake) => setTimeout(wake, 20));
await Promise.reject(new Error("handled")).catch((error) => console.error(error.message));

// The driver calls these two only as it boots, and on an interpreter's first request.
const address = host.contextAddress();
host.writeWord(address + 256, host.readWord(address + 256));
console.log(host.valueAt(address + 256) === globalThis);

process.exit(0);
