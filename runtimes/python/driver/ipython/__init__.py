"""What a notebook has from IPython: its syntax, its shell and its rich display."""
