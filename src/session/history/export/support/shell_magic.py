class ShellError(Exception):
    """The status of a `%%shell` cell was not 0."""


def _shell_magic(line: str, cell: str) -> None:
    if status := run_shell(cell, alone=line == "alone"):  # noqa: F821
        raise ShellError(f"exit status {status}")


get_ipython().register_magic_function(_shell_magic, "cell", "shell")  # noqa: F821
