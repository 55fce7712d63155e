const { createHistogram, PerformanceObserver } = require("perf_hooks");
const channels = require("diagnostics_channel");
const util = require("util");

const options = { file: { type: "string", short: "f" }, all: { type: "boolean", short: "a" } };
const args = ["-afx", "--file", "y", "--no-all", "z", "--", "-a"];
console.log(
  util.parseArgs({ args, options, tokens: true, allowPositionals: true, allowNegative: true }),
);

console.log(util.parseEnv("# c\nA=1 # c\r\nexport B=\"x\\ny # z\"\nC=\n\nD = 'two\nlines'\nE=a=b"));
const mime = new util.MIMEType(' Text/HTML ; Charset="a\\"b"; x; charset=2');
mime.params.set("y", "");
console.log(mime.essence, [...mime.params], String(mime));
console.log(
  util.getSystemErrorName(-2),
  util.getSystemErrorMap().get(-13),
  util.isDate(new Date()),
);

const histogram = createHistogram();
for (const value of [5, 1, 9, 5, 7]) histogram.record(value);
console.log(histogram.toJSON(), histogram.percentile(70));

const tracing = channels.tracingChannel("job");
tracing.subscribe({ start: (context) => console.log("start", context), end: console.log });
tracing.traceSync((n) => n * 2, { id: 1 }, undefined, 21);

new PerformanceObserver((list) =>
  console.log(list.getEntries().map(({ name, duration }) => [name, duration])),
).observe({ type: "measure" });
performance.mark("a", { startTime: 1 });
console.log(performance.measure("span", { start: "a", end: 4, detail: { n: 1 } }));

const controller = new AbortController();
const either = AbortSignal.any([controller.signal]);
controller.signal.addEventListener("abort", () => console.log(either, controller));
controller.abort();

process.on("uncaughtExceptionMonitor", (error, origin) => console.log(error.message, origin));
process.setUncaughtExceptionCaptureCallback((error) => console.log("captured", error.message));
Promise.reject(new Error("lost"));
