# Searching with grep and rg.

#### basic and extended syntax
printf '%s\n' 'a+b' 'aab' 'a|b' '(a)' 'a{2}' '*a' 'a^b$c' > f
for p in 'a+b' 'a\+b' 'a|b' '(a)' 'a\{2\}' '*a' 'a^b\$c' '^\(a\|(\)a'; do grep -c "$p" f; done
for p in 'a+b' 'a\|b' '\(a\)' 'a{2}' 'a{' 'a{,1}b' 'a)' '^(a|\()a'; do grep -Ec "$p" f; done
egrep -c 'ann|bob' d.csv 2> /dev/null; fgrep -c '.' d.csv 2> /dev/null
#### the longest match wins
echo 'abcd ab' | grep -oE 'a|ab|abc'
echo 'xyxyz' | grep -o -e x -e xyx
echo 'aab' | grep -oE 'a*(ab)?'
#### brackets and classes
printf '%s\n' 'a]' 'b\c' 'É-1' 'x y' '&~' > f
grep '[]]' f; grep '[\]' f; grep -o '[[:upper:]]' f; grep -c '[[:space:]]' f; grep -o '[&~-]' f
grep -o '[^[:alnum:] ]' f | tr -d '\n'; grep '[:space:]' f 2> /dev/null; echo " $?"
#### words and whole lines
printf '%s\n' 'foo_bar foo' 'food' '-x foo-' 'éfoo' > f
grep -nw foo f; grep -ow -- '-x' f; grep -x 'fo*d' f; grep -c '\<foo\>' f; grep -ob '\bfoo\B' f
#### back-references
printf '%s\n' 'the the end' 'abab' 'abba' > f
grep -E '\b(\w+) \1\b' f; grep -e '\(a\)x\1' -e '\(b\)\1' f; grep -io '\(AB\)\1' f
#### Perl syntax
echo 'id=42; name="a b" café' > f
grep -oP 'id=\K\d+' f; grep -oP '(?<=").*?(?=")' f; grep -oP '[\w-]+(?==)' f; grep -cP '[^\x00-\x7F]' f
grep -oP '(?i)NAME\h*\Q="\E' f; printf 'a\nb\n' | grep -Pzo 'a\nb' | od -An -c
#### context across files
seq 9 > a; seq 9 > b
grep -n -A1 '[28]' a b; grep -1 --group-separator=.. '[17]' a; grep -m1 -A2 '[1-3]' a; grep -A0 '[25]' a
#### counts and names
grep -c TODO src/a.py d.csv; grep -l TODO src/a.py d.csv; grep -L TODO src/a.py d.csv
grep -H --label=in bob < d.csv; grep -lZ ann d.csv | od -An -c; grep -vc ann d.csv
#### recursion with filters
mkdir -p node_modules/x; echo TODO > node_modules/x/m.py
grep -r TODO --exclude-dir=node_modules | sort; grep -rl --include='*.py' TODO . | sort
grep -rl --include='*.py' --exclude='m*' TODO .; grep -r TODO src/sub/; grep -r TODO src/a.py
#### patterns from a file
printf '%s\n' 3,cy,7 '' 2,bob,3 > p
grep -vxFf p d.csv; grep -cf p d.csv; grep -f /dev/null d.csv; echo $?
#### statuses
grep x src 2> /dev/null; echo $?; grep -q ann nope d.csv 2> /dev/null; echo $?; grep -s ann nope d.csv; echo $?
grep 'a\(' d.csv 2> /dev/null; echo $?; grep --nope a d.csv 2> /dev/null; echo $?
#### binary files and stray bytes
printf 'a\nb\0a\n' > bin; printf 'caf\xe9 a\nok a\n' > latin
grep a bin 2>&1; grep -c a bin; grep -I a bin; grep -a b bin | od -An -c
grep a latin 2>&1; LC_ALL=C grep -c 'caf. ' latin; grep -c 'caf. ' latin; LC_ALL=C grep -cP '[\x80-\xff]' latin
#### colours
grep --color=always -Hn 'an*' d.csv | head -n 2 | cat -v
#### a limit leaves the rest of a file
{ grep -m1 bob; echo rest; cat; } < d.csv; yes | grep -m2 y
#### rg searches the folder, or a pipe
rg TODO --sort path | cat; echo 'a TODO' | rg -o 'T\w+'; rg -c ann < d.csv; rg zzz .; echo $?
#### rg filters and rewrites
mkdir .git; echo '*.txt' > .gitignore
rg -l TODO .; rg -lu --sort path TODO .; rg -t py -n -A1 'def b' .; rg -N '(\d),(a\w+)' -or '$2=$1' d.csv
rg -U 'x\ndef' src/a.py; rg -P 'def \K\w(?=\()' -o src/a.py; gzip d.csv; rg -z bob d.csv.gz
#### a short first line passes at once
{ echo a; until [ -s out ]; do sleep 0.01; done; echo ab; } | grep --line-buffered a > out; cat out
#### a file is not searched while it is written
grep -r TODO . > out 2> /dev/null; echo $?; sort out
#### Perl's verbs (refused)
grep -oP '"[^"]*"(*SKIP)(*F)|\d' j.json
#### rg has its own status when its reader goes away
seq 200000 > src/big; rg 1 src/big | head -n 1; echo "${PIPESTATUS[0]}"
set -o pipefail; rg '^1[0-9]' src | head -n 1; echo $?
#### rg sees that a named file with a short first line is binary
printf 'a\nbcd\0a\n' > bin; rg a bin; rg -c a bin; rg -a a bin | od -An -c
#### grep -E warns of a repetition with nothing to repeat
printf 'a\n+a\n:a\n' > f
for pattern in '*a' 'x|+a' '(?:a)' '^+++a'; do grep -E "$pattern" f 2>&1; grep -oE "$pattern" f; grep -xE "$pattern" f; done
#### grep -E with an interval that has nothing to repeat (refused)
echo a | grep -E '{2}a'
#### grep -E with an anchor that may be left out (refused)
echo ba | grep -E '^*a'
#### grep refuses a range that begins with a range or a class
for pattern in '[a-z-9]' '[[:alpha:]-_]' '[a-z-]' '[[:alpha:]-]'; do echo a | grep "$pattern"; echo $?; done
#### grep with a colour for whole lines (refused)
echo ab | GREP_COLORS='sl=1' grep --color=always a
