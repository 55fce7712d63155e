import { readFile as readWithCallback } from "fs";
import { mkdir, open, readFile, readdir, stat, writeFile } from "fs/promises";
import { promisify } from "util";

await mkdir("data");
await writeFile("data/rows.json", JSON.stringify([{ n: 1 }]));
await writeFile("data/parts.txt", ["a\n", "b\n"]);
console.log(
  JSON.parse(await readFile("data/rows.json", "utf8")),
  await readdir("data"),
  (await stat("data")).isDirectory(),
);
console.log(await promisify(readWithCallback)(new URL("data/parts.txt", import.meta.url)));
const handle = await open("data/parts.txt", "a+");
console.log(
  (await handle.write("c\n")).bytesWritten,
  (await handle.read(Buffer.alloc(3), 0, 3, 2)).buffer,
);
await handle.close();
for await (const line of (await open("data/parts.txt")).readLines()) console.log(line);
await readFile("absent").catch((error) => console.log(error.code));
readWithCallback("absent", (error, data) => console.log(error.code, data));
console.log("first");
