"""Text in any script: in matplotlib, Pillow and reportlab, with the fonts in /usr/share/fonts.

What is imported here is in the image. The rest is imported, and a font opened, when text needs it.
"""

from . import for_matplotlib, for_pillow, for_reportlab


def install() -> None:
    """Change each library: now, or when a cell imports it."""
    for_matplotlib.install()
    for_pillow.install()
    for_reportlab.install()
