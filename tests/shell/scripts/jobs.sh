#### wait gives each status
(exit 3) & a=$!; sh -c 'exit 4' & b=$!; wait $b; echo $?; wait $a; echo $?; false & wait; echo $?; wait 99999 2> /dev/null; echo $?
#### wait -n
(sleep 5; exit 1) & (exit 7) & wait -n; echo $?; kill %1; wait -n; echo $?
#### more jobs than there may be processes
for i in $(seq 150); do echo $i > /dev/null & ((i % 10)) || wait; done; echo done
#### jobs
sleep 5 & sleep 6 | cat & jobs; jobs -p | wc -l; kill %1 %2; wait
#### kill -0 sees the end of a job
sleep 0.1 & while kill -0 $! 2> /dev/null; do sleep 0.05; done; echo ended; kill -l 15 143 INT
#### a job's trap gets the signal
(trap 'echo caught; exit 5' TERM; touch ready; while :; do sleep 0.05; done) &
until [ -e ready ]; do sleep 0.02; done; kill $!; wait $!; echo $?
#### a killed script runs its EXIT trap
bash -c 'trap "echo cleaned" EXIT; touch ready; while :; do sleep 0.05; done' &
until [ -e ready ]; do sleep 0.02; done; kill $!; wait $!; echo $?
#### the shell signals itself
trap 'echo usr1' USR1; kill -USR1 $$; trap '' INT; kill -INT $$; trap; trap 'echo bye' EXIT; kill $$; echo unreached
#### a trap cuts a wait short
trap 'echo got' USR1; sleep 5 & s=$!; (sleep 0.2; kill -USR1 $$) & wait $s; echo $?; kill $s
#### pids
[ $$ = $BASHPID ] && [ $$ = "$(echo $$)" ] && [ $$ != "$(echo $BASHPID)" ] && echo right; echo $BASHPID > p & wait; [ $! = "$(< p)" ] && echo job
#### EXIT traps
trap 'echo outer $?' EXIT; (echo sub); x=$(trap 'echo inner' EXIT); echo $x; (trap 'exit 9' EXIT; exit 1); echo $?; exit 4
#### the ERR trap
trap 'echo "err $? $LINENO $BASH_COMMAND"' ERR; f() { false; true; }
f; false || true; ! true; { false; }
set -E; f; (exit 2)
#### the DEBUG and RETURN traps
f() { trap 'echo left' RETURN; }; g() { :; }; f; g; trap - RETURN; trap 'echo "> $BASH_COMMAND"' DEBUG; x=1; g; trap - DEBUG
#### exec replaces the shell
(trap 'echo no' EXIT; exec echo one; echo no); bash -c 'exec nope' 2> /dev/null; echo $?; exec sh -c 'exit 6'; echo no
#### stages are subshells
x=1; echo 2 | read x; echo $x; cd src | cat; ls d.csv; shopt -s lastpipe; echo 3 | read x; echo $x
#### a writer ends with its reader
while :; do echo y; done | head -n 1; echo ${PIPESTATUS[@]}; yes $(echo n) | head -n 1; echo ${PIPESTATUS[@]}; ! true | false; echo $?
#### a coprocess
coproc { read l; echo "<$l>"; read l; }; echo hi >&${COPROC[1]}; read r <&${COPROC[0]}; echo $r; echo >&${COPROC[1]}; wait
#### time
TIMEFORMAT='took %0R'; { time true; } 2>&1; { time -p false; } 2>&1 | cut -d' ' -f1
#### read gives up in time
sleep 1 | { read -t 0.1 x; echo $?; }
#### a signal ends a script that waits for output
bash -c 'trap "echo cleaned" EXIT; x=$(touch ready; exec sleep 5 2> /dev/null); echo no' &
until [ -e ready ]; do sleep 0.02; done; kill ${!}; wait $!; echo $?
