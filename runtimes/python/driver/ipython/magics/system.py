"""The magics for the working folder, the environment and files."""

import os

from .registry import Call, Takes, UsageError, magic

_SECRET_WORDS = ("key", "token", "secret")

_previous_folder: str | None = None


@magic("%pwd")
def working_folder(_: Call) -> str:
    """Give the working folder."""
    return os.getcwd()


@magic("%cd", short="q")
def change_folder(call: Call) -> None:
    """Change the working folder. `%cd -` goes back, and -q prints nothing."""
    global _previous_folder
    folder = _previous_folder if call.text == "-" else os.path.expanduser(call.text or "~")
    if folder is None:
        raise UsageError("%cd - has no folder to go back to.")
    try:
        left = os.getcwd()
    except FileNotFoundError:
        left = None
    os.chdir(folder)
    _previous_folder = left
    if "-q" not in call.options:
        print(os.getcwd())


@magic("%env", "%set_env", takes=Takes.TEXT)
def environment(call: Call) -> str | dict[str, str] | None:
    """`%env` gives all variables, `%env NAME` gives one, and `%env NAME=VALUE` sets one."""
    if not call.text:
        return {
            name: "<hidden>" if any(word in name.lower() for word in _SECRET_WORDS) else value
            for name, value in os.environ.items()
        }
    name, separator, value = call.text.partition("=" if "=" in call.text else " ")
    name, value = name.strip(), value.strip()
    if len(name.split()) != 1:
        raise UsageError(f"{call.name}: {name!r} is not the name of a variable.")
    if separator:
        os.environ[name] = value
        print(f"env: {name}={value}")
        return None
    if name not in os.environ:
        raise UsageError(f"{call.name}: the environment has no {name}.")
    return os.environ[name]


@magic("%%writefile", "%%file", short="a", long=("append",))
def write_file(call: Call) -> None:
    """Write the rest of the cell to a file, or with -a add it at the end."""
    path = os.path.expanduser(call.only_word("file name"))
    # Encoded first, so that text which cannot be does not cost the file its contents.
    contents = call.body.encode()
    appends, exists = bool(call.options), os.path.exists(path)
    print("Writing" if not exists else "Appending to" if appends else "Overwriting", path)
    with open(path, "ab" if appends else "wb") as file:
        file.write(contents)
