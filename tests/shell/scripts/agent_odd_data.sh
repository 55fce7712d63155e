# Odd names, encodings and line endings, and inputs that are empty or large.

#### names with spaces and quotes
mkdir 'my dir'; touch 'my dir/a b.txt' "my dir/it's (1).txt" 'my dir/$x&y.txt'; find 'my dir' -type f -print0 | sort -z | while IFS= read -r -d '' f; do echo "<$f>"; done; ls my\ dir; wc -c my*/*
#### names that look like options or patterns
echo 1 > ./-n; echo 2 > '[a].txt'; echo 3 > '*'; cat -- -n; cat '[a].txt' \*; rm -- -n '*'; find . -name '\[*'; ls
#### names in other scripts
echo x > 'données 日本.txt'; cp d*é* 😀.txt; ls *.txt; grep -l x *.txt; tar cf a.tar *.txt; tar tf a.tar; zip -q a.zip *.txt; unzip -q a.zip -d o; ls o
#### a name with a newline
touch $'a\nb.x'; find . -name '*.x' -print0 | xargs -0 -n1 printf '%q\n'; ls -b *.x; a=(*.x); echo ${#a[@]}
#### find and remove carriage returns
sed 's/$/\r/' d.csv > w.csv; head -2 w.csv | cat -A; grep -c $'\r$' w.csv; tr -d '\r' < w.csv | cmp - d.csv && echo same; sed -i 's/\r$//' w.csv; cmp w.csv d.csv && echo same
#### carriage returns stay in the last field
printf 'a,1\r\nb,2\r\n' > w; awk -F, '{s+=$2; print length($2)} END{print s}' w; grep -c '1$' w; cut -d, -f2 w | od -c; sed 's/a/A/' w | od -c; sort -r w | od -c; while IFS=, read -r k v; do printf '%q\n' "$v"; done < w
#### a diff of line endings
printf 'a\r\nb\r\n' > w; printf 'a\nb\n' > u; diff w u | cat -A; diff --strip-trailing-cr w u && echo same; file w u; awk -v RS='\r\n' '{print length}' w
#### a byte order mark
printf '\xef\xbb\xbfid,n\n1,a\n' > b.csv; head -c 3 b.csv | xxd; grep -c '^id' b.csv; awk -F, 'NR==1{print ($1=="id"), length($1)}' b.csv; sed '1s/^\xEF\xBB\xBF//' b.csv | od -An -c; tail -c +4 b.csv; file -b --mime-encoding b.csv
#### Latin-1 to UTF-8
printf 'caf\xe9 na\xefve\n' > l; file -bi l; iconv -f ISO-8859-1 -t UTF-8 l; iconv -f utf-8 -t utf-8 l > /dev/null 2>&1; echo $?; iconv -c -f utf-8 -t ascii <<< 'naïve'; printf '\x93q\x94 \x80\n' | iconv -f cp1252 -t utf8
#### Latin-1 passes through filters
printf 'caf\xe9 x\nplain x\n' > l; for c in 'sed s/x/y/' 'grep -a x' 'awk {print$1}' 'tr x y' 'tac' 'uniq' 'head -1' 'paste -s'; do $c < l | od -An -tx1; done
#### Latin-1 passes through a variable
printf 'caf\xe9 au lait\n' > l; x=$(cat l); echo "$x" | od -An -tx1; while read -r y; do printf '%s\n' "$y"; done < l | od -An -tx1
#### UTF-16 from a spreadsheet
printf '\xff\xfea\0\t\0\xe9\0\r\0\n\0' > u; iconv -f UTF-16 -t UTF-8 u | tr -d '\r' | cut -f2; hexdump -C u
#### find characters outside ASCII
printf 'plain\n“smart” é\n' > t; grep -nP '[^\x00-\x7F]' t; LC_ALL=C grep -c '[^ -~]' t; sed 's/[“”]/"/g' t; tr -cd '\11\12\40-\176' < t; wc -cm t
#### wide and accented characters
s='é日本語'; echo "${s:1:2} ${s^^}"; echo "$s" | rev; echo "$s" | awk '{print length, substr($0,2,1), toupper($0), index($0,"本")}'; echo "$s" | grep -o . | wc -l; printf '%s,x\nab,y\n' "$s" | column -t -s,; printf '%-12s|\n' "$s"
#### no final newline
printf 'b\na' > n; wc -l < n; grep -c '' n; while read -r l; do echo "1$l"; done < n; while read -r l || [ -n "$l" ]; do echo "2$l"; done < n; sort n; awk 1 n; sed p n; echo; tac n; cut -c1 n; cat n n
#### add a final newline
printf a > n; echo a > m; diff -u n m | tail -n +3; [ -n "$(tail -c1 n)" ] && echo lacks; sed -i -e '$a\' n m; od -c n; cmp n m
#### empty files
: > e; wc e; sort e; uniq -c e; awk 'END{print NR, s+0}' e; sed -n '$=' e; grep -c x e; jq . e; head e; tail -1 e; md5sum e; diff e /dev/null; sed -i '1i x' e; wc -c < e; mapfile -t a < e; echo ${#a[@]}; paste -sd, e
#### binary files
printf '\x89PNG\r\n\x1a\n\0\0\0\rIHDRhello world\0\1\2' > b; xxd -l 16 b; od -An -tu1 -j1 -N3 b; strings b; grep -c hello b; grep -I hello b; echo $?; grep -abo world b; dd if=b bs=1 skip=1 count=3 2>/dev/null
#### every byte survives
for i in {0..255}; do printf "\\x$(printf %02x $i)"; done > b; md5sum < b; cat b | tee c | base64 | base64 -d | gzip | gunzip | xxd -p | xxd -r -p | sed '' | md5sum
#### a large table
awk 'BEGIN{print "id,k,v"; for(i=1;i<=200000;i++) printf "%d,k%d,%.2f\n", i, i%97, (i*7919%10007)/100}' > big.csv; wc big.csv; sed -n '150000{p;q}' big.csv; tail -2 big.csv
tail -n +2 big.csv | sort -t, -k3,3nr -k1,1n | head -2; cut -d, -f2 big.csv | sort -u | wc -l; grep -c ',k9[0-6],' big.csv; awk -F, 'NR>1{s+=$3} END{printf "%.2f\n", s}' big.csv
#### one very long line
seq 200000 | paste -sd, > l; wc l; tr , '\n' < l | tail -1; awk -F, '{print NF}' l; sed 's/,/;/g' l | md5sum; grep -o ',199999,' l; cut -d, -f150000 l; echo "[$(cat l)]" | jq add
#### many lines of JSON
seq 20000 | jq -c '{id: ., even: (. % 2 == 0)}' > e.jsonl; jq -c 'select(.even)' e.jsonl | wc -l; jq -s 'map(.id) | add' e.jsonl
#### many files
mkdir m; touch m/f{001..400}.txt; ls m | wc -l; find m -name 'f*7.txt' | xargs rm; echo m/* | wc -w; tar cf - m | tar tf - | wc -l; rm -r m
#### many arguments
seq 60000 | xargs echo | wc -w; printf '%s\n' {1..20000} | tail -1; mapfile -t a < <(seq 20000); echo "${#a[@]} ${a[-1]}"
#### sources without end
yes abc | head -c 10; echo; tr -dc a-z < /dev/urandom | head -c 12 | wc -c; seq 1 1000000000 | grep -m1 777; while :; do echo y; done | sed 2q; awk 'BEGIN{for(;;) print ++i}' | head -1
#### a random sample
seq 1000 | shuf -n 10 | sort -u | wc -l; shuf -i 1-5 | sort -n | xargs; seq 100 | awk 'BEGIN{srand(1)} rand() < 2' | wc -l; seq 100 | awk 'NR % 25 == 0'
