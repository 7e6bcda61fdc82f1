"""From --serve or --url to a target."""

import re
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from conformance.errors import UsageError
from conformance.transport.attachment import Attachment
from conformance.transport.http import UrlTarget
from conformance.transport.http_client import Address
from conformance.transport.serve import PORT, ServeTarget


def serve(given: Attachment) -> ServeTarget:
    argv = given.argv()
    if PORT not in given.value:
        raise UsageError(f"--serve needs {PORT} where the command takes its port")
    _require_extra(given)
    return ServeTarget(argv, given.cwd, given.headers, given.timeout, given.arguments(), given.workspaces)


def url(given: Attachment) -> UrlTarget:
    address = address_of(given)
    workspaces = shared_folder(given)
    _require_extra(given)
    return UrlTarget(address, workspaces, given.headers, given.timeout, given.arguments())


def shared_folder(given: Attachment) -> Path | None:
    """A service with calls of its own can be told each workspace's path."""
    if given.workspaces is None and not given.has_calls:
        raise UsageError(
            f"{given.option} needs --workspaces DIR, the folder that is the server's PRD_WORKSPACES"
        )
    return given.workspaces


def _require_extra(given: Attachment) -> None:
    if not (given.is_runtime or find_spec("schemathesis")):
        raise UsageError("an HTTP target needs the extra `http`. In the suite's clone: pip install '.[http]'")


def address_of(given: Attachment) -> Address:
    """No message quotes the URL, which may hold a password."""
    option, url = given.option, given.value
    malformed = UsageError(f"{option} must be like http://127.0.0.1:8000, in ASCII and without spaces")
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
        host.encode("idna")
    except ValueError:
        raise malformed from None
    if parts.scheme not in ("http", "https") or not host or not re.fullmatch("[!-~]+", url):
        raise malformed
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError(f"{option} takes no user name, query or fragment. Give credentials with --header")
    is_tls = parts.scheme == "https"
    # The paths of the contract bring their own /v1.
    prefix = parts.path.rstrip("/").removesuffix("" if given.has_calls else "/v1")
    return Address(host, (443 if is_tls else 80) if port is None else port, prefix, is_tls)
