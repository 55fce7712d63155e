const path = require("node:path");
console.log(
  path.join("a", "..", "..", "b/", "c.txt"),
  path.resolve("/x", "y", "../z"),
  path.normalize("/a//b/./c/.."),
);
console.log(path.parse("/home/u/a.tar.gz"), path.format({ dir: "d", name: "n", ext: "txt" }));
console.log(
  path.basename("/a/b.js", ".js"),
  path.dirname("a"),
  path.extname(".rc"),
  path.relative("/a/b", "/a/c/d"),
);
console.log(
  path.isAbsolute("./a"),
  path.sep,
  path.posix === path,
  path.resolve("f") === `${process.cwd()}/f`,
);
