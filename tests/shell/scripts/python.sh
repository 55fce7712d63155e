#### python: -c, its arguments and its path
python3 -c 'import sys; print(sys.argv, repr(sys.path[0]), __name__)' a 'b c' -u ''
python3 -Buc'print(1)'
python3 -c '' && echo empty
#### python: a script knows its place
mkdir app; echo 'X = 5' > app/lib.py
cat > app/m.py <<'EOF'
import os, sys, lib
print(sys.argv, lib.X, os.path.relpath(sys.path[0]), os.path.isabs(__file__), __spec__)
EOF
python3 app/m.py -x y; cd app; python3 -- m.py
#### python: a folder and an archive with a main module
mkdir app; echo 'import sys; print(__name__, sys.argv)' > app/__main__.py
python3 app 1; python3 -m zipapp app -o a.pyz; python3 a.pyz 2
python3 src; echo $?
#### python: -m runs modules and packages
mkdir p; touch p/__init__.py; echo 'V = 3' > p/v.py
echo 'import os, sys; from .v import V; print(V, __package__, os.path.basename(sys.argv[0]), sys.argv[1:])' > p/__main__.py
python3 -m p -c x; python3 -m nope; echo $?
echo '{"b": 1, "a": [2]}' | python3 -m json.tool --sort-keys
printf abc | python3 -m base64
#### python: unittest finds tests and gives a status
printf 'import unittest\nclass T(unittest.TestCase):\n    def test_a(self): self.assertEqual(1, 2)\n    def test_b(self): pass\n' > test_x.py
python3 -m unittest 2>&1 | tail -n 1; python3 -m unittest -k test_b; echo $?
#### python: a program on standard input
python3 - a b <<'EOF'
import sys
print(sys.argv, __file__, repr(sys.stdin.read()))
EOF
echo 'import sys; print(sys.argv)' | python3
#### python: a script by its first line
printf '#!/usr/bin/env python3\nimport sys; print(sys.argv)\n' > t; chmod +x t; ./t 1
python3 <(echo 'print("substituted")')
#### python: exit statuses
for code in 'exit(3)' 'import sys; sys.exit("why")' 'raise SystemExit(256 + 7)' 1/0 'def' 'import os; os._exit(9)' 'import sys; sys.exit(-1)' 'raise KeyboardInterrupt'; do
  bash -c 'python3 -c "$0"; echo $?' "$code"
done
python3 nope.py; echo $?; python3 -Z; echo $?; python3 -c; echo $?
#### python: a traceback has only the program's frames
printf 'def f():\n    raise ValueError("bad")\nprint("first")\nf()\n' > t.py
python3 t.py 2>&1 | grep -v '[~^]$' | sed "s|$PWD/||"
#### python: a failed import and a failed flush are reported
python3 -c 'import nope' 2>&1 | grep Error; python3 -I -c 'import nope.more' 2>&1 | grep Error
python3 -c 'import os; print(1); os.close(1)'; echo $?
#### python: exit handlers, finalisers and the exception hook
cat > t.py <<'EOF'
import atexit, sys
class A:
    def __del__(self): print("finalised")
a = A()
atexit.register(print, "at exit")
sys.excepthook = lambda kind, error, trace: print("hook", error, trace.tb_lineno)
raise OSError("x")
EOF
python3 t.py; echo $?
#### python: files that were left open are written
python3 -c 'f = open("a", "w"); f.write("kept\n"); import csv; w = csv.writer(open("b", "w")); w.writerow([1, 2])'
cat a b
#### python: a user's module comes before the library's
echo 'NAME = "mine"' > calendar.py; mkdir lib; echo 'NAME = "lib"' > lib/queue.py
PYTHONPATH=lib python3 -c 'import calendar, queue; print(calendar.NAME, queue.NAME)'
PYTHONPATH=lib python3 -I -c 'import calendar, queue; print(hasattr(calendar, "NAME"), hasattr(queue, "NAME"))'
PYTHONPATH=lib python3 -E -c 'import calendar, queue; print(hasattr(calendar, "NAME"), hasattr(queue, "NAME"))'
#### python: -O drops assertions in scripts and their modules
printf '"doc"\nassert False\n' > m.py
python3 -O -c 'import m, sys; assert False; print(__debug__, m.__doc__, sys.flags.optimize)'
python3 -OO -c 'import m; print(m.__doc__)'; python3 -O m.py; echo $?; python3 m.py; echo $?
#### python: -W and PYTHONWARNINGS
code='import warnings; warnings.warn("w")'
python3 -W error -c "$code"; echo $?; python3 -Wignore -c "$code" 2>&1 | wc -c
PYTHONWARNINGS=error::UserWarning python3 -c "$code"; echo $?
#### python: the environment, the folder and the time zone
cd src; A='x=y é' TZ=Asia/Tokyo python3 -c '
import os, time
print(os.environ["A"], os.path.basename(os.getcwd()), sorted(os.listdir()), time.localtime(0).tm_hour, time.tzname[0])'
mkdir t; TMPDIR=$PWD/t python3 -c 'import os, tempfile; print(os.path.relpath(tempfile.gettempdir()))'
#### python: bytes pass unchanged
printf 'a\377\r\n\0b' | python3 -c 'import sys; sys.stdout.write(sys.stdin.read())' | od -c
python3 -c 'import os, sys; print(os.fsencode(sys.argv[1]))' $'\xff'
PYTHONIOENCODING=latin-1 python3 -c 'print("é")' | od -An -tx1
#### python: output is buffered unless it is asked not to be
code='import os, sys; print(1); os.system("echo 2"); print(3, file=sys.stderr)'
python3 -c "$code" 2>&1; python3 -u -c "$code" 2>&1; PYTHONUNBUFFERED=1 python3 -c "$code" 2>&1
#### python: a pipe is read as it comes
coproc python3 -u -c 'import sys
for line in sys.stdin: print(line.strip().upper())'
echo a >&"${COPROC[1]}"; read -r answer <&"${COPROC[0]}"; echo "$answer"
yes | python3 -c 'print(input())'
#### python: a reader that goes away
python3 -c 'while True: print("y")' 2> err | head -n 1; grep -o -m 1 BrokenPipeError err
python3 -c 'import signal; signal.signal(signal.SIGPIPE, signal.SIG_DFL)
while True: print("y")' | head -n 1; echo "${PIPESTATUS[0]}"
#### python: closed standard streams
python3 -c 'import sys; print(sys.stdin)' <&-; python3 -c 'print(1)' >&-; echo $?
#### python: processes draw different random numbers
for _ in 1 2 3; do python3 -c 'import random, uuid; print(random.random()); print(uuid.uuid4())'; done | sort -u | wc -l
#### python: it knows its own number and its parent's
python3 -c 'import os; print(os.getpid(), os.getppid())' > ids & pid=$!; wait
read -r own parent < ids; [ "$own" = "$pid" ] && [ "$parent" = "$$" ] && echo same
#### python: a handler runs in a sleep and in a loop
for wait in 'time.sleep(20)' 'while True: pass'; do
  rm -f ready
  python3 -c "import signal, sys, time
signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(number + 1))
open('ready', 'w').close()
$wait" &
  until [ -e ready ]; do sleep 0.01; done; kill $!; wait $!; echo $?
done
#### python: exec gives way to another program
python3 -c 'import os; os.execvp("sh", ["sh", "-c", "echo $0; exit 4", "new"]); print("old")'; echo $?
#### python: an option that cannot be honoured (refused)
python3 -X dev -c 'print(1)'
#### python: -O reaches exec, eval and compile
cat > o.py <<'END'
from __future__ import annotations
import dataclasses
exec("assert False; x = 1")
exec(compile("assert False", "f", "exec"))
def f(y):
    exec("y = 5")
    return y, eval(" x + y"), eval("__debug__"), eval("z", {"z": 3})
print(f(1), dataclasses.make_dataclass("D", ["a"])(1))
exec("def g(a: absent): pass")
print(g.__annotations__)
exec(compile("assert False", "f", "exec", optimize=0))
END
python3 -O o.py; echo $?; PYTHONOPTIMIZE=1 python3 o.py; echo $?
#### python: a start-up variable that has no effect (refused)
PYTHONDEVMODE=1 python3 -c 'import sys; print(sys.flags.dev_mode)'
#### python: a hash seed cannot be chosen (refused)
for seed in 1 2; do PYTHONHASHSEED=$seed python3 -c 'print(hash("a"))'; done | uniq | wc -l
#### sqlite3: arguments, a file and standard input
sqlite3 a.db 'create table t(n, s)' "insert into t values (1, 'a b'), (2.5, null)"
sqlite3 a.db 'select * from t'; echo 'select count(*)
from t;
.tables' | sqlite3 a.db
sqlite3 :memory: "select 'é', x'41ff'" | od -An -tx1
#### sqlite3: flags for the output
query="select 1 as n, 'a,b' as s, null as z union all select 2, 'c', 3"
for flags in -csv '-csv -header' -json '-separator ; -nullvalue NULL' '--header -list' -quote; do
  # shellcheck disable=SC2086
  sqlite3 $flags :memory: "$query"
done
#### sqlite3: errors on standard input do not stop it, unless it bails
printf 'select 1;\nselect x; select 2;\n.nope\nselect 3' > s.sql
sqlite3 < s.sql; echo $?; sqlite3 -bail < s.sql; echo $?; sqlite3 :memory: 'select x' 'select 1'; echo $?
sqlite3 -nope; echo $?; printf '.exit 3\nselect 1;' | sqlite3; echo $?
#### sqlite3: -readonly
sqlite3 a.db 'create table t(n)'; sqlite3 -readonly a.db 'insert into t values (1)' || echo refused
sqlite3 -readonly absent.db 'select 1' || echo refused; sqlite3 a.db 'select count(*) from t'
#### sqlite3: import from a pipe and output to a file
printf 'k,v\na,1\nb,2\na,3\n' | sqlite3 -cmd '.import --csv /dev/stdin t' :memory: \
  '.headers on' '.output out' 'select k, sum(v) as total from t group by k' '.output' 'select 7 as n'
printf '.once one\nselect 1;\nselect 2;\n' | sqlite3; cat out one
#### sqlite3: a dump makes the database again
sqlite3 a.db "create table t(n, s); create index i on t(n); insert into t values (1, 'it''s'), (null, 0.5)"
sqlite3 a.db .dump | tee dump.sql | sqlite3 b.db; cat dump.sql
sqlite3 b.db '.backup c.db'; sqlite3 c.db '.mode insert u' 'select * from t'
#### sqlite3: a transaction that is left open is undone
sqlite3 a.db 'create table t(n)'; sqlite3 a.db 'begin; insert into t values (1)'
python3 -c 'import sqlite3; db = sqlite3.connect("a.db"); db.execute("insert into t values (2)")'
sqlite3 a.db 'select count(*) from t'; ls a.db*
#### sqlite3: it ends when its reader does
sqlite3 :memory: 'with r(n) as (select 1 union all select n + 1 from r) select n from r' | head -n 2
echo "${PIPESTATUS[0]}"
