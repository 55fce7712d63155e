#### bc: scale and precedence
printf '%s\n' '7/2' 'scale=4; 7/2; -1/3; 2^-2; 1.50*2.25; 10%3; sqrt(2)' '-2^2; 2^3^2; (1.5 > 1) && !0; x = 3 < 5; x++; x; last + 1' 'length(12.340); scale(12.340); 1.0 - 1' | bc
#### bc: long numbers and bases
echo '2^300' | bc; echo '2^300' | BC_LINE_LENGTH=0 bc; echo '2^300' | bc | bc | wc -l
echo 'obase=16; 255; 10.5; obase=2; -5; obase=60; 3725; obase=10; ibase=16; FF; 1.8' | bc
#### bc: the mathematical library
echo '4*a(1); e(1); e(-2.5); l(2); l(1000)/l(10); s(1); c(1); c(0); j(1, 2); scale=50; 4*a(1)' | bc -l
#### bc: functions, loops and errors
bc <<'END'
define f(n) { if (n < 2) return 1; return n * f(n - 1) }
define sum(a[], n) {
  auto i, s
  for (i = 0; i < n; i++) s += a[i]
  return (s)
}
while (i < 5) v[i++] = f(20) /* a comment */
print "sum: ", sum(v[], 5), "\n"
1 / 0
1 +
"done
"
quit
5
END
#### column: tables
printf 'a bb c\n\n日本語 d\n' | column -t
printf 'a,,c\n1,22,333\n' | column -t -s, -o ' | '
column -t -s, -R 3 -H 1 d.csv; echo '1 2' | column -t -N one,two
#### column: lists
seq 25 | column -c 40; seq 7 | column -x -c 32
#### xxd: styles
printf 'hello, world\0\xff and more text\n' > f.bin
for options in '' -p '-c 8 -g 1' '-u -s 4 -l 6' '-s -3' -i '-b -l 8' '-e -l 16'; do xxd $options f.bin; done
head -c 200 /dev/zero | xxd -a
#### xxd: reading a dump back
xxd d.csv | xxd -r; echo '68 69 0a' | xxd -r -p
echo '00000003: 4e41' | xxd -r - d.csv; head -n 1 d.csv
#### hexdump: styles
printf 'hello, world\0\xff and more text\n' > f.bin
for options in '' -C -c -b -d -x '-C -s 4 -n 6'; do hexdump $options f.bin; done
head -c 100 /dev/zero | hexdump -C
hexdump -v -e '/1 "%02x"' -n 4 f.bin; hexdump -e '"%_ad: " 8/1 "%3d " "\n"' f.bin
#### rev: characters
printf 'abc\n\nhé日\nlast' | rev
#### strings: lengths, offsets and wide text
printf 'ab\0text here\1\xffmore\tx\nw\0i\0d\0e\0\0\0' > f.bin
strings f.bin; strings -n 2 -t x f.bin; strings -e l f.bin
#### iconv: conversions
printf 'caf\xe9 \x80\n' | iconv -f cp1252 -t utf-8
echo 'é😀' | iconv -t UTF-16 | od -An -tx1
echo '日本語' | iconv -t SHIFT_JIS | iconv -f SHIFT_JIS -t UTF-16BE | od -An -tx1
echo 'Crème “brûlée” – Straße €5 日' | iconv -f utf8 -t ascii//TRANSLIT
#### iconv: what cannot be converted
printf 'a\xffb\n' | iconv -f utf-8 -t utf-8; echo " $?"
printf 'a\xffbé\n' | iconv -c -f utf-8 -t ascii
iconv -f nothing -t utf-8 d.csv; echo $?
#### tree: choosing and drawing
touch .hidden; mkdir empty
tree; tree -a -L 1 --dirsfirst -F; tree -d; tree -fi --noreport src
tree -I 'sub|*.csv' --charset ascii; tree -P '*.py' --prune; tree absent; echo $?
#### tree: JSON (refused)
tree -J
