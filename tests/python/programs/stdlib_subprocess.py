# ruff: noqa: PLW1510 - the statuses are what is compared.
import os
import pathlib
import shutil
import signal
import subprocess
import sys
from subprocess import DEVNULL, PIPE, STDOUT, Popen, check_output, run


def python(code):
    return [sys.executable, "-c", code]


def failure(*args, **kwargs):
    try:
        run(*args, check=True, **kwargs)
    except OSError as error:
        return type(error).__name__, error.filename
    except (subprocess.SubprocessError, ValueError) as error:
        return type(error).__name__, getattr(error, "returncode", None)


BOTH = "import sys; print('out', flush=True); print('err', file=sys.stderr); sys.exit(3)"
done = run(python(BOTH), capture_output=True, text=True)
print(done.returncode, done.stdout, done.stderr)
print(run(python(BOTH), stdout=PIPE, stderr=STDOUT).stdout)
print(run(python(BOTH), stdout=DEVNULL, stderr=DEVNULL).returncode)

# More than a pipe holds, in three directions at once.
data = bytes(range(256)) * 8000
ECHO = "import os\nwhile piece := os.read(0, 9999): os.write(1, piece); os.write(2, piece[::-1])"
done = run(python(ECHO), input=data, capture_output=True)
print(done.stdout == data, len(done.stderr), run(python("pass"), input=data).returncode)

os.makedirs("a b", exist_ok=True)
SHOW = "import os; print(os.path.basename(os.getcwd()), os.environ.get('X'), 'Y' in os.environ)"
os.environ["Y"] = "1"
print(check_output(python(SHOW), cwd=pathlib.Path("a b"), env={"X": "é"}, text=True), end="")
print(check_output(python(SHOW), cwd="a b/../a b"))

pathlib.Path("in").write_text("b\na\n")
with open("in") as source, open("out", "w") as sink:
    run(python("import sys; print(*sorted(sys.stdin), sep='', end='')"), stdin=source, stdout=sink)
    run(python("print('next')"), stdout=sink)
print(pathlib.Path("out").read_text().split())

first = Popen(python("while True: print('y')"), stdout=PIPE, stderr=DEVNULL)
second = Popen(python("print(input() * 2)"), stdin=first.stdout, stdout=PIPE)
first.stdout.close()
print(second.communicate(), first.wait() != 0)

with Popen(
    python("while True: print(int(input()) + 1, flush=True)"), 1, None, PIPE, PIPE, text=True
) as p:
    for number in (1, 5):
        print(number, file=p.stdin)
        print(p.stdout.readline().strip(), p.poll())
    p.terminate()
print(p.returncode)

reader, writer = os.pipe()
run(python(f"import os; os.write({writer}, b'passed')"), pass_fds=[writer])
print(run(python(f"import os; os.write({writer}, b'x')"), stderr=DEVNULL).returncode)
os.set_blocking(reader, False)
print(os.read(reader, 99), os.get_blocking(reader), os.get_inheritable(reader))
try:
    os.read(reader, 1)
except BlockingIOError:
    os.close(writer)
    print(os.read(reader, 1))

try:
    run(python("import time; print('early', flush=True); time.sleep(60)"), stdout=PIPE, timeout=2)
except subprocess.TimeoutExpired as error:
    print(error.stdout)
p = Popen(python("while True: pass"))
try:
    p.wait(0.05)
except subprocess.TimeoutExpired:
    p.kill()
    print(p.wait())

STUBBORN = """import signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
signal.signal(signal.SIGUSR1, lambda *_: print('handled', flush=True))
print('ready', flush=True)
time.sleep(60)"""
p = Popen(python(STUBBORN), stdout=PIPE, stderr=DEVNULL, start_new_session=True)
p.stdout.readline()
p.terminate()
p.send_signal(signal.SIGUSR1)
print(p.stdout.readline(), p.poll())
os.killpg(os.getpgid(p.pid), signal.SIGKILL)
print(p.wait())

p = Popen(python("import os; print(os.getpid(), os.getppid()); exit(5)"), stdout=PIPE, text=True)
print(p.stdout.read().split() == [str(p.pid), str(os.getpid())])
pid, status = os.waitpid(p.pid, 0)
print(pid == p.pid, os.WIFEXITED(status), os.WEXITSTATUS(status), os.waitstatus_to_exitcode(status))

print(failure(["no-such-program"]), failure(["./in"]), failure(python(""), cwd="nowhere"))
print(failure(python("exit(2)")), failure(["a\0"]), failure(python(""), env={"a=b": ""}))
print(bool(shutil.which("python3")), shutil.which("no-such-program"), shutil.which("./in"))

sys.stdout.flush()
saved = os.dup(1)
with open("captured", "w") as file:
    os.dup2(file.fileno(), 1)
run(python("print('child')"))
os.write(1, b"parent\n")
os.dup2(saved, 1)
os.close(saved)
print(pathlib.Path("captured").read_text().split())
