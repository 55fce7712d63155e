console.log("%s|%s|%s|%s|%s", "a", 1n, -0, null, { a: { b: 1 } });
console.log("%d %d %i %i %f %d", "12", "x", 3.9, "42px", "1.5e1", 5n);
console.log("%j %O %c%%", { a: [1] }, { b: 2 }, "color: red", "rest", [1]);
console.log("%s and %s", "one");
console.log("100%", 5, "%s");
console.log("%%");
console.log("%s %s", { toString: () => "custom" }, [1, [2]]);
console.log("%5d %.2f %x", 1, 2);
console.log(1, "%s", "a");
