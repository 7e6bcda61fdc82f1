"""Reads an HTTP response as one of the contract's answers."""

import contextlib
import re
from typing import Any

from conformance.contract import schema_problem
from conformance.errors import Blocked, NotCovered
from conformance.transport import Refusal, Reply, Result
from conformance.transport.concealment import Secrets
from conformance.transport.decoding import Unreadable, decode, document_in
from conformance.transport.http_client import Response

STATUS_OF_REASON = {
    "invalid_request": 400,
    "unknown_workspace": 404,
    **dict.fromkeys(("unsupported", "invalid_policy", "invalid_path", "unknown_base", "invalid_plan"), 422),
}
_PROBLEM = "application/problem+json"
# The contract sets no size that a server must take. Below this, turning a request away is no guard.
_LARGE_REQUEST_BYTES = 64 * 1024


class Unavailable(Unreadable):
    """What a server, or a proxy in front of it, says while it is starting."""


def read_answer(response: Response, request_bytes: int, secrets: Secrets) -> Result | Refusal:
    status, media_type = response.status, response.media_type.lower()
    if 300 <= status < 400:
        place = secrets.beginning(response.location.encode())
        raise Unreadable(f"the server redirected ({status}) to {place!r}, and redirects are not followed")
    if not 200 <= status < 500:
        kind = Unavailable if status in (502, 503) else Unreadable
        raise kind(f"the server failed with {_summary(response, secrets)}")
    if status < 300 and media_type != _PROBLEM:
        return Result(decode(response.body, secrets), _result_defect(response, secrets))
    problem = _members(response.body)
    reason = problem.get("reason")
    if isinstance(reason, str) and reason in STATUS_OF_REASON:
        return Refusal(reason, problem.get("detail"), _refusal_defect(response, problem, secrets))
    if obstacle := turned_away(response, request_bytes, secrets):
        raise obstacle
    if media_type == _PROBLEM:
        decode(response.body, secrets)  # Says what is wrong with one that cannot be read at all.
    summary = _summary(response, secrets)
    return Refusal(reason, summary, f"it is no problem document with a reason of the contract, but {summary}")


def read_reply(response: Response, secrets: Secrets) -> Reply:
    """For a call of the service's own, any status may come with an outcome."""
    if obstacle := turned_away(response, 0, secrets):
        raise obstacle
    # A service that starts a job may answer "see other", with the job in the body.
    is_served = response.status < 300 or response.status == 303
    error = None if is_served else f"the server answered with {_summary(response, secrets, 600)}"
    return Reply(document_in(response.body), error, is_crash=response.status >= 500)


def turned_away(response: Response, request_bytes: int, secrets: Secrets) -> Blocked | NotCovered | None:
    """For a status that says nothing about the implementation behind the server."""
    if response.status in (401, 403):
        advice = "Check the value of --header" if secrets.values else "If it needs a token, give it"
        return Blocked(
            f"the server turned the suite away with {_summary(response, secrets)}. "
            f"{advice}, as in --header 'Authorization: Bearer $TOKEN'"
        )
    if response.status == 413 and request_bytes > _LARGE_REQUEST_BYTES:
        return NotCovered("large requests: the server turned them away with status 413")
    return None


def _members(body: bytes) -> dict[str, Any]:
    with contextlib.suppress(Unreadable):
        if isinstance(value := decode(body), dict):
            return value
    return {}


def _summary(response: Response, secrets: Secrets, length: int = 200) -> str:
    text = " ".join(secrets.beginning(response.body, length).split())
    return f"status {response.status}" + (f" ({text})" if text else "")


def _result_defect(response: Response, secrets: Secrets) -> str | None:
    if response.status != 200:
        return f"its status is {response.status}, not 200"
    if not re.fullmatch(r"application/([\w.-]+\+)?json", response.media_type.lower()):
        return _wrong_media_type(response, "application/json", secrets)
    return None


def _refusal_defect(response: Response, problem: dict[str, Any], secrets: Secrets) -> str | None:
    due = STATUS_OF_REASON[problem["reason"]]
    if response.status != due:
        return f"its status is {response.status}, but {problem['reason']} has {due}"
    if response.media_type.lower() != _PROBLEM:
        return _wrong_media_type(response, _PROBLEM, secrets)
    # RFC 9457 has a reader ignore any of its own members that is of the wrong type.
    judged = {key: problem[key] for key in ("reason", "detail") if key in problem}
    return (place := schema_problem("problem", judged)) and f"it has the wrong shape at {place}"


def _wrong_media_type(response: Response, due: str, secrets: Secrets) -> str:
    return f"its media type is {secrets.beginning(response.media_type.encode()) or 'missing'}, not {due}"
