def run_in_ipython(code: str) -> None:
    """Run a cell that is not plain Python, with this script's variables."""
    import sys

    # cellkeep runs such cells itself.
    if run_cell := getattr(sys, "_cellkeep_run_cell", None):
        run_cell(code, globals())
        return

    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell.instance(user_ns=globals(), ast_node_interactivity="none")
    shell.register_magic_function(lambda _: None, "line", "matplotlib")
    shell.run_cell(code)
