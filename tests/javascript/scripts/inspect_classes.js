class Shape {
  static count = 0;
  #hidden = 1;
  sides = this.#hidden;
}
class Square extends Shape {
  get [Symbol.toStringTag]() {
    return "Regular";
  }
}
function Old() {
  this.a = 1;
}
console.log(
  Shape,
  Square,
  new Shape(),
  new Square(),
  new Old(),
  Old,
  Shape.prototype,
  Old.prototype,
);
console.log([() => {}, async function load() {}, function* steps() {}, async function* feed() {}]);
console.log(
  Math.max,
  Old.bind(null),
  Object.assign(() => 1, { cached: true }),
  Map,
);
console.log({ a: { b: { c: new Shape(), d: [1], e: new Map([[1, 2]]), f: Old } } });
console.log((function* () {})(), [].values(), "a".matchAll(/a/g));
class Money {
  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    return `Money<${depth}>\n${inspect({ cents: 5 }, options)}`;
  }
}
console.log({ price: new Money() });
