"""Where things are in the guest's file system."""

import os

WORKSPACE = "/workspace"
TEMPORARY = "/tmp"
LIBRARY = "/usr/local/lib/"
BUNDLED = LIBRARY + "python315.zip/"
DRIVER = os.path.dirname(__file__) + "/"
PACKAGES = "/packages/python"
COMMANDS = "/packages/bin"


def is_in_session(path: str) -> bool:
    """Whether an absolute path is in the session's own files, and not in a mount."""
    return path.startswith((WORKSPACE + "/", TEMPORARY + "/"))


def mounts() -> list[str]:
    """The top-level folders that hold the operator's mounts."""
    own = {"bin", "dev", "packages", "tmp", "usr", "workspace"}
    return [f"/{name}" for name in sorted(os.listdir("/")) if name not in own]
