// Test runners that cannot start as they are. The installer avoids those with native code, but a
// mounted project may have them, and their own errors blame npm.

import { readText } from "../node/fs/descriptors.js";
import { process } from "../node/process.js";
import { Refusal } from "./refusal.js";

const FIRST_NATIVE_JEST = 30;

/** @type {Record<string, (folder: string) => void>} */
export const prepareRunner = {
  ava() {
    // It then gives each file a process in place of a thread.
    if (!process.argv.includes("--no-worker-threads"))
      process.argv.splice(2, 0, "--no-worker-threads");
  },
  jest(folder) {
    const { version } = JSON.parse(readText(`${folder}package.json`));
    if (parseInt(version, 10) < FIRST_NATIVE_JEST) return;
    const message =
      `jest ${version} needs unrs-resolver, whose native code this sandbox cannot run. ` +
      "jest 29 works: npm install --no-save jest@29, then run /packages/bin/jest.";
    throw new Refusal(message, 1);
  },
  vitest() {
    const message =
      "vitest needs vite, whose native code this sandbox cannot run. " +
      "Use node --test with node:test, or mocha or jest 29.";
    throw new Refusal(message, 1);
  },
};
