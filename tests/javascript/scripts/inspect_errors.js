const show = (value) =>
  console.log(
    require("util")
      .inspect(value)
      .replace(/\n +(at|\.\.\.) .*?( \{|,)?$/gm, "$2"),
  );
class ValidationError extends Error {
  constructor(field) {
    super(`bad ${field}`);
    this.name = "ValidationError";
    this.field = field;
  }
}
class Timeout extends RangeError {}
class ParseError extends Error {}
show(new TypeError("plain"));
show(new ValidationError("age"));
show(new Timeout("late"));
show(new ParseError("odd"));
show(new Error("outer", { cause: new Error("inner") }));
show({ nested: Object.assign(new Error("coded"), { code: 7 }) });
show(new AggregateError([1, 2], "many"));
const bare = new Error("no frames");
bare.stack = "";
console.log(bare, [bare], Object.keys(bare), String(new ValidationError("x")));
console.log(
  new ValidationError("y").stack.split("\n")[0],
  JSON.stringify(new ValidationError("z")),
);
const target = { name: "Custom", message: "made" };
Error.captureStackTrace(target);
console.log(
  target.stack.split("\n")[0],
  /inspect_errors\.js:\d+:\d+/.test(target.stack.split("\n")[1]),
);
