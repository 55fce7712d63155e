def run_in_ipython(code: str) -> None:
    """Run a cell that is not plain Python, with this script's variables."""
    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell.instance(user_ns=globals(), ast_node_interactivity="none")
    shell.register_magic_function(lambda _: None, "line", "matplotlib")
    shell.run_cell(code)
