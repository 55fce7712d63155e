"""What any part of the driver may know about, or add to, the request being served."""

number = 0
"""Goes up with each request, so that a cache can tell when files may have changed under it."""

children_ended = 0
"""Goes up with each child that has been waited for, which may have changed files too."""

absent_command: str | None = None
"""The last program that was looked for on the `PATH` in vain."""

notices: list[str] = []


def notify(sentence: str) -> None:
    """Put a sentence in the reply's notice, once."""
    if sentence not in notices:
        notices.append(sentence)
