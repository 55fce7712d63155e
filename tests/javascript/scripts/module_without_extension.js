const fs = require("node:fs");

fs.mkdirSync("node_modules/modern", { recursive: true });
fs.writeFileSync("node_modules/modern/package.json", '{ "type": "module" }');
fs.writeFileSync("node_modules/modern/plain", "module.exports = typeof require");
console.log(require("modern/plain"));
