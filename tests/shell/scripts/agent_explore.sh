# Looking around a folder, and moving things about in it.

#### list the files
find . -type f | sort; ls; ls -1A src; ls -R
#### a long listing's modes, sizes and names
ls -l d.csv j.json src/a.py | awk '{print $1, $5, $NF}'; ls -ld src | cut -c1-10
#### hidden files and markers
touch .env; ls -a; ls -AF; ls -p src; ls -d .[a-z]* */
#### the largest and the newest
touch -d '2021-01-01' d.csv; touch -d '2022-01-01' j.json; ls -t d.csv j.json; ls -tr d.csv j.json; ls -S d.csv j.json | head -1
ls -l --time-style=long-iso d.csv | awk '{print $6, $7, $8}'
#### sizes for people
head -c 1536000 /dev/zero > big.bin; ls -lh big.bin | awk '{print $5}'; du -b big.bin; du -h --apparent-size big.bin; stat -c '%n %s %F' big.bin d.csv
#### a tree
tree; tree -L 1 --noreport; tree -d src; tree -I '*.csv|sub' --dirsfirst
#### count lines by file
find . -type f \( -name '*.py' -o -name '*.txt' \) -print0 | sort -z | xargs -0 wc -l
#### count files by extension
find . -type f | sed 's/.*\.//' | sort | uniq -c | sort -rn
#### skip vendored folders
mkdir -p node_modules/x .git; touch node_modules/x/i.js .git/HEAD m.js
find . \( -name node_modules -o -name .git \) -prune -o -type f -print | sort
find . -type f -not -path '*/node_modules/*' -not -path './.git/*' -name '*.js'
#### find with depth and format
find . -maxdepth 1 -type f -printf '%s\t%f\n' | sort -n; find . -mindepth 2 -printf '%d %y %P\n' | sort
#### find by size and name
seq 5000 > n.TXT; : > e.txt; find . -type f -size +10k; find . -iname '*.txt' ! -empty | sort; find . -type f -size 0
#### show every file under a heading
for f in $(find src -type f | sort); do echo "=== $f ==="; cat "$f"; done; tail -n +1 src/a.py d.csv
#### numbered lines
cat -n src/a.py; nl -ba src/a.py | sed -n '2,3p'; awk 'NR>=2 && NR<=3 {printf "%4d  %s\n", NR, $0}' src/a.py
#### search with line numbers
grep -rn TODO . | sort; grep -rl TODO src | sort; grep -rc TODO src | sort; grep -rL TODO . | sort
#### search some kinds of file
grep -rnE 'def |foo' --include='*.py' --include='*.md' .; grep -rn TODO --exclude-dir=sub src; grep -rniw 'todo' --exclude='*.py' .
#### search with context
grep -n -B1 -A1 'return' src/a.py; seq 20 | grep -C1 -E '^(5|15)$'; grep -m1 -n def src/a.py
#### search that finds nothing
grep -rn FIXME . || echo "none: $?"; grep -c FIXME d.csv; echo $?; grep x nope 2>/dev/null; echo $?
#### ripgrep
rg -n TODO . | sort; rg -l 'def \w+' -g '*.py' .; rg --files | sort; rg -c ann d.csv; rg -t py -o 'def (\w+)' -r '$1' src
#### ripgrep with no path searches the folder
rg TODO --sort path src; rg -i -n --no-heading 'FOO' src/sub/b.txt; cat d.csv | rg -v ann
#### what kind of file
gzip -nk d.csv; : > e; printf '#!/bin/bash\necho\n' > s.sh; file -b --mime-type d.csv.gz j.json s.sh src; file src/sub/b.txt e src
#### which tools are there
for c in python3 node jq awk nonesuch; do command -v "$c" >/dev/null 2>&1 && echo "$c ok" || echo "$c missing"; done; which nonesuch; echo $?; type -t ls echo if
#### parts of a path
p=src/sub/b.txt; basename "$p"; basename "$p" .txt; dirname "$p"; realpath --relative-to=src "$p"; [ "$(readlink -f src/../d.csv)" = "$(pwd -P)/d.csv" ] && echo same
#### move about
cd src/sub && ls && cd - > /dev/null && ls -d s*; pushd src > /dev/null; basename "$PWD"; popd > /dev/null; (cd src; ls); cd nope 2>/dev/null || echo "no $?"
#### make a project's skeleton
mkdir -p app/{src/{core,io},tests,docs} && touch app/src/{core,io}/__init__.py app/README.md && find app | sort
#### copy, move and remove
cp -r src bak; cp -a src/. flat; mv bak/a.py bak/sub/; rm -rf src; rm -f nope; cp -v d.csv e.csv; mv -v e.csv flat; find . -type f | sort
#### failures of file commands
rm src 2>/dev/null; echo $?; mkdir src 2>/dev/null; echo $?; cp src x 2>/dev/null; echo $?; rmdir src 2>/dev/null; echo $?; ls nope 2>/dev/null; echo $?; cat src 2>/dev/null; echo $?
#### messages of file commands
cat nope 2>&1; ls nope 2>&1; rm nope 2>&1; LC_ALL=C mkdir src 2>&1; grep x nope 2>&1; head nope 2>&1; wc -l nope 2>&1
#### rename by extension
touch a.jpeg b.jpeg 'c d.jpeg'; for f in *.jpeg; do mv -- "$f" "${f%.jpeg}.jpg"; done; ls *.jpg
#### find duplicates
cp d.csv src/copy.csv; find . -type f -exec md5sum {} + | sort | uniq -w32 -D
#### check sums
sha256sum d.csv j.json > SUMS; sha256sum -c SUMS; echo x >> d.csv; sha256sum -c SUMS 2>/dev/null; echo $?
#### compare two folders
cp -r src new; echo more >> new/sub/b.txt; touch new/c.py; rm new/a.py; diff -rq src new; diff -r src new; echo $?
#### clean caches
mkdir -p src/__pycache__ src/sub/__pycache__; touch src/__pycache__/a.pyc; find . -type d -name __pycache__ -exec rm -rf {} + ; find src | sort
#### permissions
echo 'echo hi' > r.sh; [ -x r.sh ] || echo plain; chmod +x r.sh; stat -c '%a %A' r.sh; chmod 600 d.csv; stat -c %a d.csv; find . -type f -perm -u+x; ./r.sh
#### tests on files
: > e; for p in d.csv src e nope; do r=; [ -e $p ] && r+=e; [ -f $p ] && r+=f; [ -d $p ] && r+=d; [ -s $p ] && r+=s; [ -r $p ] && r+=r; echo "$p:$r"; done
#### a symbolic link (refused)
ln -s d.csv link.csv && wc -l link.csv
