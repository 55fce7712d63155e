"""The host makes each connection, so code cannot choose a route or whom to trust.

A setting that asks for less checking than the host does is let pass. One that asks for other
checking, or another route, is refused.
"""

from typing import Any, NoReturn

from .. import layout
from ..services import ServiceError

HOST_VERIFIES = (
    "The host always verifies certificates, so verify=False or a CA file has no effect here. Only "
    "the operator can add a root certificate."
)
_USUAL_ROOTS = layout.LIBRARY + "certifi/cacert.pem"


def refuse(setting: str, remedy: str = "Leave it out.") -> NoReturn:
    """Fail, before anything is sent, for a setting that cannot be honoured."""
    text = f"{setting} cannot be used in this sandbox, since the host makes the connection."
    raise ServiceError(f"{text} {remedy}", "ERR_NOT_HONOURED")


def refuse_proxy() -> NoReturn:
    """The proxy may have come from an argument or from the environment."""
    refuse(
        "A proxy",
        "The host uses the operator's proxy, if any. Leave out proxies= and proxy=, and remove "
        "HTTP_PROXY and its kin from os.environ.",
    )


def check(context: Any, roots: tuple[object, ...] = (), certificate: object = None) -> None:
    """Check an `SSLContext`, or none, and the files that a library would have loaded into it."""
    loaded = getattr(context, "_settings", {})
    if certificate or loaded.get("has_certificate"):
        refuse("A client certificate", "A server that demands one cannot be reached.")
    trusted = [source for source in (*roots, *loaded.get("roots", ())) if source]
    if trusted and _USUAL_ROOTS not in trusted and not loaded.get("has_default_roots"):
        refuse(
            "A CA file of your own",
            "The host verifies with its own root certificates, to which only the operator can add. "
            "Leave out verify= or cafile=, and REQUESTS_CA_BUNDLE or SSL_CERT_FILE.",
        )
