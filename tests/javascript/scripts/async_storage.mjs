import { AsyncLocalStorage, AsyncResource } from "node:async_hooks";
import { execFile } from "node:child_process";
import { EventEmitter } from "node:events";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

let release;
const gate = new Promise((resolve) => (release = resolve));
const storage = new AsyncLocalStorage();
const other = new AsyncLocalStorage();
const store = () => storage.getStore();

async function* numbers() {
  yield store();
  await sleep(1);
  yield store();
}

/* oxlint-disable unicorn/no-thenable, unicorn/no-unnecessary-await -- they are what is tested */
const WAYS = {
  await: async () => (await 1, store()),
  then: () => Promise.resolve().then(store),
  catch: () => Promise.reject(1).then(store).catch(store),
  shared: () => gate.then(store),
  thenable: async () => await { then: (resolve) => resolve(store()) },
  all: async () => (await Promise.all([sleep(2), sleep(1)]), store()),
  generator: async () => {
    const seen = new Set();
    for await (const each of numbers()) seen.add(each).add(store());
    return [...seen].join();
  },
  timeout: () => new Promise((done) => setTimeout(() => done(store()), 1)),
  immediate: () => new Promise((done) => setImmediate(() => done(store()))),
  tick: () => new Promise((done) => process.nextTick(() => done(store()))),
  microtask: () => new Promise((done) => queueMicrotask(() => done(store()))),
  file: () => new Promise((done) => fs.stat(".", () => done(store()))),
  child: () => new Promise((done) => execFile("/bin/echo", () => done(store()))),
};
setTimeout(release, 5);
for (const [name, way] of Object.entries(WAYS)) {
  const seen = await Promise.all([storage.run("a", way), way(), storage.run("b", way)]);
  console.log(name, seen, store());
}

// Tasks that take turns in a seeded order each keep their own.
let seed = 7;
const draw = (count) => (seed = (seed * 48271) % 2147483647) % count;
const steps = Object.values(WAYS).slice(0, -1);
let strays = 0;
await Promise.all(
  Array.from({ length: 30 }, (_, task) =>
    storage.run(`task ${task}`, async () => {
      for (let step = 0; step < 10; step++)
        if ((await steps[draw(steps.length)]()) !== `task ${task}`) strays++;
    }),
  ),
);
console.log({ strays });

const entering = Promise.resolve().then(() => storage.enterWith("entered"));
console.log("after another task's enterWith", await Promise.resolve().then(store), await entering);

storage.run(1, () =>
  other.run(2, () => console.log(store(), other.getStore(), storage.exit(store), store())),
);
const emitter = new EventEmitter();
storage.run("listener", () => {
  emitter.on("event", () => console.log("plain", store()));
  emitter.on(
    "event",
    AsyncResource.bind(() => console.log("bound", store())),
  );
});
storage.run("sender", () => emitter.emit("event"));
console.log(storage.run("kept", AsyncLocalStorage.snapshot)(store));

await new Promise((done) => {
  const timer = storage.run("maker", () => setTimeout(() => done(console.log(store())), 1));
  storage.run("refresher", () => timer.refresh());
});

process.once("unhandledRejection", () => console.log("rejected in", store()));
storage.run("careless", () => void Promise.reject(new Error("lost")).then(store));
