"""Parses the default CA bundle once. Hermes parses it three times between a batch's end and the next request."""

import functools
import os
from typing import Any

from ... import switches
from ...seams import parallel as seams


@functools.lru_cache(maxsize=1)
def _default_context(*_stamp: object) -> Any:
    import httpx

    return httpx.create_ssl_context()


def resolve(*args: Any, **options: Any) -> Any:
    """Hermes still decides what to trust. Where it leaves that to httpx, this is the context that httpx would make."""
    verify = seams.RESOLVE_TRUST.stock(*args, **options)
    has_own_store = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    if verify is not True or has_own_store or not switches.lane_on("parallel"):
        return verify
    import certifi

    try:
        bundle = os.stat(certifi.where())
        return _default_context(bundle.st_ino, bundle.st_size, bundle.st_ctime_ns)
    except OSError:
        return verify
