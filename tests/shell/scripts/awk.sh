#### awk: fields and separators
echo ' a  b	c ' | awk '{print NF, $1 "|" $NF "|" $5 "|"}'
echo 'a,,c,' | awk -F, '{print NF, $3}'
echo 'a=b' | awk -F= '{print $2}'
echo 'a.b|c\d' | awk -F. '{print $2}' | awk -F'|' '{print $2}' | awk -F'\\' '{print $2}'
echo 'a, b;c' | awk -F'[,;] *' '{print $3, $2}'
echo 'héé' | awk -v FS= '{print NF, $2}'
#### awk: changing fields rebuilds the record
echo 'a b c' | awk -v OFS=- '{$1=$1; print; $5="e"; print; NF=2; print; $0="x y z"; print NF; $(NF+1)=NF; print}'
echo 'a b' | awk '{$1="x"; OFS="-"; print; print $3==0, $3==""}'
#### awk: a new FS applies from the next record
printf 'a:b c\nd:e f\n' | awk '{FS=":"; print $1}'
#### awk: record separators
printf '\n\na b\nc\n\n\nd:e\nf\n' | awk -v RS= -F: '{print NR, NF, $1}'
printf 'a;b;c' | awk -v RS=';' '{print $0 "[" RT "]"}'
printf 'a12b345c' | awk -v RS='[0-9]+' '{print $0, RT}'
printf 'a\r\nb\r\n' | awk -v RS='\r\n' '{print length}'
printf 'a\0b\0' | awk -v RS='\0' '{print NR, $0}'
#### awk: records and characters that cross its buffer
seq 60000 | awk '{printf "é%s€\n\n\n", $1}' > f
awk -v RS= '{n += length($0)} END {print NR, n}' f
awk -v RS='€\n+' '{n += length($0)} END {print NR, n}' f
awk -v RS='^$' '{print NR, length($0)}' < f
#### awk: FPAT and FIELDWIDTHS
echo 'a,"b,c",,d' | awk -v FPAT='([^,]*)|("[^"]+")' '{for (i = 1; i <= NF; i++) print i, $i}'
echo 20240315rest | awk -v FIELDWIDTHS='4 2 2 *' '{print $3, $2, $1, $4}'
#### awk: bytes that are not UTF-8
printf 'caf\xe9 \xff\xfe \xf4\x8f\xbf\xbf\0x\n' | awk '{print $2, $1; print}' | od -An -tx1
awk 'BEGIN {printf "\351\303\251\xc3\xa9"}' | od -An -tx1
printf '\xef\xbb\xbfid\n' | awk '{sub(/^\xef\xbb\xbf/, "")} 1'
#### awk: characters, and bytes in the C locale
echo 'naïve straße 日本' | awk '{print length($0), substr($1, 3, 2), toupper($2), index($0, "日"); printf "%-4s|%c|%.1s\n", $3, 233, $3}'
echo é | LC_ALL=C awk '{print length}'
echo 'aé b' | awk '{gsub(/[^\x00-\x7F]/, "?"); print}'
echo 'aé b' | awk '{gsub(/[^[:print:]]/, "?"); print}'
#### awk: numbers and their text
awk 'BEGIN {print 2^53, 1e15, 1e-5, 0.1+0.2, 1/3, -7%3, int(-2.7), 1e3 "", 011, 0x1f, "3x"+1, " 2 "+0, 1.1^50; CONVFMT="%.2f"; OFMT="%.3f"; x=3.14159; print x, x ""}'
echo '10 9 1e1 abc -é€ +inf' | awk '{print ($1>$2), ($1==$3), ($4>1), ($1>"9"), $5+0, $6+0}'
#### awk: printf
awk 'BEGIN {printf "%5d|%-5d|%05d|%+d|%x|%o|%e|%G|%8.3f|%*d|%.s|%c|%%|%5s|%.2s|%i\n", 1, 2, 3, 4, 255, 8, 1234.5, 1e-9, 3.14159, 4, 7, "z", 65, "ab", "xyz", 2.9}'
awk 'BEGIN {printf "%s %s\n", "one"}'; echo $?
#### awk: sub, gsub and gensub
echo 'a.b "c" \d' | awk '{n = gsub(/[."]/, "\\\\&"); print n, $0; gsub(/\\/, "\\\\"); print; sub(/a/, "[&|\\&]"); print}'
echo abc | awk '{gsub(/x*/, "-"); print; print gensub(/(a)-(b)/, "\\2\\1", "g"), gensub(/-/, "+", 2)}'
#### awk: matches are the longest at the leftmost place
awk 'BEGIN {print match("xabcd", /a|ab|abc/), RLENGTH; if (match("k=v12", /(\w+)=([a-z]+)([0-9]*)/, m)) print m[1], m[3], m[2, "start"]; s = "<a><b>"; sub(/<.*?>/, "", s); print "[" s "]"}'
echo 'Foo bar' | awk -v IGNORECASE=1 '/^foo\y/ && $2 ~ "^B[[:alpha:]]{2}$"'
#### awk: the order of a loop over an array
awk -F, '{n[$2]++} END {for (k in n) print k, n[k]}' d.csv
seq 200 | awk '{a["k" $1]; b[$1 * 37]} END {for (k in a) print k; for (k in b) print k, (k < 5)}' | md5sum
#### awk: sorted loops, asort and asorti
awk -F, 'function by_length(i, v, j, w) {return length(i) - length(j)}
NR > 1 {s[$2] += $3}
END {
  PROCINFO["sorted_in"] = "@val_num_desc"; for (k in s) print k, s[k]
  PROCINFO["sorted_in"] = "by_length"; for (k in s) print k
  n = asorti(s, keys, "@val_type_asc"); print n, keys[1], keys[n]
  asort(s); print s[1], s[3]
}' d.csv
#### awk: arrays of arrays, split and delete
awk 'function fill(a) {a["x"][1] = 5; a["x"][2] = 6} BEGIN {fill(t); for (i in t) for (j in t[i]) print i, j, t[i][j]; print length(t["x"]), isarray(t["x"]); delete t; print length(t); print split("a1b22c", p, /[0-9]+/, s), p[3], s[2]}'
#### awk: getline in each form
printf '1\n2\n3\n' | awk 'NR == 1 {getline; print $0, NR; getline v; print v, $0; print getline}'
awk 'BEGIN {while ((getline line < "d.csv") > 0) n++; close("d.csv"); getline < "d.csv"; print n, $0, (getline x < "absent"), ERRNO; c = "echo a b; exit 3"; c | getline; print $2, close(c)}'
#### awk: commands, and the order of their output
awk -F, 'BEGIN {print "head"} NR > 1 {print $2 | "sort -u"} END {close("sort -u"); print "middle"; print system("echo from sh; exit 2"); ENVIRON["X"] = "set"; system("echo $X"); print "b\na" | "sort"; print "foot"}' d.csv
#### awk: writing to many files
seq 3000 | awk '{print > ("part" $1 % 300)} END {print "end" >> "part7"; print "said" > "/dev/stderr"; print "out" > "/dev/stdout"}' 2> err
cat part* | wc -l; tail -n 2 part7; cat part299 err
#### awk: operands, program files and variables about files
echo '{print FILENAME, FNR, NR, ARGIND, v; nextfile} ENDFILE {print "end"}' > p.awk
echo in | awk -f p.awk v=1 d.csv 'v=a\tb' - j.json
awk 'BEGINFILE {if (ERRNO) nextfile} END {print NR}' absent d.csv
#### awk: statuses
awk 'BEGIN {exit 3} END {print "end"}'; echo $?
awk '{print}' absent; echo $?
awk 'BEGIN {'; echo $?
awk '/(/' d.csv; echo $?
awk 'BEGIN {x = 0; print "before"; print 1 / x}'; echo $?
#### awk: dates
awk 'BEGIN {t = mktime("2024 02 30 12 00 00"); print t, strftime("%F %T %a %b %j %U %Z %%", t), strftime("%c|%-d|%e|%s", t, 1)}'
TZ=America/New_York awk 'BEGIN {print strftime("%F %T %Z %z", 1720000000), mktime("2024 01 01 00 00 00")}'
#### awk: long loops, deep calls and long strings
awk 'function depth(n) {return n ? 1 + depth(n - 1) : 0} BEGIN {for (i = 0; i < 300000; i++) s = s i ","; print length(s), depth(1000)}'
yes | awk '{print NR}' | head -n 1
#### awk: assignments inside conditions, and switch
printf 'a\nb\nc\n' | awk '/b/ && seen = 1 {print "b"} {switch ($0) {case "a": print 1; break; case /c/: print seen; default: print "other"}}'
#### awk: a coprocess (refused)
awk 'BEGIN {print "b\na" |& "sort"; close("sort", "to"); "sort" |& getline; print}'
#### awk: numbers of any size (refused)
awk -M 'BEGIN {print 2^100 + 1}'
#### awk: editing in place
chmod 600 d.csv
awk -i inplace -v inplace::suffix=.bak -F, 'BEGIN {print "begin"} FNR < 3 {print $2} END {print "end"}' d.csv src/a.py
cat d.csv; wc -l < d.csv.bak; stat -c %a d.csv; ls . src
awk -i inplace '{print 1 / (NR - 2)}' j.json d.csv; echo $?; cat d.csv
#### awk: random numbers from a seed
awk 'BEGIN {print rand(); srand(42); print rand(), rand(), srand(1)}'
#### awk: a function's name is no variable
awk 'function f(x) {return x + 1} BEGIN {print f (1)}'; echo $?
echo 10 | awk '{print ($0 < 3); sub(/1/, "1"); print ($0 < 3)}'
