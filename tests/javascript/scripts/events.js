const EventEmitter = require("events");
class Job extends EventEmitter {}
const job = new Job();
job.on("step", (n) => console.log("on", n)).once("step", (n) => console.log("once", n));
job.prependListener("step", () => console.log("first"));
console.log(
  job.emit("step", 1),
  job.emit("step", 2),
  job.emit("none"),
  job.listenerCount("step"),
  job.eventNames(),
);
try {
  job.emit("error", new Error("unheard"));
} catch (error) {
  console.log(error.message);
}
const target = new EventTarget();
target.addEventListener("ping", (event) => console.log(event.type, event.detail), { once: true });
for (const detail of [1, 2]) target.dispatchEvent(new CustomEvent("ping", { detail }));
(async () => {
  setImmediate(() => job.emit("done", 1, 2));
  console.log(await EventEmitter.once(job, "done"));
  const controller = new AbortController();
  setImmediate(() => [job.emit("row", "a"), job.emit("row", "b"), controller.abort()]);
  try {
    for await (const row of EventEmitter.on(job, "row", { signal: controller.signal }))
      console.log(row);
  } catch (error) {
    console.log(error.name, job.listenerCount("row"), controller.signal.reason.message);
  }
})();
