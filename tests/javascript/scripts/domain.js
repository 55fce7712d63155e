const domain = require("domain");
const { EventEmitter } = require("events");

function catching(name) {
  const made = domain.create();
  return made.on("error", (error) => console.log(name, error.message, error.domainThrown));
}
function fail(message) {
  throw new Error(message);
}

const emitter = catching("emitter").run(() => new EventEmitter());
emitter.emit("error", new Error("unheard"));
catching("callback").intercept(console.log)(new Error("passed"));
catching("callback").intercept(console.log)(null, "fine");
catching("timer").run(() => setTimeout(fail, 1, "late"));
catching("promise").run(() => Promise.reject(new Error("rejected")));
catching("outer").run(() => {
  const inner = domain.create().on("error", () => fail("from the inner listener"));
  inner.run(() => console.log(process.domain === inner, domain.active === inner));
  setTimeout(() => inner.run(fail, "first"), 20);
});
setTimeout(fail, 40, "in no domain");
