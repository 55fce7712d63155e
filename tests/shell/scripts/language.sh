#### words split at IFS only where they were substituted
IFS=:; v='a::b:'; printf '[%s]' $v x:y; echo
IFS=' :'; v=' a : b  c::d '; printf '[%s]' $v; echo
IFS=$'\n'; printf '[%s]' {a,b}c; set -- p q; IFS=; echo "$*"; IFS=,; x=$*; echo "$x"
a=(x '' y); IFS=.; printf '[%s]' ${a[@]}; IFS=' '; printf '[%s]' ${a[@]}
#### braces
echo {01..10..3} {c..a} {-2..2} a{,b} {a,b{1..2}} "{a,b}" {x} {5..1..2}; x={a,b}; echo $x
#### defaults and their quotes
e=; a=(); b=(1 '2 3')
printf '[%s]' "${u:-"it's"}" "${u:-'q'}" ${u:-a  b} "${u:-a  b}" "${e-x}" "${u:-$'t\tt'}" "${u:-{\}}"; echo
printf '[%s]' 0 ${a[@]+"${a[@]}"} "${a[@]+"${a[@]}"}" ${b[@]+"${b[@]}"} "${a[@]:-none}"; echo
#### substrings and lengths
s=héllo; echo ${#s} ${s:1:2} ${s: -2} ${s:1:-1} "[${s:9}]"
a=([2]=x [5]=y [9]=z); echo ${a[@]:3:1} ${a[-1]} ${a[@]: -1} ${#a[@]} ${!a[@]}
set -- a b c; echo ${@:2} ${@: -1} ${!#}; LC_ALL=C; echo ${#s}
#### removing and replacing
p=/a/b.c/d.tar.gz; echo ${p#*/} ${p##*/} ${p%.*} ${p%%.*} ${p////_} ${p/#\//x} ${p/%gz/xz}
s='a  b  c'; echo "${s//  /-}" "${s/b/[&]}" "${s/b/\&}" "${s/b/'$1'}" "${s//[ab]}"
m=$'one\ntwo'; echo "${m%%$'\n'*}" "${m#t*}"; [[ $m == one ]] || echo differs
#### case and transformations
s='hello wörld'; echo ${s^} ${s^^} ${s^^[lo]} ${s@u} ${s@Q}; q="it's"; echo ${q@Q}; n=$'a\nb'; echo ${n@Q}
declare -ir k=3; echo ${k@a}; e='a\tb'; echo "${e@E}"
#### extended patterns
shopt -s extglob
s='  ab  '; s=${s##+( )}; echo "[${s%%+( )}]"; for w in foo foobar bar; do [[ $w == !(foo) ]] && echo $w; done
case a.tgz in *.@(tar|tgz)) echo archive;; esac
#### globs
touch B.txt a.txt .h 'c d.txt'; echo *.txt; echo */*.py */nope */ [!a-z]*; echo "*".txt \*.txt .[a-z]*
shopt -s globstar; echo src/** **/*.py; shopt -s failglob; echo *.none; echo unreached
#### a negated subshell
if !(grep -q zzz d.csv); then echo absent; fi
#### arithmetic
i=0; a=(5 6); ((a[i++] += 2)); echo $i ${a[@]} $((1--1)) $((2**62*2)) $(( )) $((010 + 0x10 + 2#11)) $((i ? 7 : 8))
e='1+2'; echo $((e * 2)) $(($e * 2)); ((1 / 0)); echo $?; for ((;;)); do break; done; echo $(( (1+(2)) << 2 ))
#### an arithmetic error gives up its line
f() { echo $((1 / 0)); echo unreached; }
f; echo unreached
echo next $?
#### associative arrays
declare -A m=([one]=1 ['t w o']=2 [x y]=3); k='a]b$c'; ((m[$k]++, m[one] += 5)); m[p q]=4
declare -p m; [[ -v m[one] ]] && echo set; unset 'm[$k]' 'm[t w o]'; echo "${!m[@]}"
#### indexed arrays
a=(x y); i=1; a[i + 2]=w; a+=(v); a[0]+=s; unset 'a[1]'; declare -p a; b=([i*2]=p q); declare -p b
declare -a c='(1 "2 3")'; echo ${#c[@]}; declare -a d; d+=(z); echo ${#d[@]}
#### integer variables
declare -i n=2+3; n+=n*2; echo $n; read n <<< '4*4'; echo $n; declare -u u=ab; u+=c; echo $u
#### references
add() { local -n list=$1; list+=("$2"); }; a=(1); add a 2; echo ${a[@]}
declare -n r=v; r=5; echo $v ${!r}; declare -n e='a[1]'; e=9; echo $e $((e + 1)); unset -n r; echo "[$r] $v"
#### locals
x=g; export y=g; f() { local x y=l; echo "[$x]"; printenv y; g; declare -g z=1; }; g() { x=2; }; f; echo $x $z
h() { local -; set -f; local IFS; v='a b'; set -- $v; echo $#; }; h; echo d.*
#### export takes assignments from expansions
printf 'A=1\nB=two\n' > .env; export $(cat .env); export "C=x y" D; D=later; printenv A B C D; export -n A; printenv A
#### readonly
readonly r=1; r=2; echo unreached
echo $? $r; unset r; echo $?; declare -p r
#### variables before a command
f() { echo $v; }; v=1 f; echo "[$v]"; v=0; v=2 printenv v; v=3 echo $v; IFS=, read a b <<< '1,2'; echo $b
#### set -e spares what bash spares
set -e; { false && true; }; for i in 1; do [ $i = 2 ] && echo no; done; f() { local x=$(false); echo in; }; f
x=$(false; echo on); echo $x; if (false; echo still); then :; fi; g() { [ 1 = 2 ] && echo no; }; g; echo unreached
#### set -u
set -u; a=(); echo "${a[@]}" "$@" ${u-}; (echo $u); echo $?; (: $((u + 1))); echo $?; echo ${u:?}; echo unreached
#### set
set -- a 'b c'; set -ef +e -o pipefail x y; echo $# $1; shift 3; echo $?; set --; echo $#; set -o | grep pipefail; set -o nope; echo $?
#### tracing
exec 2>&1; set -x; a='x y'; echo "$a" $(echo in); ((n = (1 + 2) * 3)); set +x
#### loops
for i in 1 2; do for j in a b; do echo $i$j; continue 2; done; done; for x in; do echo no; done
while :; do break 5; done; f() { break; }; for i in 1 2; do f 2> /dev/null; echo $i; done
#### case
for w in a b '*' ''; do case $w in a) echo a;& b) echo b;;& [ab]) echo ab;; "*") echo star;; *) echo other;; esac; done
#### substitutions hold any commands
x=$(case a in a) echo one;; esac # it's a comment )
cat <<EOF
it's (two
EOF
); echo "$x"; echo "`echo \"q\" \`echo in\``" $( (echo sub) ) $(< src/sub/b.txt); ( (echo nested) )
#### regular expressions
[[ v1.22 =~ ^v([0-9]+)\.([0-9]+)$ ]] && echo ${BASH_REMATCH[@]}; [[ axb =~ "a."b ]]; echo $?; [[ ab =~ "a".$ ]]; echo $?
r='^b$'; [[ $'a\nb' =~ $r ]]; echo $?; r='[\d]'; [[ '\' =~ $r ]]; echo $?; r='('; [[ a =~ $r ]]; echo $?
#### test
[ a -eq 1 ]; echo $?; [ a -o '' -a '' ]; echo $?; [ -- = -- ]; echo $?; [[ '2' -lt 1+2 ]]; echo $?
touch f; [ -x f ]; echo $?; chmod +x f; [ -x f -a f -ef ./f -a ! f -ef d.csv ]; echo $?; touch -d 2020-01-01 f; [ d.csv -nt f ]; echo $?
#### echo
echo -n -n a; echo -x -- -n; echo -e 'a\tb\0101\x41\cz'; echo -eE '\n'; echo --help
#### printf
printf '%s-%s\n' a b c; printf '%5s|%-5s|%.2s|%c|%%|%*d|%+d|%#x|%o|%u|%03d\n' a b xyz qr 4 7 1 255 8 -1 "'A"
printf '%b|%q|%q|%q\n' 'a\tb' 'a b' '' $'\n'; printf -v 'a[1]' %s x; echo ${a[1]}; printf '%d\n' 1x; echo $?; printf '%(%F %T)T\n' 86400; printf 'once\n' a b
#### printf rounds as bash does
printf '%.2f ' 2.675 1.005 0.125 1e3 -0.001; printf '%.0f ' 0.5 1.5 2.5; printf '%g ' 100000 1e6 0.0001 1e-5 999999.5 0; printf '%e %.20f %08.2f\n' 12345.678 0.1 -3.14159
#### bytes that are not UTF-8
x=$(printf 'a\xff\xc3'); read -r y <<< "$x"; { echo "$y" $'\xfe'; echo -e '\xfd'; /usr/bin/printf %s "$x"; printf '\0%s' "$x"; } | od -An -tx1
echo ${#x}; printf '%q\n' "$x"; [ $'\xc3'$'\xa9' = é ] && echo joined
#### read
read a b <<< '  x  y  z  '; echo "[$a][$b]"; IFS=, read a b <<< '1,2,'; echo "[$b]"; IFS=', ' read -a c <<< 'p , q,,r'; declare -p c
read a b <<< 'x\ y z\\'; echo "[$a][$b]"; read -n 2 a <<< é日本; echo $a; read -d : a <<< u:v; echo $a; read <<< ' r '; echo "[$REPLY]"; read -r a <<< $'\e[0m'; echo ${#a}
#### mapfile
mapfile -t -s 1 -n 2 a < d.csv; declare -p a; mapfile -d '' -O 5 a < <(printf 'x\0y\0'); echo ${!a[@]}
#### getopts
f() { local OPTIND o; while getopts :ab:c o; do echo "$o ${OPTARG-}"; done; shift $((OPTIND - 1)); echo "rest $*"; }; f -ab1 -z -- -c; f -c -b
#### functions print and export as in bash
f() { local a=1; if [ "$1" ]; then echo y >&2; elif :; then :; else echo n | cat; fi; for i in 1 2; do :; done; case $1 in a|b) :;; esac
cat <<EOF
here $1
EOF
}; declare -f f; export -f f; bash -c 'f x'
#### what a name is
f() { :; }; type -t f if cd cat; command -v f if cd; command -v nope; echo $?; declare -F f
#### aliases apply from the next line
shopt -s expand_aliases; alias say='echo "a  b" |' up='tr a-z A-Z'
say up; alias say
#### commands before a syntax error have run
echo before
if then
echo after
#### eval and source
eval 'x=1; (' 2> /dev/null; echo $?; printf 'echo $1 $LINENO ${BASH_SOURCE[0]}\nreturn 3\necho no\n' > lib.sh; . ./lib.sh arg; echo $?
eval 'echo $LINENO'; . ./nope.sh; echo $?
#### a script knows its name and its callers
printf 'f() { echo $0 ${FUNCNAME[@]} ${BASH_SOURCE[@]} ${BASH_LINENO[@]}; }\nf\n' > s.sh; bash s.sh; chmod +x s.sh; ./s.sh
#### bash as a program
bash -c 'echo $0 $1' name one; bash -euo pipefail -c 'false | true; echo no'; echo $?; echo 'echo $1' | bash -s arg
printf 'read x\ndata\necho $x\nif :\nthen cat <<E\nin\nE\nfi\n' | bash; bash -n -c 'if'; echo $?; bash nope.sh; echo $?
#### select
select x in a b; do echo "$x $REPLY"; done <<< $'2\n7'; echo $?
#### folders
cd src; cd sub; cd - > /dev/null; echo ${PWD##*/}; pushd sub > /dev/null; ls; popd > /dev/null; cd nope; echo $?; ./sub; echo $?; ./a.py; echo $?
#### a seed fixes RANDOM
RANDOM=42; echo $RANDOM $RANDOM; SECONDS=100; echo $((SECONDS / 10)); [ "$(echo $SRANDOM)" != "$(echo $SRANDOM)" ] && echo differ
#### recursion
f() { (($1)) && f $(($1 - 1)) || echo bottom; }; f 500
#### a bad substitution
echo ${a b}; echo unreached
#### umask (refused)
umask 077
#### ulimit (refused)
ulimit -c 0
#### an open quote at the end
echo first
echo "unclosed
#### a here-document without its end
cat <<EOF
no end
#### an alias of several lines
shopt -s expand_aliases; alias two='echo 1
echo 2'
two 3
#### the longest alternative matches
[[ abc =~ ^(a|ab) ]]; echo ${BASH_REMATCH[@]}; [[ 'a  b' =~ (a  b) ]]; echo $?
#### leaving a folder that is gone
mkdir z; cd z; rmdir ../z; cd ..; ls d.csv
#### a script without #! runs in the shell
echo 'echo ran $1' > s; chmod +x s; ./s 1; (exec ./s 2)
#### an extended pattern needs extglob
(eval 'echo !(d.csv)') 2> /dev/null; echo $?
#### recursion without end (refused)
FUNCNEST=5000; f() { if :; then while :; do { f; }; done; fi; }; f
#### cd with two folders
cd src src; echo $?; cd -P src; ls; cd ""; ls; cd -- ..; ls d.csv
#### time counts the processor, in the shell and in its children
TIMEFORMAT=%3U; spin() { for ((i = 0; i < 20000; i++)); do :; done; }
for c in spin '(spin)' 'awk "BEGIN { while (i++ < 1e6); }"'; do t=$({ time eval "$c"; } 2>&1); echo $((10#${t/./} > 0)); done
t=$({ time sleep 0.5; } 2>&1); echo $((10#${t/./} < 400))
#### set -v prints lines as they are read
printf '%s\n' 'set -v' '# note' '' 'x=$(echo a); echo $x' 'if :; then' '  eval "echo b"' 'fi' 'cat <<E' 'c' 'E' 'set +v' 'echo d' > s
bash s 2>&1; bash -vc 'echo e' 2>&1
#### set -o posix (refused)
set -o posix
#### BASH_ENV
echo 'x=set' > e; BASH_ENV=e bash -c 'echo $x'; d=$PWD BASH_ENV='$d/e' bash <<< 'echo $x'
BASH_ENV=absent bash -c 'echo $? $BASH_EXECUTION_STRING'; BASH_ENV=e sh -c 'echo "[$x]"'
#### source looks in PATH first
mkdir b; echo 'echo far' > b/lib; echo 'echo near' > lib; . lib; PATH=$PWD/b:$PATH
. lib; . ./lib; bash lib; shopt -u sourcepath; . lib
#### the home of a user
echo ~root ~root/a ~no-such-user "~root"
#### sh expands escapes in echo, and keeps set -e in a substitution
sh -c 'echo "a\tb"; set -e; x=$(false; echo c); echo "$x"'; echo $?
#### BASH_COMMAND without a trap
echo "$BASH_COMMAND"
#### the DEBUG trap runs for heads and on entering a function
f() { :; }; set -T; trap 'echo "[$BASH_COMMAND]"' DEBUG
for i in a "b c"; do f; done; case $i in *) ;; esac; for ((i = 0; i < 1; i++)); do :; done; for ((;;)); do break; done
#### the status in a RETURN trap
f() { trap 'echo "trap $?"' RETURN; false; return 3; }; f; echo $?
#### caller
printf '%s\n' 'f() { caller; caller 0; }' f caller > s; bash s; f() { caller; }; f
#### patterns in the C locale
s=aéb; (LC_ALL=C; echo "${s//[^[:print:]]/}" "${s//?/.}" "${s^^}" "${s/é/e}" "${s%éb}" "${s/a/è}"
[[ $s == a??b ]]; echo $?; [[ $s =~ ^[[:alpha:]]+$ ]]; echo $?); echo "${s//?/.}" "${s^^}"
#### backslashes in a quoted default
echo "${u:-a \
b}" "${u:-"c\d\$"}" "${u:-e\f}" "${u:-"$#\g"}"
#### attributes, slices and references
a=(x y); declare -A m=([p]=1 [q]=2 [r]=3); v=1; declare -n r=v e='a[1]'
echo "${a[@]@a}" "${m[@]:1:1}" "${m[@]: -1}" "${r@A}"; getopts k e -k; echo "${a[@]}"
#### malformed names and subscripts
for c in 'a[]=1' 'a=(1); echo ${a[]}' 'declare "a[]"' 'export "a[0]=1"' 'readonly a[0]=1' 'declare -aA a=(x)' '$f() { :; }' unalias; do
  (eval "$c") 2> /dev/null; echo $?
done
#### a list with and without subscripts (refused)
declare -A m; m=([j]=1 2 3)
#### a subscript that refers to its own list (refused)
a=([0]=1 [a[0]]=2); echo "${a[@]}"
#### hash -p (refused)
hash -p /bin/echo say
#### bytes in the C locale
LC_ALL=C; s=aéb; printf '%s|' "${s%??}" "${s#??}" "${s/#a?/x}" "${s/%?b}" "${s##*é}" | od -c
read -n 2 x <<< "$s"; read -N 3 y <<< "$s"; [[ $y == aé ]]; echo $? ${#x}; printf '%q %d\n' "$s" "'é"
#### set -u and the last job
set -u; (echo $!) 2> /dev/null; echo $? "${!-none}"; (echo ${u@a}) 2> /dev/null; echo $?
#### braces in a regular expression
for r in '{' '^{a}$' 'a{a}' '\{a}' '[{]a' 'a{1}' '^.a{,2}}' 'a{2,}'; do [[ '{a}' =~ $r ]] 2> /dev/null; echo $?; done
[[ '{a}' =~ "{a}" ]]; echo $?; [[ '{a}' =~ ^\{.*\}$ ]]; echo $?; n=2; [[ aa =~ ^a{$n}$ ]]; echo $?
#### the order of many keys
declare -A m; for n in 200 2048 2049 9000; do
  for ((i = ${#m[@]}; i < n; i++)); do m[k$((i * 7919 % 10007))]=$i; done; echo "${!m[@]}" "${m[@]}" | md5sum
done; m=(); for i in {300..1}; do m[w$i]=1; done; for i in {1..99}; do unset "m[w$i]"; m[w$i]=2; m[w2$i]+=3; done; echo ${#m[@]}
declare -A o=([k54]=1 [k393]=2) p=([k393]=1 [k54]=2); declare -p o p; unset 'o[k54]'; o+=([k54]=3); p[k393]=4; declare -p o p
#### options are inherited through SHELLOPTS
(set -o pipefail; shopt -s nullglob; export SHELLOPTS BASHOPTS; bash -c 'false | :; echo $? none*; bash -c "false | :; echo \$?"')
env SHELLOPTS=errexit bash -c 'false; echo unreached'; echo $?
#### cases in the C locale
s=éa; t=ÉA; (LC_ALL=C; echo "${s^}" "${s@U}" "${s@u}" "${t,}" "${t@L}"); echo "${s@u}" "${t,}"
