#### node evaluates and prints
node -e 'console.log(process.argv.slice(1), __filename, typeof require)' a -b
node -p '1 + 2'
node -pe '"text"'
node --eval='console.log(os.EOL.length, path.join("a", "b"))'
node -p 'process.execArgv' -- --x
node -v | cut -d. -f1

#### node runs each kind of file
echo 'console.log(require.main === module, process.argv.slice(2))' > a.js
echo 'console.log(await Promise.resolve(import.meta.url.endsWith("/b.mjs")))' > b.mjs
echo 'console.log(typeof module)' > c.cjs
node a.js 1 '' --two; node a; node b.mjs; node ./c.cjs
echo 'console.log("index")' > src/index.js; node src

#### node runs a script by its first line
printf '#!/usr/bin/env node\nconsole.log(require("path").basename(process.argv[1]), process.argv[2])\n' > tool
chmod +x tool; ./tool x; node tool y

#### node reads its program from standard input
echo 'console.log(__filename, process.argv.length)' | node
node - a b <<'END'
console.log(process.argv.slice(1))
END
echo '6 * 7' | node -p

#### node takes inline code as a module
echo 'export default 5' > src/five.mjs; cd src
node --input-type=module -e 'import five from "./five.mjs"; console.log(five, typeof require)'
node -e 'import { EOL } from "os"; console.log(await EOL.length)'
node -e 'import("./five.mjs").then((m) => console.log(m.default))'
node --input-type=commonjs -e 'import "os"' 2> /dev/null; echo $?

#### node loads modules first
echo 'globalThis.n = 1' > one.js; echo 'globalThis.n += 1' > two.mjs
node -r ./one.js --import ./two.mjs -p n
NODE_OPTIONS='--require ./one' node -p n

#### node checks syntax
echo 'console.log("ran")' > good.js; echo 'let = = 1' > bad.js; echo 'export let = = 1' > bad.mjs
for file in good.js bad.js bad.mjs; do node --check $file 2> /dev/null; echo $?; done
node -c < good.js; echo $?

#### node's exit statuses
for code in 'process.exit(3)' 'process.exitCode = 260' 'throw new Error("x")' 'Promise.reject(1)' '(' \
  'setTimeout(() => { throw 1 })' 'process.on("exit", () => { process.exitCode = 6 })' \
  'process.on("uncaughtException", () => console.log("caught")); throw 1'; do
  node -e "$code" 2> /dev/null; echo $?
done
node absent.js 2>&1 | grep -c 'Cannot find module'
node --no-such-option 2> /dev/null; echo $?
node -e 2> /dev/null; echo $?
node -e 'throw 1' 2>&-; echo $?

#### node has the environment, the folder and the zone
cd src/sub || exit
A='x=y é' node -p '[process.env.A, path.basename(process.cwd()), fs.readdirSync(".")]'
TZ=Asia/Tokyo node -p 'new Date(0).getHours()'
env -i "$(command -v node)" -p 'Object.keys(process.env)'
node -p 'process.pid !== process.ppid'

#### node passes bytes unchanged
printf '\377\000\200\r\n' | node -e 'process.stdin.pipe(process.stdout)' | od -An -tx1
seq 200000 | node -e 'process.stdin.pipe(process.stdout)' | md5sum
seq 200000 | node -e 'process.stdout.write(fs.readFileSync(0))' | md5sum
seq 200000 | node -e 'fs.createReadStream("/dev/stdin").pipe(process.stdout)' | md5sum

#### node filters JSON and lines
node -e 'let s = ""; process.stdin.on("data", (d) => (s += d)).on("end", () => console.log(JSON.parse(s).s))' < j.json
node -p 'require("./j.json").a.length'
tail -n +2 d.csv | node --input-type=module -e '
import { createInterface } from "readline"
let sum = 0
for await (const line of createInterface({ input: process.stdin })) sum += +line.split(",")[2]
console.log(sum)'

#### node's timers run while its input is empty
{ until [ -e ticked ]; do sleep 0.05; done; echo late; } |
  node -e 'process.stdin.pipe(process.stdout); setTimeout(() => { console.log("tick"); fs.writeFileSync("ticked", "") }, 20)'

#### node stops reading when it has enough
yes | node -e 'process.stdin.once("data", () => { console.log("enough"); process.stdin.destroy() })'
yes | node -e 'const lines = readline.createInterface({ input: process.stdin }); lines.once("line", (line) => { console.log(line); lines.close() })'

#### node meets a closed pipe
node -e 'for (let i = 0; i < 1e5; i++) console.log(i)' | head -1; echo "${PIPESTATUS[0]}"
node -e 'setInterval(() => process.stdout.write("y\n"))' 2> err | head -1; echo "${PIPESTATUS[0]}"
grep -c 'write EPIPE' err
node -e 'process.stdout.on("error", (e) => process.exit(e.code.length)); setInterval(() => console.log("y"))' | head -1
echo "${PIPESTATUS[0]}"

#### node is sent a signal
node -e 'process.on("SIGTERM", () => { console.log("bye"); process.exit(4) }); fs.writeFileSync("up", ""); setInterval(() => {}, 1000)' &
until [ -e up ]; do sleep 0.05; done; kill $!; wait $!; echo $?
timeout 0.3 node -e 'for (;;);'; echo $?

#### npm runs scripts
cat > package.json <<'END'
{"name": "app", "version": "1.2.3", "scripts": {
  "prebuild": "echo before", "build": "echo $npm_package_version $npm_lifecycle_event", "postbuild": "echo after",
  "test": "ls d.csv; exit 3", "start": "node -p 'process.argv.slice(1)'"}}
END
npm run build; cd src || exit
npm test 2> /dev/null; echo $?
npm start --silent -- 'a b' "it's"
npm run absent 2> /dev/null; echo $?
npm run absent --if-present; echo $?

#### npm starts a project
mkdir app; cd app || exit; npm init -y > /dev/null
node -p 'const { name, version, main } = require("./package.json"); [name, version, main]'

#### npx runs a project's command
mkdir -p node_modules/.bin; echo '{}' > package.json
printf '#!/usr/bin/env node\nconsole.log(process.argv.slice(2)); process.exitCode = 2\n' > node_modules/.bin/tool
chmod +x node_modules/.bin/tool; npx tool --version a; echo $?

#### node has no inspector (refused)
node --inspect-port=0 -p 1

#### node finds modules and arguments as inline code
mkdir lib; echo 'module.exports = 1' > lib/one.js
NODE_PATH=lib node -p 'require("one")'
node -p 'crypto.createHash("md5").update("a").digest("hex")'
node -p 'util.parseArgs({ allowPositionals: true }).positionals' a b
echo '{"type": "module"}' > package.json; echo 'console.log(typeof require)' > plain; node plain
node -p 1 >&-; echo $?

#### node's children share its streams
seq 3 | node -e 'child_process.execSync("sort -r", { stdio: "inherit" })'
seq 100000 | node -e 'const wc = child_process.spawn("wc", ["-l"]); process.stdin.pipe(wc.stdin); wc.stdout.pipe(process.stdout)'
echo 'echo "$1"' > plain; chmod +x plain; node -p 'child_process.execFileSync("./plain", ["a b"]).toString()'
