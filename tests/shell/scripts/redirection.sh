#### order
f() { echo out; echo err >&2; }; f 2>&1 > a | sed s/^/piped:/; f > b 2>&1; f &>> b; f 3>&1 1>&2 2>&3 | cat; f |& wc -l; cat a b
#### words come before redirections
echo old > f; echo "$(cat f) new" > f; cat f; > empty; wc -c < empty
#### exec opens and closes
exec 3< d.csv 4> o; read -u 3 a; read b <&3; echo $b >&4; sh -c 'echo child >&4; head -n 1 <&3'; exec 3<&- 4>&-; echo x >&4; echo $?; cat o
#### exec within a redirected group
{ exec 5> five; echo in; } > group; echo out; echo 5 >&5; cat group five
#### saving and restoring standard output
exec 3>&1 > log; echo hidden; exec >&3-; echo shown; cat log
#### named descriptors
exec {fd}> f; echo $fd >&$fd; exec {fd}>&-; cat f
#### /dev/fd and its kin
{ echo a > /dev/stderr; } 2>&1 | cat; echo b | cat /dev/stdin; { cat /dev/fd/7; } 7<<< c; echo d | { [ -p /dev/stdin ] && cat < /dev/stdin; }
#### a failed redirection fails its command
echo a > no/f; echo $?; { echo b; } < nope; echo $?; v='x y'; echo c > $v; echo $?; set -C; echo d > d.csv; echo $?; echo e >| d.csv; cat d.csv
#### read leaves the rest of a file
{ read a; head -n 1; read b; echo $b; } < d.csv; cat d.csv | { read a; mapfile -n 1 m; cat; }
#### here-documents
v=1; cat <<A; cat <<'B' > "$(echo f)"
$v \$v "q" 'r' \n ${u:-"d"} $((v + 1)) joined\
line
A
$v \
B
cat f; cat <<< ~nobody-here/$v; while read l; do echo "<$l>"; done <<-E
	x
	E
#### a large here-string
x=$(seq 100000); wc -l <<< "$x"
#### process substitutions
for f in <(echo a) <(echo b); do cat $f; done; echo --in=<(:); f() { cat "$1"; }; f <(echo c); source <(echo v=4); echo $v
exec 3< <(seq 2); cat <&3; echo d > >(tr d D); wait $!
#### output through tee until the end
exec > >(tee log) 2>&1; echo one; echo two >&2
#### a closed descriptor ends its pipe
{ echo a; exec >&-; sleep 0.2; } | cat; echo b >&-; echo $?
#### reading and writing one file
echo abcdef > f; exec 3<> f; read -n 2 x <&3; printf XY >&3; cat f
