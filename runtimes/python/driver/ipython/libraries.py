"""Gives the libraries that would look for a browser, or for Jupyter's page, a way to be seen."""

from typing import Any

from ..patching import replace, when_imported
from . import browser


def install() -> None:
    """Adapt each library when it is first imported."""
    when_imported("webbrowser", _adapt_webbrowser)
    when_imported("plotly.io._renderers", _adapt_plotly)
    when_imported("bokeh.io.notebook", _adapt_bokeh)
    when_imported("rich.console", _adapt_rich)
    when_imported("tqdm.notebook", _adapt_tqdm)


def _adapt_webbrowser(webbrowser: Any) -> None:
    class Saving(webbrowser.BaseBrowser):  # type: ignore[misc]
        def open(self, url: str, new: int = 0, autoraise: bool = True) -> bool:
            return browser.open_url(str(url))

    webbrowser.register("cellkeep", None, Saving("cellkeep"), preferred=True)


def _adapt_plotly(module: Any) -> None:
    """Every one of its renderers needs Jupyter, a server or Chrome, so all give the same page."""

    def show(fig: object, renderer: object = None, validate: bool = True, **options: Any) -> None:
        from plotly.io import to_html

        passed = ("config", "auto_play", "post_script", "animation_opts")
        html = to_html(
            fig,
            validate=validate,
            full_html=False,
            include_plotlyjs=False,
            default_width=options.get("width", "100%"),
            default_height=options.get("height", 525),
            **{name: options[name] for name in passed if name in options},
        )
        browser.show(html, "plotly figure", library=_plotly_script)

    replace(module, "show", show)
    # It would show a script that only prepares Jupyter's page.
    module.NotebookRenderer.activate = lambda _: None


def _plotly_script() -> str:
    from plotly.offline import get_plotlyjs

    return f"<script>{get_plotlyjs()}</script>\n"


def _adapt_bokeh(notebook: Any) -> None:
    """After `output_notebook`, its plots would rely on a script that an earlier cell loaded."""

    def show_plot(plot: object, *_: object) -> None:
        from bokeh.embed import file_html

        browser.show(file_html(plot, "inline", "Bokeh plot"), "bokeh plot")

    replace(notebook, "load_notebook", lambda *_, **__: None)
    replace(notebook, "show_doc", show_plot)


def _adapt_rich(console: Any) -> None:
    """Having found the name `get_ipython`, it would count on being able to call it."""
    console._is_jupyter = lambda: False


def _adapt_tqdm(notebook: Any) -> None:
    """Its bar for notebooks is a widget, which could never move here."""
    from tqdm import std

    notebook.tqdm = notebook.tqdm_notebook = std.tqdm
    notebook.trange = notebook.tnrange = std.trange
