const os = require("os");
const path = require("path");
process.env.COUNT = 3;
console.log(
  process.env.COUNT,
  process.env.NOT_SET,
  process.argv.length,
  path.basename(process.argv[1]),
);
console.log(
  require.main === module,
  __dirname === process.cwd(),
  this === module.exports,
  global === globalThis,
);
const start = process.hrtime();
console.log(
  process.hrtime(start).map((part) => part >= 0),
  typeof process.hrtime.bigint(),
  performance.now() > 0,
);
console.log(process.memoryUsage().heapUsed > 0, process.stdout.isTTY, String(process));
console.log(
  JSON.stringify(os.EOL),
  os.cpus().length > 0,
  os.totalmem() > os.freemem(),
  os.endianness(),
);
performance.mark("a", { startTime: 2 });
performance.mark("b", { startTime: 7 });
console.log(
  performance.measure("span", "a", "b").duration,
  performance.getEntriesByType("mark").length,
);
