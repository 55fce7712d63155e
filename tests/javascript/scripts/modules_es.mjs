import fs from "fs";
import { createRequire } from "module";
import * as path from "node:path";

fs.mkdirSync("pkg");
const files = {
  "package.json": '{"type": "module"}',
  "count.js": "export let count = 0; export const add = () => count++; export * from './slow.js';",
  "slow.js":
    "import { add } from './count.js'; export const late = await Promise.resolve(import.meta.filename); export { add as again };",
  "old.cjs": "exports.named = 1;",
  "data.json": "[1]",
  "broken.js": "import { absent } from './count.js';",
};
for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join("pkg", name), text);
const counter = await import("./pkg/count.js");
counter.again();
console.log(
  counter.count,
  path.basename(counter.late),
  Object.keys(counter),
  await import("./pkg/old.cjs"),
);
console.log(
  (await import("./pkg/data.json", { with: { type: "json" } })).default,
  createRequire(import.meta.url)("./pkg/old.cjs"),
);
await import("./pkg/broken.js").catch((error) => console.log(error.name));
await import("./absent.js").catch((error) => console.log(error.code));
