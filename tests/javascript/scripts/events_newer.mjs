import EventEmitter, {
  addAbortListener,
  errorMonitor,
  getEventListeners,
  getMaxListeners,
  on,
  once,
  setMaxListeners,
} from "node:events";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { setInterval as every, setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const listener = () => {};
const emitter = new EventEmitter().on("x", listener).once("x", listener).on("x", console.log);
console.log([listener, () => {}, undefined].map((each) => emitter.listenerCount("x", each)));

emitter.on(errorMonitor, (error) => console.log("monitored", error));
try {
  emitter.emit("error", { a: 1 });
} catch ({ code, message }) {
  console.log(code, message);
}

const capturing = new EventEmitter({ captureRejections: true });
capturing.on("x", () => Promise.reject("captured")).emit("x");
console.log(await once(capturing, "error"));

new EventEmitter().setMaxListeners(1).on("x", listener).on("x", listener);
console.log((await once(process, "warning"))[0].message);

const events = on(emitter, "y");
const pending = [events.next(), events.next()];
emitter.emit("y", 1, 2);
await events.return();
console.log(await Promise.all(pending), emitter.listenerCount("y"));

const target = new EventTarget();
target.addEventListener("x", (event) => console.log(event.eventPhase, event.composedPath().length));
target.addEventListener("x", listener);
target.addEventListener("x", listener, { capture: true });
setMaxListeners(3, target);
target.dispatchEvent(new Event("x"));
console.log(getEventListeners(target, "x").length, getMaxListeners(target));

const controller = new AbortController();
addAbortListener(controller.signal, () => console.log("first"));
controller.signal.onabort = (event) => console.log("second", event.isTrusted, event.target.aborted);
try {
  for await (const value of every(1, "tick", { signal: controller.signal }))
    controller.abort(value);
} catch ({ name, cause }) {
  console.log(name, cause);
}
console.log(await sleep(1, 0, { ref: 1 }).catch(({ code }) => code));
const timer = setTimeout(() => console.log("fired", timer._destroyed));
await sleep(5);
console.log(timer._destroyed);

const input = new PassThrough();
const lines = createInterface({ input });
lines.on("pause", () => console.log("paused")).on("line", (line) => console.log("line", line));
const answer = promisify(lines.question).call(lines, "name? ");
console.log(lines.getPrompt());
input.write("Ada\n");
console.log(await answer);
const withdrawal = new AbortController();
lines.question("again? ", { signal: withdrawal.signal }, console.log);
withdrawal.abort();
lines.write("plain\n");
lines.pause();
lines.close();
