"""Makes a stored driver call every function that it has from the host."""

import base64
from dataclasses import dataclass
from pathlib import Path

from client import Session

CELLS = Path(__file__).with_name("cells")
EXTENSIONS = {"python3": "py", "node": "js", "ruby": "rb"}
# Ruby's driver has only WASI. The others have a cell that watches which functions are called.
UNCALLED = {"python3": "print(uncalled())", "node": "console.log(JSON.stringify(uncalled()))"}


@dataclass(frozen=True)
class Transcript:
    lines: list[str]
    # The header of each figure, which holds its format and its size.
    figures: list[bytes]


def exercise(session: Session) -> Transcript:
    """Run the language's cell of host calls, and check that it leaves none out."""
    extension = EXTENSIONS[session.language]
    if session.language in UNCALLED:
        session.out((CELLS / f"watch.{extension}").read_text())
    code = (CELLS / f"calls.{extension}").read_text()
    reply = session.call(
        "execute_code", language=session.language, code=code, stdin="typed\n", timeout=600
    )
    if session.language in UNCALLED:
        uncalled = session.out(UNCALLED[session.language])
        assert uncalled == "[]", f"calls.{extension} does not reach {uncalled}"
    lines = (reply["stdout"] + reply["stderr"]).splitlines()
    return Transcript(lines, [base64.b64decode(image)[:24] for image in reply["images"]])
