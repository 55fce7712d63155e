def run_apart(code: str) -> None:
    """Run a cell whose failure or exit must not end the script. What it did until then lasts."""
    import traceback

    try:
        exec(code, globals())  # noqa: S102
    except SystemExit:
        pass
    except Exception:  # noqa: BLE001
        traceback.print_exc()
