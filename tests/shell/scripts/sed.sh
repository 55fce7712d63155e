# Editing with sed.

#### substitution flags
echo aaaa | sed 's/a/b/2'; echo aaaa | sed 's/a/b/2g'; echo aAa | sed -n 's/a/x/Igp'
echo abc | sed 's/x*/-/g'; echo baaac | sed 's/a*/x/2'; echo a/b | sed 's|/|\||;s,a,\,,;s/[/|]/&&/'
#### changes of case
echo 'hello big_world é' | sed -E 's/\w+/\u&/g;s/_(.)/\U\1\E!/;s/(H)(\w+)/\L\1\U\2/'
#### escapes
printf 'a\tb.c\r\n' | sed 's/\t/\n/;s/\./\&\./;s/\r$//;s/\x61/\x41/'; printf '\xef\xbb\xbfx\n' | sed '1s/^\xEF\xBB\xBF//'
#### the longest match wins
echo abcd | sed -E 's/(a|ab|abc)/[\1]/'; echo 'aa bb cd' | sed 's/\(.\)\1/<\1>/g'; echo 'a+b*' | sed 's/a+b\*/ok/'
#### addresses
seq 12 | sed -n '2p;$p;0~5p;/3/,+1p;7,~4p' | xargs; seq 6 | sed '2,4!d;3d' | xargs; seq 6 | sed -n '4,2p;\%6%p' | xargs
printf '%s\n' x 1 x 2 3 | sed '/x/,+1d'; seq 3 | sed '0,/1/d' | xargs; seq 3 | sed '1,/1/d'
#### blocks and branches
seq 5 | sed -n '/2/,/4/{/3/!{s/$/!/;p}}'; echo 1234567 | sed -E ':a;s/([0-9])([0-9]{3})\b/\1,\2/;ta'
seq 3 | sed 's/2/x/;T;s/$/y/ # only after a change'
#### several lines at once
seq 5 | sed '$!N;s/\n/-/'; seq 3 | sed 'N;N;N;s/\n//g'; printf '%s\n' a a b | sed '$!N;/^\(.*\)\n\1$/!P;D'
seq 4 | sed -n 'n;p'; seq 3 | sed -n 'H;${x;s/\n/,/g;p}'; seq 2 | sed 'N;s/^/>/Mg'
#### adding and changing lines
seq 3 | sed -e '1i\  top' -e '2a one\ntwo' -e '3c\' -e 'last'; seq 5 | sed '2,3c X'; seq 4 | sed '2,$c Y'
printf a | sed '$a\'; seq 2 | sed '1a\
    x\
    y'
#### reading and writing files
sed -n '/ann/w out
/bob/w out' d.csv; cat out; seq 2 | sed '1r src/sub/b.txt'; seq 3 | sed 'R src/sub/b.txt'; seq 2 | sed -n 's/1/x/w /dev/stdout'
#### several files
printf a > a; : > empty
sed -n '$p;$=' a d.csv empty; sed -s -n '1F;$=' a d.csv; sed p a a; echo; sed -n 1p nope a 2> /dev/null; echo " $?"
#### in place
chmod 750 src/a.py; sed -i.bak 's/pass/ok/' src/a.py; sed -i -e 1d -e '$d' d.csv src/sub/b.txt
stat -c %a src/a.py; cat src/a.py.bak d.csv src/sub/b.txt; ls src; sed -i 's/a/b' d.csv 2> /dev/null; echo $?; wc -l < d.csv
#### lines that end with NUL
seq 3 | sed -z 's/\n/,/g'; printf 'a\0b\0' | sed -z 'N;s/^/>/' | od -An -c
#### quitting
seq 5 | sed 2q; seq 5 | sed '2Q5'; echo $?; yes | sed 1q; { sed 1q; wc -l; } < d.csv
#### listing and transliterating
printf 'a\tb\\é\nc\n' | sed -n 'N;l'; echo abcdefgh | sed -n 'l 5'; printf 'éa\xff\n' | sed 'y/éa/eA/' | od -An -c
#### running commands
echo 'echo hi' | sed e; seq 2 | sed '2e echo x'
#### the first of several lines goes to a file
seq 4 | sed -n 'N;W out'; cat out
#### sed refuses a flag that is given twice
for flags in gg pp gp 2g; do echo aa | sed "s/a/b/$flags"; echo $?; done
#### sed with empty matches that split no character
for script in 's/\b/-/g' 's/\B/-/g' 's/ *//g' 's/^/-/g' 's/x*/-/' 's/[^ ]*/<&>/g' 's/[^ ]*/-/2'; do echo 'éa é' | sed "$script"; done
#### sed with an empty match inside a character (refused)
echo é | sed 's/x*/-/g' | od -An -tx1
#### sed names the next file once it has looked for the last line
printf '1\n2' > a; printf '3\n4\n' > b; sed -n '$!F' a b; sed -n F a b
#### sed keeps a missing newline in the hold space from file to file
printf '1\n2' > a; printf '3\n4\n' > b; sed -s x a b; sed -i x a b; od -c a b
#### sed with both -z and the flag M (refused)
printf 'a\0b\0' | sed -z 'N;s/^/>/Mg' | tr '\0' '\n'
#### sed with a range to a multiple in separate files (refused)
seq 5 > a; sed -s -n '2,~4p' a a
#### sed changes the case of other bytes than ASCII in the C locale (refused)
echo é | LC_ALL=C sed 's/.*/\U&/' | od -An -tx1
