"""Which process this interpreter is."""

EXECUTABLE = "/usr/bin/python3"

pid = 1
parent = 1
"""The cell's own interpreter has no parent, and so that of an orphan."""
is_program = False
"""Whether another process started it. If not, it is the cell's own."""
