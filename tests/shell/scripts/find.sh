# Finding files, and running commands on them with find and xargs.

#### names and paths
touch .hid 'A[1].TXT'
find . -iname '*.txt' | sort; find . -name '[!a-d]*' -type f | sort; find . -path '*/sub/*'; find src/ -maxdepth 1 | sort
find . -regextype posix-extended -regex '.*/[a-d]\.(py|csv)' | sort; find . -name 'A\[*'
#### pruning and depth
find . -name sub -prune -o -type f -print | sort; find src -mindepth 2; find src/sub -depth
find . -xdev \( -name '*.py' -o -name '*.csv' \) ! -path './src/*'; find src -name a.py -print -quit
#### sizes and times
head -c 3000 /dev/zero > big; : > none; touch -d '90 seconds ago' d.csv; touch -d '2020-01-02 03:04:05' j.json
find . -type f -size +2k; find . -type f -empty; find . -mmin +1 -mtime -1; find . ! -newermt 2021-01-01
find j.json -printf '%TY-%Tm-%Td %TH:%TM %TS %T@ %s\n'
#### permissions
chmod 755 src/a.py; chmod 600 d.csv
find . -type f -executable; find . -perm 600; find . -type f -perm -u+x,g=r; find src/a.py -printf '%m %M %y %f %h %d\n'
#### running commands
find src/a.py d.csv -exec wc -l {} +; find d.csv -print -exec echo [{}] \; -print; find src -name b.txt -execdir ls {} \;
find . -type f -exec grep -q TODO {} \; -print | sort; find d.csv -exec false {} +; echo $?
#### deleting and failing
find src -name '*.txt' -delete; find src -type d -empty -delete; find src | sort
find nope d.csv 2> /dev/null; echo $?; find . -nope 2> /dev/null; echo $?
#### xargs splits its input
printf 'a "b c"\nd\\ e f\n' | xargs -n2 printf '[%s]'; printf 'a\0\0b c\0' | xargs -0 printf '<%s>'; echo
seq 5 | xargs -L2; printf ' a b\n\nc\n' | xargs -I% echo %-%; echo x | xargs -i echo {}y; xargs echo none < /dev/null
printf 'caf\xe9\n' | xargs echo | od -An -tx1; echo "a b" | xargs -t echo 2>&1; seq 50000 | xargs | wc -l
#### xargs reports failures
seq 2 | xargs -n1 sh -c 'echo "$0"; exit 1'; echo $?; seq 2 | xargs -n1 sh -c 'echo "$0"; exit 255' 2> /dev/null; echo $?
echo a | xargs nope 2> /dev/null; echo $?
#### xargs runs commands at once
printf '%s\n' 'a b' 'b a' | xargs -P2 -L1 sh -c 'touch "$0"; until [ -e "$1" ]; do sleep 0.01; done; echo met'
#### times follow the zone
touch -d '2020-01-02 03:04 UTC' d.csv; TZ=JST-9 find d.csv -printf '%TH:%TM\n'
#### a fraction of a day (refused)
find . -name d.csv -mtime -0.5
#### find -fstype (refused)
find . -fstype nfs
#### find -printf with the type of the file system (refused)
find d.csv -printf '%F\n' | wc -l
