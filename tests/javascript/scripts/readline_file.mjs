import fs from "node:fs";
import readline from "node:readline";
import { createInterface } from "node:readline/promises";

fs.writeFileSync("big.txt", Array.from({ length: 20_000 }, (_, n) => `ž${n}\r\n`).join(""));
let total = 0;
for await (const line of readline.createInterface({
  input: fs.createReadStream("big.txt"),
  crlfDelay: Infinity,
})) {
  total += Number(line.slice(1));
}
console.log(total);
const prompt = createInterface({ input: process.stdin, output: process.stdout });
console.log(await prompt.question("First? "));
prompt.close();
