def _widen_frames() -> None:
    """Print a DataFrame as the session did: up to 100 columns, in lines of 200 characters."""
    import pandas.io.formats.format as formats
    from pandas import set_option

    usual = formats.get_dataframe_repr_params

    def settings() -> dict[str, object]:
        found = usual()
        return found | {"line_width": 200} if found["line_width"] == 80 else found

    set_option("display.max_columns", 100)
    formats.get_dataframe_repr_params = settings


_widen_frames()
