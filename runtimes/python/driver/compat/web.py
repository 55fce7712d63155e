"""HTTP libraries send their requests through the host, which checks each one's origin.

The code for that is in `lending/`, and is loaded on first use.
"""

import http.client
from typing import Any

from ..patching import replace, when_imported
from .refusals import lent, refuse_network


def connect(connection: Any, context: Any = None) -> None:
    """Give a connection of `http.client` its socket. One for `https` has an `SSLContext`."""
    if not lent("origins"):
        refuse_network()
    from ..lending import wire

    wire.connect(connection, context)


def _adapt_urllib3(package: Any) -> None:
    from ..lending import for_urllib3

    for_urllib3.install(package)


def _adapt_httpcore(package: Any) -> None:
    from ..lending import for_httpcore

    for_httpcore.install(package)


def install() -> None:
    """Change `http.client` now, and the others when they are imported."""
    replace(http.client.HTTPConnection, "connect", lambda self: connect(self))
    when_imported("urllib3", _adapt_urllib3)
    when_imported("httpcore", _adapt_httpcore)
