# The core utilities, where the sandbox has to stand in for Unix.

#### cat numbers lines and shows controls
cat -n d.csv; printf 'a\tb\r\n\377\n' | cat -A
#### cat reads devices and pipes by name
cat /dev/null; echo x | cat /dev/stdin; cat <(echo y)
#### cat refuses to copy a file onto itself
cat d.csv >> d.csv; echo $?; wc -l < d.csv
#### errors keep names that look like numbers
cat 007 1.50 src 2>&1; md5sum src 2>&1; du nope 2>&1; mv d.csv no/x 2>&1
#### bad options are reported in GNU's words
ls --nope 2>&1; echo $?; wc -z 2>&1; echo $?
#### an option may be repeated
touch -c -c x; seq -w -w 9 10; stat -c %s -c %n d.csv
#### head and tail count from either end
head -2 d.csv; head -n -4 d.csv; tail -n +5 d.csv; tail -c 6 d.csv; head -n1 d.csv j.json
#### head leaves the rest of a file to the next command
{ head -n1; sort -t, -k3,3n; } < d.csv
#### tail of a long file and of a long pipe
seq 200000 > n; tail -n2 n; seq 200000 | tail -n2
#### tail follows a growing file
echo a > log; (sleep 0.2; echo b >> log) & timeout 2 tail -f log; echo $?
#### tail follows a name that appears and is replaced
(echo a > log; sleep 1; mv log old; echo b > log) & timeout 3 tail -F -s 0.05 log 2> /dev/null; echo $?
#### tail stops following when a process ends
echo a > log; (sleep 0.2; echo b >> log) & timeout 9 tail -f -s 0.1 --pid $! log; echo $?
#### wc pads as its inputs need
wc d.csv; wc < d.csv; cat d.csv | wc; wc -l d.csv j.json; wc -L < d.csv
#### wc counts characters by the locale
wc -m < j.json; LC_ALL=C wc -m < j.json; LC_ALL=xx_XX.UTF-8 wc -m < j.json; printf 'a\377' | wc -m
#### sort by keys
sort -t, -k2,2 -k3,3nr d.csv; sort -t, -u -k2,2 d.csv
#### sort sizes, versions, months and bytes
printf '%s\n' 1K 2M 3 | sort -rh; printf '%s\n' v1.10 v1.9 | sort -V
printf '%s\n' Mar Jan | sort -M; printf '%s\n' b é A a | sort
#### sort ends the last line of each file
printf b > x; printf a > y; sort x y; sort -o x x y; cat x
#### sort spills to temporary files
mkdir t; seq 100000 | sort -S 50K -T t | md5sum; seq 20000 | sort -S 20K -nru | md5sum; ls t
#### sort takes any buffer size
sort -S 50% d.csv | head -1; sort -S 8G d.csv | head -1
#### sort merges and checks
sort -m <(seq 1 2 5) <(seq 2 2 6); seq 100000 | sort -nc; echo $?; seq 10 | sort -c 2>&1; echo $?
#### uniq counts and filters
printf '%s\n' a a A b > u; uniq -c u; uniq -d u; uniq -iu u
#### cut takes fields and bytes
cut -d, -f2- --output-delimiter=' ' d.csv; echo é日 | cut -c1-2
#### tr maps, squeezes and deletes
tr a-z A-Z < d.csv | tr -d '\n'; echo; tr -cs '[:alpha:]' '\n' < src/sub/b.txt
#### filters keep every byte
printf '\377 x\r\n\0y' > b
for filter in cat sort uniq tac nl 'cut -b1-3' 'tail -n2' 'paste -s'; do $filter < b | od -An -tx1; done
#### seq and yes
seq -w 8 10; seq -s, 0 0.1 0.3; seq -f 'f%02g' 2; yes a b | head -2; echo "${PIPESTATUS[0]}"
#### ls lists and sorts
ls; ls -AF; ls -R src; ls -S d.csv j.json; ls nope; echo $?
#### ls shows modes, sizes and times
touch -d '2020-01-02 03:04' d.csv; chmod 750 d.csv
ls -go d.csv; ls -goh --time-style=long-iso d.csv; ls -go --block-size=K d.csv
#### chmod and stat
chmod +x d.csv; chmod u=rw,go= j.json; chmod -R go-rx src; stat -c '%a %A %F %n' d.csv j.json src src/a.py
#### chown to oneself
chown -R "$(id -u):$(id -g)" src; echo $?; [ "$(stat -c %U d.csv)" = "$(whoami)" ] && echo mine
#### du gives sizes and units
head -c 1100000 /dev/zero > z; du -b z d.csv; du -h z; du -BM z
#### cp keeps what it is asked to
chmod 755 d.csv; chmod 700 src; touch -d @1000000000 d.csv src
cp d.csv a; cp -p d.csv b; cp -a src c; stat -c %a a b c; stat -c %Y b c
#### cp copies trees
mkdir d; cp -r src d; cp -rv src e | sort; cp -r src/. f; cp --parents src/a.py f; find d f -type f | sort
#### cp and mv refuse to lose data
cp d.csv d.csv; echo $?; mv d.csv d.csv; echo $?; mv src src/sub; echo $?; cp -b j.json d.csv; ls
#### mv to the temporary folder keeps modes and times
t=$(mktemp -d); chmod 700 src/sub; touch -d @1000000000 d.csv src/sub src/a.py
mv d.csv src "$t"; ls; (cd "$t" && stat -c '%a %Y' d.csv src/sub src/a.py); rm -r "$t"
#### rm and rmdir
rm src; echo $?; rmdir src; echo $?; rm -r .; echo $?; rm -f nope ''; rm -rv src | sort; ls
#### mkdir and install set modes
mkdir -pm 750 a/b; install -Dm 700 d.csv c/d/e; install j.json f; stat -c '%a %n' a a/b c/d/e f
#### mktemp makes private files
f=$(mktemp); d=$(mktemp -dp . x.XXXX); stat -c %a "$f" "$d"; echo ${#d}; rm "$f"
#### touch and date read each other's times
touch -t 202001020304.05 a; touch -r a b; date -r b; touch -c c; ls c
#### date formats
date -d '2024-03-05 07:08:09.123' '+%F %T.%3N %j %V %a %-d %b %s'; date -Iseconds -d @0; date -R -d @0
#### date arithmetic
for d in '+1 month' '-1 day' '2 weeks ago' 'next year'; do date -d "2024-01-31 $d" +%F; done
date -d 2023-02-30; echo $?
#### date knows time zones
TZ=America/New_York date -d @1720000000; TZ=Asia/Kolkata date -d '2024-01-01 00:00 UTC' '+%T %z'
#### env sets up a command
env -i A=1 B=2; env A=1 sh -c 'echo $A'; env -C src ls; env -S 'echo a  b'; env nope; echo $?
#### timeout gives its own statuses
timeout 0.1 sleep 9; echo $?; timeout 9 sh -c 'exit 3'; echo $?; timeout 9 nope; echo $?
timeout --preserve-status 0.1 sleep 9; echo $?; timeout -s KILL 0.1 sleep 9; echo $?; timeout x true; echo $?
#### nohup, nice and stdbuf run their command
nohup echo a; nice -n 5 echo -n; nice -5 echo b; stdbuf -oL echo c
#### which searches PATH
mkdir bin; touch bin/a bin/b; chmod +x bin/a; PATH=bin:$PATH; which a b; echo $?
#### test as a program
for t in '-f d.csv' '-x d.csv' '-x src' '-c /dev/null' '1 -lt'; do env test $t; echo $?; done
#### checksums and base64
sha256sum d.csv | tee s; sha256sum -c s; md5sum < d.csv; cksum d.csv; base64 j.json | base64 -d
#### join, comm and paste
join -a1 -e- -o auto <(seq 2) <(echo 2 x); comm -3 <(seq 2) <(seq 2 3); seq 4 | paste -d, - -
#### split into files and through a filter
split -l2 -d d.csv p; wc -l p*; seq 4 | split -l2 --filter='echo $FILE; tac'
#### dd writes where the shell has got to
{ echo a; dd if=d.csv bs=3 count=1 status=none; echo b; } > o; cat o
printf X | dd of=o bs=1 seek=2 conv=notrunc status=none; cat o
#### numbers
numfmt --to=si 1500; numfmt --from=iec 1M; expr 7 / 2; expr a.txt : '\(.*\)\.'; factor 12
#### paths
basename -s .py src/a.py; dirname src/sub/; realpath --relative-to=src/sub src/../d.csv
#### links cannot be made (refused)
ln -s d.csv link && wc -l < link
#### file systems cannot be described (refused)
stat -f -c %l .
#### date reads a signed number after a time as a zone
for d in '10:00 + 1 hour' '10:00:00 -2 days' '10:00 +90 minutes' '10:00 +12345 seconds' '10:00 UTC +1 hour' \
    '10:00am +1 hour' '10:00 +0530' '10:00 +01:00 +1 day' '10:00 1 hour ago' '+1 day'; do date -d "2024-01-01 $d"; done
#### a weekday does not move a date
date -d '2024-01-01 friday'; date -d 'Fri, 01 Jan 2024 10:00:00 +0000'; touch -d '2024-01-01 next friday' f; date -r f
#### date prints unknown conversions as they stand
date -d @0 '+%f %Q %.3f %Ey %EY %Od %Ec %%f %-d %_5H %3N %:z %^a %q 5% é%é %'
#### date lacks modifiers on other conversions (refused)
date -d @0 +%Ea
#### an unknown zone is UTC under its own name
for z in utc america/new_york Foo/Bar; do TZ=$z date -d @0 '+%F %T %z'; done
for z in FOO/Bar PST :Asia/Tokyo JST-9 '<+03>-3' EST5EDT UTC ''; do TZ=$z date -d @0; done
#### a zone that cannot be read (refused)
TZ=X date -d @0
#### the name of an unknown zone in small letters (refused)
TZ=Foo/Bar date -d @0
#### fmt is missing (refused)
echo a b | fmt
#### fold, expand and unexpand count bytes
for o in -w8 -sw5 -bsw4; do printf '日本 été\n\033[1mab\fcd\tef gh\rij\n\xff\xfe abc def\n' | fold $o | cat -A; done
printf '\t\bab\n' | fold -w5 | cat -A; printf 'é\tb\n日本\tc\n' | expand; printf 'é      b\n' | unexpand -a
printf '%5001s\tb\n' a | expand | wc -c; printf 'a%5000s\tb\n' a | expand -i | wc -c
#### wc finds words only in what can be printed
for t in 'ab \xff\xfe 2' 'a\xffb \1 c\1d' 'a\xc2\xa0b\xe2\x81\xa0c\xc2\x85d' 'é 日本'; do
    printf "$t" | wc -w; printf "$t" | LC_ALL=C wc -w
done
#### base64 and base32 need their padding
for t in YQ YWI YQ== YQ==YQ 'YW\nJj\n'; do printf $t | base64 -d; echo " $?"; done
printf 'YWJj\r\n' | base64 -d > o; echo $?; printf ME | base32 -d > o; echo $?
#### printf as a program rounds a long double
env printf '%.2f ' 2.345 2.675 1.005 -0.125 0 -0 1e3 0x1p-1 "'a"; env printf '%.0e %.2g %.25f %g %.0f\n' 2.5 0.125 0.1 1e-5 1e25
env printf '%s %% %*.*f %d %.*e %a\n' 2.345 8 2 2.345 7 1 1.25 1
#### join finds no field in an empty line
printf '\n  \na b\n' > f; join -a1 -j2 f /dev/null | cat -A; join -a1 -j2 -t, f /dev/null | cat -A
#### tail follows a file on standard input, but not a pipe
seq 3 > f; tail -n1 -f < f > o & until [ -s o ]; do sleep 0.05; done
echo 4 >> f; for i in {1..100}; do grep -q 4 o && break; sleep 0.05; done
echo 5 > f; for i in {1..100}; do grep -q 5 o && break; sleep 0.05; done; kill $!; cat o; seq 2 | tail -f
#### ls colours only for a terminal that has colours
for v in A=1 TERM=dumb TERM=xterm COLORTERM=1 'LS_COLORS=di=31'; do env -i "$v" /usr/bin/ls -d --color=always src | cat -v; done
#### names that are not UTF-8 are printed as they are
f=$'a\xff'; echo hi > $f; cp $f b$f; mv b$f c$f
{ ls; wc $f; head -v $f; tail $f; stat -c '%n %s' $f; du -b $f; basename x/$f; realpath --relative-to=. $f; } | cat -v
#### checksums of odd names
touch $'\xff' 'a b' 'c\d' $'e\nf' "g'"; md5sum [aceg]* $'\xff' > s; { cat s; md5sum -c s; sha1sum --tag $'\xff'; cksum $'\xff'; } | cat -v
#### a header with a name that is not UTF-8 (refused)
echo hi > $'\xff'; set -o pipefail; tail -v $'\xff' | cat -v
#### columns with a name that is not UTF-8 (refused)
echo hi > $'\xff'; set -o pipefail; ls -C | cat -v
#### reports quote names that are not UTF-8
mkdir -v $'\xff'; cp -v d.csv $'\xff/a\xfe\xfd\té'; mv -v $'\xff' $'b\xff.c'; rm -rv b*
#### od with a name that is not UTF-8 (refused)
echo hi > $'\xff'; od $'\xff'
#### stat cannot quote a name that is not UTF-8 (refused)
echo hi > $'\xff'; stat -c %N $'\xff'
