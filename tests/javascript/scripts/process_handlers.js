process.on("uncaughtException", (error) => console.log("caught", error.message));
process.on("unhandledRejection", (reason) => console.log("unhandled", reason));
process.once("beforeExit", () => setTimeout(() => console.log("one more"), 1));
process.on("exit", (code) => console.log("exit", code));
Promise.reject("reason");
setTimeout(() => {
  throw new Error("in a timer");
}, 1);
process.exitCode = 4;
throw new Error("at the top");
