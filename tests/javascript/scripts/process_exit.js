setTimeout(() => console.log("never"), 1);
Promise.resolve().then(() => console.log("never"));
process.on("exit", (code) => console.log("exit", code));
try {
  console.log(new Promise(() => process.exit(259)));
} finally {
  console.log("never");
}
