# Logs, prose and dates.

#### an access log
cat > a.log <<'EOF'
10.0.0.1 - - [05/Jan/2024:10:00:01 +0000] "GET /a?x=1 HTTP/1.1" 200 512 "-" "curl/8"
10.0.0.12 - - [05/Jan/2024:10:20:02 +0000] "POST /b HTTP/1.1" 500 20 "-" "Mozilla/5.0 (X11)"
10.0.0.1 - - [05/Jan/2024:11:00:03 +0000] "GET /a HTTP/1.1" 404 - "-" "curl/8"
EOF
awk '{print $1}' a.log | sort | uniq -c | sort -nr | head -5; awk '$9>=400{print $9,$7}' a.log; awk -F'"' '{print $6}' a.log | sort -u
cut -d: -f2 a.log | uniq -c; awk '{b+=$10} END{print b/1024 " KB"}' a.log; awk '{split($7,p,"?"); print p[1]}' a.log | sort -u
#### levels and time ranges
printf '2024-01-05 10:0%s\n' '0:00 [INFO] up' '1:30 [ERROR] db: down' '2:00 [WARN] slow' '3:10 [ERROR] db: gone' > l
grep -oE '\[(INFO|WARN|ERROR)\]' l | tr -d '[]' | sort | uniq -c; awk '$2>="10:01:00" && $2<"10:03:00"' l; sed -n '/10:01/,/10:02/p' l; tac l | grep -m1 ERROR; grep -c 'ERROR\|WARN' l
#### values after a key
printf 'step=1 loss=0.91 acc=0.5\nstep=2 loss=0.42 acc=0.75\n' > t.log; grep -oP 'loss=\K[\d.]+' t.log; grep -oP '(?<=acc=)\S+' t.log | tail -1; sed -E 's/step=([0-9]+) loss=([^ ]+).*/\1,\2/' t.log
#### groups in awk's match
echo 'GET /x took 125ms (db 30ms)' | awk 'match($0, /took ([0-9]+)ms/, m) {print m[1], RSTART, RLENGTH} {print gensub(/([0-9]+)ms/, "<\\1>", "g")}'
#### addresses and links
echo 'mail a.b+c@example.com, see https://example.org/p?q=1&r=2 or 192.0.2.10.' > t; grep -oE '[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[a-z]{2,}' t; grep -oE 'https?://[^ ]+' t; grep -oE '\b([0-9]{1,3}\.){3}[0-9]{1,3}\b' t
#### a traceback in a log
printf 'ok\nTraceback (most recent call last):\n  File "a.py", line 3\nValueError: x\nok\n' > l; awk '/^Traceback/{f=1} f; /^[A-Za-z]+Error/{f=0}' l; grep -A2 Traceback l | tail -1; grep -Pzo '(?s)Traceback.*?Error' l | tr '\0' '\n'
#### mask what varies
printf 'user 12 id 0xAF failed\nuser 7 id 0x1c failed\npassword=abc token=def\n' | sed -E 's/0x[[:xdigit:]]+/HEX/; s/[0-9]+/N/g; s/(password|token)=[^ ]*/\1=***/g' | sort | uniq -c
#### strip colours
printf '\033[1;31mFAIL\033[0m one\n\e[32mok\e[m two\n' | sed 's/\x1b\[[0-9;]*m//g'; echo -e '\033[1mx\033[0m' | cat -v
#### word frequencies
echo "The cat; the hat. THE end, isn't it? A cat!" | tr -cs "[:alpha:]'" '\n' | tr '[:upper:]' '[:lower:]' | sort | uniq -c | sort -k1,1nr -k2 | head -4
#### blank lines, comments and spaces
printf '# c\n\n  a  b  \n\n\n\tc\n  # d\n' > t; grep -vE '^\s*(#|$)' t; cat -s t | wc -l; sed 's/^[[:space:]]*//;s/[[:space:]]*$//;/^$/d' t; awk 'NF{$1=$1; print}' t; tr -s ' \n' < t
#### long lines
awk '{print length, FILENAME ":" FNR}' src/a.py d.csv | sort -rn | head -2; wc -L src/a.py; cut -c1-8 src/a.py; echo 'the quick brown fox jumps over the lazy dog' | fold -sw 16
#### a section of an INI file
printf '[a]\nx = 1\n[db]\nhost = h\nport = 5432\n[z]\nport = 1\n' > c.ini; sed -n '/^\[db\]/,/^\[/{/^\[/!p}' c.ini; awk -F' *= *' '/^\[/{s=$0} s=="[db]" && $1=="port"{print $2}' c.ini
#### headings and code of a Markdown file
printf '# T\ntext\n## A b\n```py\nx = 1\n```\n## C\n' > r.md; grep -n '^#' r.md; sed -n '/^```py/,/^```$/p' r.md | sed '1d;$d'; awk '/^## /{sub(/^## /,""); a=tolower($0); gsub(/ /,"-",a); print "- [" $0 "](#" a ")"}' r.md
#### text from HTML
echo '<ul><li><a href="/a">One &amp; two</a></li><li><a href="/b">3</a></li></ul>' > p.html; grep -o 'href="[^"]*"' p.html | cut -d'"' -f2; sed -e 's/<[^>]*>/ /g' -e 's/&amp;/\&/g' p.html | xargs; grep -oP '<a.*?>\K.*?(?=</a>)' p.html
#### rotated logs
seq 3 | sed 's/^/ERROR /' | gzip > l.1.gz; echo 'ERROR 4' > l; zcat -f l.1.gz l | grep -c ERROR; gzip -dc l.1.gz | tail -1
#### merge logs by time
printf '01 a\n04 a\n' > a; printf '02 b\n03 b\n' > b; sort -m a b; grep -H . a b | sort -t: -k2
#### a percentile
seq 1000 | awk '{print ($1*7919)%1000}' | sort -n | awk '{v[NR]=$1} END{print v[int(NR*0.5)], v[int(NR*0.95)], v[NR]}'
#### change case
echo 'my_var_name otherName' | sed -E 's/_([a-z])/\U\1/g'; echo myVarName | sed -E 's/([A-Z])/_\L\1/g'; echo 'hello big world' | sed 's/\b./\u&/g'; echo Hello | tr 'A-Za-z' 'N-ZA-Mn-za-m' | rev
#### encodings of a string
echo -n 'héllo' | base64; echo aMOpbGxv | base64 -d; echo; printf abc | xxd -p; echo 616263 | xxd -r -p; echo; printf abc | md5sum | cut -d' ' -f1; seq 40 | base64 -w0 | wc -c
#### format dates
date -u -d @1700000000 +%Y-%m-%dT%H:%M:%SZ; date -d '2024-03-10 14:05' '+%a %b %e %I:%M %p, week %V, day %j'; date -d 2024-02-29 -Iseconds; date -R -d 2024-02-29; date -d 2024-02-29
#### days between dates
echo $(( ($(date -d 2024-12-25 +%s) - $(date -d 2024-01-01 +%s)) / 86400 )); date -d '2024-03-01 -1 day' +%F; date -d '2024-02-01 +1 month -1 day' +%d; date -d '2024-01-31 + 2 weeks' +%F
#### a loop over days
d=2023-12-30; while [[ $d < 2024-01-03 ]]; do echo "$d $(date -d "$d" +%A)"; d=$(date -I -d "$d + 1 day"); done
#### time zones
TZ=Asia/Tokyo date -d '2024-06-01T12:00:00Z' '+%F %T %z'; date -u -d '2024-06-01T12:00:00-07:00' +%T; TZ=Europe/London date -d 'TZ="America/Los_Angeles" 2024-07-01 09:00' '+%H:%M %Z'
#### a bad date
date -d 2023-02-30 > /dev/null 2>&1 || echo invalid; date -d '03/04/2024' +%F; date -d '15 March 2024 3pm' '+%F %T'
#### a time stamp in a name
f="bak_$(date +%Y%m%d_%H%M%S).txt"; [[ $f =~ ^bak_[0-9]{8}_[0-9]{6}\.txt$ ]] && echo ok; printf '%(%F %T)T\n' 86400; date +%s%N | wc -c; s=3725; printf '%02d:%02d:%02d\n' $((s/3600)) $((s%3600/60)) $((s%60))
#### dates in awk
echo '2024-01-05 10:00:00' | awk '{gsub(/[-:]/," "); t=mktime($0); print t, strftime("%d/%m/%Y %H:%M", t+3600)}'
