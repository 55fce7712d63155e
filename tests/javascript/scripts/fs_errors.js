const fs = require("fs");
fs.mkdirSync("folder");
fs.writeFileSync("folder/file", "");
for (const attempt of [
  () => fs.readFileSync("absent.txt"),
  () => fs.readFileSync(""),
  () => fs.readFileSync("folder"),
  () => fs.writeFileSync("folder", ""),
  () => fs.writeFileSync("absent/file", ""),
  () => fs.writeFileSync("folder/file", "", { flag: "wx" }),
  () => fs.writeFileSync("out", 5),
  () => fs.readFileSync(undefined),
  () => fs.mkdirSync("folder"),
  () => fs.mkdirSync("folder/file", { recursive: true }),
  () => fs.rmdirSync("folder"),
  () => fs.readdirSync("folder/file"),
  () => fs.renameSync("absent", "other"),
  () => fs.copyFileSync("absent", "other"),
  () => fs.statSync("absent"),
  () => fs.accessSync("absent"),
  () => fs.unlinkSync("absent"),
  () => fs.closeSync(99),
]) {
  try {
    attempt();
  } catch (error) {
    console.log(error.name, error.message, { ...error });
  }
}
