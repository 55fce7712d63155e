// Keys, and a line that is edited as on a terminal.
const readline = require("node:readline");
const { PassThrough } = require("node:stream");

const keys = new PassThrough();
readline.emitKeypressEvents(keys);
keys.on("keypress", (text, key) => console.log(JSON.stringify([text, key])));
for (const piece of ["aZ😀\x03", "\x1b[1;", "5D\x1bb\x1b[3~\x1bOP"]) keys.write(piece);

const input = new PassThrough();
let shown = "";
const output = Object.assign(new PassThrough(), { write: (text) => (shown += text), columns: 20 });
const completer = (line) => [["apple", "apply"].filter((word) => word.startsWith(line)), line];
const lines = readline.Interface({ input, output, completer, terminal: true, prompt: "$ " });
lines.on("line", (line) => console.log({ line }));
lines.on("SIGINT", () => console.log("interrupted"));
lines.prompt();
for (const typed of [
  "helo\x1b[Dl\r\n",
  "one two\x17three\x01zero \x05!\r",
  "\x1b[A\x1b[A\x7f\r",
  "a\t",
  "\t",
  "\x15a line that is wider than the screen\r",
  "\x03",
]) {
  for (const character of typed) input.write(character);
  console.log(JSON.stringify(shown), lines.getCursorPos());
  shown = "";
}
input.write("pasted\ttext\n");
console.log(lines.history);
lines.close();

shown = "";
readline.moveCursor(output, -2, 3);
readline.clearScreenDown(output);
new readline.promises.Readline(new PassThrough().on("data", (codes) => console.log([`${codes}`])))
  .cursorTo(1, 2)
  .clearLine(-1)
  .commit();
console.log([shown]);
