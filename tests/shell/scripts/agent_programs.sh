# Writing programs in other languages, and running them.

#### Python from a here-document
python3 - <<'EOF'
import csv, collections
t = collections.Counter()
for r in csv.DictReader(open("d.csv")):
    t[r["name"]] += float(r["amt"])
print(t.most_common())
EOF
#### a here-document that expands variables
n=3; f=d.csv; python3 << EOF
print($n * 2, "$f", len(open("$f").read()), "\$HOME", "a\\tb")
EOF
#### write a script and run it with arguments
cat > t.py << 'EOF'
import argparse
p = argparse.ArgumentParser()
p.add_argument("files", nargs="+"); p.add_argument("-n", type=int, default=1)
print(p.parse_args())
EOF
python t.py -n 2 *.csv 'a b'; python t.py 2>/dev/null; echo "exit: $?"
#### a Python script with a shebang
printf '#!/usr/bin/env python3\nimport sys\nprint(sys.argv, __name__)\n' > t; chmod +x t; ./t a; PATH="$PWD:$PATH"; t b | grep -c "'b'"
#### Python in the middle of a pipeline
cat d.csv | python3 -c "
import sys
for line in sys.stdin:
    print(line.strip().split(',')[1].upper())
" | sort -u | head -3
#### Python's exit statuses
python3 -c 'import sys; sys.exit(3)'; echo $?; python3 -c '1/0' 2>&1 | tail -1; echo "${PIPESTATUS[0]}"; python3 -c 'raise SystemExit("bye")' 2>&1; python3 nope.py 2>/dev/null; echo $?
#### Python sees the environment and the folder
export A=1; B=2; cd src; C=3 python3 -c 'import os; print([os.getenv(k) for k in "ABC"], sorted(os.listdir()), os.path.basename(os.getcwd()))'
#### import a local module
PYTHONPATH=src python3 -c 'import a; print(a.a())'; python3 -c 'from src.a import b; print(b())'; mkdir p; echo 'print("main")' > p/__main__.py; python3 -m p
#### edit a module and run it again
cd src; python3 -B -c 'import a; print(a.a())'; sed -i 's/return 1/return 22/' a.py; python3 -B -c 'import a; print(a.a())'
#### unit tests
cat > test_a.py <<'EOF'
import unittest
from src.a import a
class T(unittest.TestCase):
    def test_good(self): self.assertEqual(a(), 1)
    def test_bad(self): self.assertEqual(a(), 2)
EOF
python3 -m unittest 2>&1 | grep -E '^(FAILED|OK|AssertionError)'; python3 -m unittest test_a.T.test_good 2>&1 | tail -1
#### check syntax
echo 'def f(:' > bad.py; for f in src/a.py bad.py; do python3 -m py_compile $f 2>/dev/null && echo "$f ok" || echo "$f bad"; done; echo 'if x; then' > bad.sh; bash -n bad.sh 2>/dev/null; echo $?
#### keep a log of a run
python3 -u -c 'import sys; print("out"); print("err", file=sys.stderr); print("end")' 2>&1 | tee run.log; wc -l < run.log
#### answers for input()
printf 'ann\n3\n' | python3 -c 'n = input("name? "); print(n * int(input()))'; python3 -c 'print(input()[::-1])' <<< abc
#### test a solution against expected output
echo 'print(sum(map(int, input().split())))' > s.py; echo '1 2' > 1.in; echo 3 > 1.out; echo '2 2' > 2.in; echo 5 > 2.out
for i in 1 2; do if python3 s.py < $i.in | diff -q - $i.out > /dev/null; then echo "$i PASS"; else echo "$i FAIL"; fi; done
#### Python's result in a variable
v=$(python3 -c 'print(round(2**0.5, 3))'); read -r a b < <(python3 -c 'print(1, 2)'); r=$(python3 - "$v" <<'EOF'
import sys
print(f"({sys.argv[1]})")
EOF
); echo "$v $b$a $r"
#### Python starts commands
python3 - <<'EOF'
import os, subprocess
print(subprocess.run("cut -d, -f2 d.csv | sort -u | wc -l", shell=True, capture_output=True, text=True).stdout, flush=True)
print(subprocess.run(["grep", "-q", "zzz", "d.csv"]).returncode, flush=True)
print(os.system("echo hi; exit 2") >> 8)
EOF
#### a Python program that does not end
timeout 1 python3 -c 'while True: pass'; echo $?
#### only the start of Python's output
python3 -c 'for i in range(10**7): print(i)' 2>/dev/null | head -2
#### Python reads a process substitution
python3 -c 'import sys; print([open(p).read() for p in sys.argv[1:]])' <(echo a) <(seq 2); echo z | python3 -c 'print(open("/dev/stdin").read())'
#### Node one-liners
node -e 'console.log([1,2,3].map(x => x * 2), {a: 1})'; node -p 'require("./j.json").a.length'; node -e 'process.exit(4)'; echo $?; node -e 'throw new Error("x")' 2>/dev/null; echo $?
#### Node from a here-document
node <<'EOF'
const rows = require('fs').readFileSync('d.csv', 'utf8').trim().split('\n').slice(1);
console.log(`${rows.length} rows`);
setTimeout(() => console.log('later'), 10);
EOF
#### Node modules and arguments
echo 'export const f = x => x + "!";' > l.mjs; echo 'import {f} from "./l.mjs"; console.log(f(await Promise.resolve(process.argv.slice(2).join("|"))), process.env.K)' > m.mjs; K=v node m.mjs a 'b c' --x
#### Node reads standard input
cat j.json | node -e 'console.log(JSON.parse(require("fs").readFileSync(0, "utf8")).s)'; seq 3 | node -e 'let s=0; require("readline").createInterface({input: process.stdin}).on("line", l => s += +l).on("close", () => console.log(s))'
#### three languages in a pipeline
python3 -c 'import json; print(json.dumps([1,2,3]))' | node -e 'let d=""; process.stdin.on("data", c => d += c).on("end", () => console.log(JSON.stringify(JSON.parse(d).map(x => x*x))))' | jq add
#### an awk program in a file
cat > s.awk <<'EOF'
#!/usr/bin/awk -f
function max(a, b) { return a > b ? a : b }
BEGIN { FS = "," }
NR > 1 { m = max(m, $3) }
END { print "max:", m }
EOF
awk -f s.awk d.csv; chmod +x s.awk; ./s.awk d.csv
#### a Ruby one-liner
ruby -e 'puts STDIN.read.lines.map { _1.split(",")[1] }.uniq.join(" ")' < d.csv
