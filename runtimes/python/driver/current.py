"""What any part of the driver may know about, or add to, the request being served."""

from collections.abc import Callable

number = 0
"""Goes up with each request, so that a cache can tell when files may have changed under it."""

children_ended = 0
"""Goes up with each child that has been waited for, which may have changed files too."""

absent_command: str | None = None
"""The last program that was looked for on the `PATH` in vain."""

notices: list[str] = []

file_syncs: list[Callable[[], None]] = []
"""Each makes some copies in memory equal to their files."""

cell_endings: list[Callable[[], None]] = []
"""Each is called when a cell's code has ended, while the host still serves it."""


def sync_files() -> None:
    """Call it before something outside this interpreter may read files, and after it wrote any."""
    for sync in file_syncs:
        sync()


def notify(sentence: str) -> None:
    """Put a sentence in the reply's notice, once."""
    if sentence not in notices:
        notices.append(sentence)
