// Messages that JSON could not carry.
const { fork } = require("node:child_process");

require("node:fs").writeFileSync("echo.js", 'process.on("message", (got) => process.send(got));');
const child = fork("echo.js", { serialization: "advanced" });
const message = {
  map: new Map([[{ a: 1 }, new Set([-0, NaN, [undefined, 2n]])]]),
  bytes: [Buffer.from("hi"), new Float32Array([1.5])],
  others: [new Date(0), /a/gi, Object("boxed")],
  error: new RangeError("far", { cause: 7 }),
};
message.self = message;
child.send(message);
child.on("message", (got) => {
  const { error, self, ...rest } = got;
  console.dir(rest, { depth: null });
  console.log(self === got, error instanceof RangeError, error.message, error.cause);
  child.disconnect();
});
try {
  child.send({ run() {} });
} catch (error) {
  console.log(error.message);
}
