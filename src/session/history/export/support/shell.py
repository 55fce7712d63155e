class _Shell:
    """Runs bash, which keeps its variables, functions and folder from one call to the next."""

    KEEP = r"""
        source "${BASH_SOURCE%/*}/state" 2>/dev/null
        _keep() {
            compgen -v | while IFS= read -r _name; do
                case $_name in
                    BASH*|EPOCH*|FUNCNAME|LINENO|PIPESTATUS|*RANDOM|SECONDS|SHLVL|_|_name) ;;
                    EUID|PPID|UID|SHELLOPTS) ;;
                    *) declare -p "$_name" ;;
                esac
            done
            declare -f; alias; shopt -p; umask -p; printf 'cd %q\n' "$PWD"; set +o
        }
        trap "_keep >'${BASH_SOURCE%/*}/state'" EXIT
    """

    def __init__(self) -> None:
        import os
        import sys
        import tempfile

        self.files, self.start = tempfile.TemporaryDirectory(), os.getcwd()
        path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        self.environment = {**os.environ, "PATH": path}

    def __call__(self, code: str, alone: bool = False) -> int:
        import pathlib
        import subprocess
        import sys

        script = pathlib.Path(self.files.name, "cell")
        script.write_bytes((code if alone else f"{self.KEEP}\n{code}").encode())
        done = subprocess.run(
            ["bash", script],
            cwd=self.start,
            env=self.environment,
            input=b"",
            capture_output=True,
            check=False,
        )
        for stream, written in ((sys.stdout, done.stdout), (sys.stderr, done.stderr)):
            print(written.decode(errors="replace"), end="", file=stream, flush=True)
        return done.returncode


run_shell = _Shell()
