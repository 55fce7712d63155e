# Whole scripts: strict mode, functions, loops, options and jobs.

#### a strict script with options
cat > run.sh <<'EOF'
#!/usr/bin/env bash
set -euo pipefail
IFS=$'\n\t'
usage() { echo "usage: ${0##*/} [-v] [--out F] FILE..."; exit 2; }
v=0 out=- files=()
while [[ $# -gt 0 ]]; do
  case "$1" in
    -v|--verbose) v=$((v + 1)); shift ;;
    --out) out="${2:?}"; shift 2 ;;
    --out=*) out="${1#*=}"; shift ;;
    -*) usage ;;
    *) files+=("$1"); shift ;;
  esac
done
(( ${#files[@]} )) || usage
echo "$v $out ${files[*]}"
EOF
chmod +x run.sh; ./run.sh -v a --out=o 'b c'; bash run.sh --bad; echo $?; ./run.sh --out 2>/dev/null; echo $?
#### getopts
f() { local OPTIND o; while getopts ':n:vh' o; do case $o in n) echo "n=$OPTARG";; v) echo v;; :) echo "need $OPTARG";; \?) echo "bad $OPTARG";; esac; done; shift $((OPTIND-1)); echo "rest $*"; }; f -vn 3 x y; f -z -n
#### a script finds its own folder
mkdir bin; echo 'hi() { echo "hi from ${FUNCNAME[0]}"; }; if [[ ${BASH_SOURCE[0]} == "$0" ]]; then echo direct; fi' > bin/lib.sh
echo 'D="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"; source "$D/lib.sh"; hi; basename "$D"' > bin/m.sh; bash bin/m.sh; bash bin/lib.sh
#### traps on error and exit
cat > s.sh <<'EOF'
set -Eeuo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND ($?)"' ERR
trap 'echo "cleanup $?"' EXIT
step() { grep -q nope d.csv; }
step
echo unreachable
EOF
bash s.sh; echo "status $?"
#### an exit trap in the cell itself
t=$(mktemp); trap 'rm -f "$t"; echo cleaned' EXIT; echo x > "$t"; cat "$t"; exit 3
#### strict mode and a search that finds nothing
set -euo pipefail; n=$(grep -c zzz d.csv || true); echo "n=$n"; if ! grep -q zzz d.csv; then echo absent; fi; m=$(grep zzz d.csv | wc -l); echo "not reached $m"
#### strict mode and head
set -o pipefail; seq 1000000 | head -1; echo $?; yes | head -n 2; echo "${PIPESTATUS[@]}"
#### an unset variable stops a script
bash -c 'set -u; echo a; echo "$nope"; echo b' 2>/dev/null || echo stopped; bash -c ': "${NEED:?is required}"' 2>&1 | grep -o 'NEED.*'
#### errexit is off inside a condition
set -e; f() { false; echo "went on"; }; if f; then echo yes; fi; f || echo no; g() { local x=$(false); echo masked; }; g; rc=0; (exit 4) || rc=$?; echo $rc; f; echo unreachable
#### log and die
log() { printf '[%-5s] %s\n' "$1" "${*:2}"; }; die() { log ERROR "$@"; exit 1; }; log INFO starting up; [ -f nope ] || die no such file; echo unreachable
#### retry
try() { n=$((n+1)); [ $n -ge 3 ]; }; n=0; until try; do echo "attempt $n failed"; sleep 0.01; done; for ((i=1, d=1; i<=3; i++, d*=2)); do echo -n "$d "; done; echo
#### a small test runner
pass=0 fail=0; check() { if [[ "$2" == "$3" ]]; then echo "✓ $1"; ((++pass)); else echo "✗ $1: got '$2'"; ((++fail)); fi; }
check lines "$(wc -l < d.csv)" 5; check name "$(jq -r '.a[0].n' j.json)" y; printf '=%.0s' {1..20}; echo; echo "$pass passed, $fail failed"; exit $((fail > 0))
#### load an environment file
printf '# c\nA=1\nB="two words"\n' > .env; (set -a; . ./.env; set +a; sh -c 'echo "$A $B"'); export $(grep -v '^#' .env | head -1 | xargs); printenv A; env -i Z=1 env; env -u A sh -c 'echo "[$A]"'
#### patterns with groups
for s in v1.22.3-rc1 nope; do if [[ $s =~ ^v([0-9]+)\.([0-9]+)\.([0-9]+)(-(.+))?$ ]]; then echo "${BASH_REMATCH[2]} ${BASH_REMATCH[5]:-none}"; else echo bad; fi; done; re='^[[:digit:]]+$'; [[ 12 =~ $re && abc == *b* ]] && echo ok
#### split and join
IFS=, read -ra p <<< 'a,b c,,d'; echo ${#p[@]}; printf '[%s]' "${p[@]}"; echo; (IFS='|'; echo "${p[*]}"); for i in "${!p[@]}"; do echo "$i:${p[i]}"; done; unset 'p[1]'; declare -p p
#### trim and pad
s='  a b  '; s="${s#"${s%%[![:space:]]*}"}"; s="${s%"${s##*[![:space:]]}"}"; echo "[$s] ${s^} ${s: -1} ${s// /_}"; printf -v n '%03d' 7; echo $n $((10#$n + 1)) {08..10}; printf '%-6s|%6s|%.2s\n' a b cdef
#### recursion and arithmetic
fib() { (( $1 < 2 )) && { echo $1; return; }; echo $(( $(fib $(($1-1))) + $(fib $(($1-2))) )); }; fib 8; echo $((2**40)) $((-7/2)) $((0xff & 15)) $((7 > 3 ? 1 : 0)); expr 6 \* 7
#### a sieve
n=60; declare -a c; for ((i=2;i<=n;i++)); do [[ ${c[i]} ]] && continue; printf '%d ' $i; for ((j=i*i;j<=n;j+=i)); do c[j]=1; done; done; echo
#### tables by key, and references
declare -A t; while IFS=, read -r id name _; do t[$name]+="$id "; done < <(tail -n +2 d.csv); for k in $(printf '%s\n' "${!t[@]}" | sort); do echo "$k: ${t[$k]% }"; done
[[ -v t[bob] ]] && echo has; add() { local -n r=$1; r+=("$2"); }; l=(); add l x; add l y; v=l; echo "${l[@]} ${!v}"
#### globs that match nothing
for f in *.xml; do [ -e "$f" ] || continue; echo "$f"; done; echo *.xml; shopt -s nullglob; a=(*.xml *.{csv,json}); echo ${#a[@]}; shopt -s extglob
echo !(*.csv)
#### nested loops
for a in 1 2 3; do for b in x y z; do [[ $b == y ]] && continue 2; [[ $a == 3 ]] && break 2; echo $a$b; done; done; while read -r a <&3 && read -r b <&4; do echo "$a/$b"; done 3< d.csv 4< src/sub/b.txt
#### redirect a whole script
(exec > out.log 2>&1; echo one; ls nope; echo two >&2); wc -l < out.log; { echo o; echo e >&2; } 2>&1 > /dev/null | tr a-z A-Z; ls nope &> /dev/null; echo e |& cat; echo z > /dev/stdout
#### log a script through tee
bash -c 'exec > >(tee log.txt) 2>&1; echo a; echo b >&2' | cat; cat log.txt
#### tracing
bash -c 'set -x; a="x y"; echo "$a" $((1+1)) > /dev/null; set +x' 2>&1
#### quoting
printf '%q ' 'a b' "it's" '' '$x'; echo; x='a"b'; echo "${x@Q}" $'t\tu\u00e9' "\$x" '\n'; cmd=(grep -c 'foo bar' src/sub/b.txt); "${cmd[@]}"; eval "y=\$(echo 1 2)"; echo "$y"
#### timing
s=$(date +%s.%N); sleep 0.1; e=$(date +%s.%N); echo "$e - $s >= 0.1" | bc; { time true; } 2>&1 | grep -cE '^(real|user|sys)'; TIMEFORMAT=took; { time sleep 0; } 2>&1; (( SECONDS >= 0 && RANDOM < 32768 )) && echo ok
#### wait for each job
pids=(); for n in 0 3 0; do (sleep 0.05; exit $n) & pids+=($!); done; for p in "${pids[@]}"; do wait "$p"; echo $?; done
#### a pool of jobs
n=0; for i in {1..6}; do { echo $((i*i)) > r$i; } & (( ++n >= 2 )) && { wait -n; ((n--)); }; done; wait; cat r{1..6} | xargs
#### start a job and stop it
sleep 30 & p=$!; kill -0 $p && echo running; jobs -p | wc -l; kill $p; wait $p 2>/dev/null; echo $?; kill -0 $p 2>/dev/null || echo gone
#### poll for a job's result
nohup sh -c 'sleep 0.2; echo ready' > o.log 2>&1 &
for i in $(seq 300); do grep -qs ready o.log && break; sleep 0.1; done; cat o.log; wait
#### a job that handles a signal
(trap 'echo stopping; exit 0' TERM; touch up; while :; do sleep 0.05; done) & until [ -e up ]; do sleep 0.05; done; kill -TERM $!; wait $!; echo $?
#### timeouts
timeout 0.2 sleep 30; echo $?; timeout 30s echo quick; timeout 30 sh -c 'exit 5'; echo $?; timeout 0.2 bash -c 'while :; do :; done'; echo $?; read -r -t 0.1 x < <(sleep 0.5); echo $?
#### xargs in parallel
seq 8 | xargs -P4 -I{} sh -c 'echo $(({} * 2))' | sort -n | xargs; sq() { echo $(($1 * $1)); }; export -f sq; seq 3 | xargs -n1 -P2 bash -c 'sq "$1"' _ | sort -n
#### xargs at its edges
: | xargs -r echo never; : | xargs echo once; printf 'a b\nc\n' | xargs -d '\n' printf '[%s]'; echo; echo "'a b' c" | xargs -n1; echo x | xargs false; echo $?; seq 4 | xargs -L2
#### a command in a loop eats its input
seq 3 | while read -r n; do echo "n=$n"; cat > /dev/null; done; { read -r h; head -n 1; cat; } < d.csv; shopt -s lastpipe; echo v | read -r x; echo "$x"
#### an absent command
nonesuch --version 2>/dev/null || echo "status $?"; ./d.csv 2>/dev/null; echo $?; ./nope.sh 2>/dev/null; echo $?
#### a quote that is never closed
echo first
echo "it goes on
#### a here-document that is never ended
cat <<EOF
text
  EOF
#### leave a folder that was removed
mkdir build; cd build; rm -r ../build; cd ..; ls
