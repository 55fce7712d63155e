def set_input(text: str) -> None:
    """Make `text` the standard input, also for `input`, which Jupyter would answer itself."""
    import io
    import sys

    def read_line(prompt: object = "") -> str:
        print(prompt, end="")
        if line := sys.stdin.readline():
            return line.removesuffix("\n")
        raise EOFError("EOF when reading a line")

    sys.stdin = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="\n")
    globals()["input"] = read_line
