const lines = require("readline").createInterface({
  input: process.stdin,
  output: process.stdout,
  terminal: false,
});
lines.question("How many? ", (answer) => console.log("answer", answer));
lines
  .on("line", (line) => console.log(JSON.stringify(line)))
  .on("close", () => console.log("closed"));
