// Runs each script in scripts/ under Node and writes what it printed, and its exit status, to
// expected/, and what names.js prints to node_names.txt.
// The committed files come from Node 20.20.2: `node tests/javascript/record.mjs`.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const here = (...names) => path.join(import.meta.dirname, ...names);

fs.rmSync(here("expected"), { recursive: true, force: true });
fs.mkdirSync(here("expected"));
for (const name of fs.readdirSync(here("scripts"))) {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "cellkeep-"));
  fs.copyFileSync(here("scripts", name), path.join(cwd, name));
  const { stdout, status } = spawnSync(process.execPath, [name], {
    cwd,
    env: { TZ: "UTC", LANG: "en_US.UTF-8" },
    input: fs.readFileSync(here("stdin.txt")),
    encoding: "utf8",
  });
  fs.writeFileSync(here("expected", `${name}.txt`), `${stdout}[exit ${status}]\n`);
  fs.rmSync(cwd, { recursive: true });
}

const listing = spawnSync(process.execPath, [here("names.js")], { env: {}, encoding: "utf8" });
fs.writeFileSync(here("node_names.txt"), listing.stdout);
