def close_figures() -> None:
    """End a cell as a notebook does, so that the next does not draw on its figures."""
    import sys

    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
