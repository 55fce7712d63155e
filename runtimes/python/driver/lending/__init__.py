"""Python's side of the tools and web origins that the operator lends. None of it is in the image.

`docs/lending-services.md` defines the services, and `compat/web.py` attaches the HTTP libraries.
"""
