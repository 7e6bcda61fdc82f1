"""The `_passport` of a certificate or a contract. Its hash shows damage, not who wrote the file."""

import hashlib
import json
import math
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from typing import Any

from conformance import contract
from conformance.report.model import TTL_HOURS


class Standing(IntEnum):
    """The values are the exit codes of `conformance verify`."""

    INTACT = 0
    NO_PASSPORT = 1
    ALTERED = 2
    UNREADABLE = 3
    EXPIRED = 4
    BAD_SIGNATURE = 5
    UNMET = 6


class Refused(Exception):
    """Why a document is not to be relied on."""

    def __init__(self, standing: Standing, reason: str) -> None:
        super().__init__(reason)
        self.standing = standing


def content_hash(document: dict[str, Any]) -> str:
    """Not RFC 8785: the tools that already read passports hash what Python's `json.dumps` writes."""
    content = {key: value for key, value in document.items() if key != "_passport"}
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _portable(value: Any) -> Any:
    """Spelled so that any JSON library can parse and save it without moving the hash."""
    match value:
        case dict():
            return {_portable(key): _portable(item) for key, item in value.items()}
        case list() | tuple():
            return [_portable(item) for item in value]
        case float() if value.is_integer():
            return _portable(int(value))
        case int() if abs(value) >= 2**53:
            return str(value)  # A library that reads numbers as doubles would round it.
        case str():
            return value.encode(errors="backslashreplace").decode()  # Some replace half of a surrogate pair.
    return value


def stamped(
    content: dict[str, Any],
    *,
    endpoints: int,
    constraints: int,
    coverage: float,
    is_verified: bool,
    hours: int = TTL_HOURS,
) -> dict[str, Any]:
    """`coverage` is a share of the contract's rules, and `is_verified` says that all that apply are in it."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    document: dict[str, Any] = _portable(content) | {"cached_at": now, "cache_ttl_hours": hours}
    passport = {
        "schema_version": "2.0",
        "contract_hash": "sha256:" + content_hash(document),
        "contract_hash_algorithm": "sha256",
        "source": {
            "doc_urls": [],
            "doc_version": contract.VERSION,
            "crawl_method": "manual",
            "crawled_at": now,
        },
        "generation": {"generated_at": now, "cache_ttl_hours": hours},
        "integrity": {
            "verified": is_verified,
            "verified_at": now,
            "core_crud_coverage_pct": math.floor(100 * coverage),
            "endpoint_count": endpoints,
            "constraint_count": constraints,
        },
    }
    return document | {"_passport": passport}


def standing_of(document: Any, now: datetime) -> tuple[Standing, str]:
    """With the reason, in words."""
    if not isinstance(document, dict):
        return Standing.UNREADABLE, "it is not a JSON object"
    passport = document.get("_passport")
    if not passport or not isinstance(passport, dict):
        return Standing.NO_PASSPORT, "it has no _passport"
    algorithm = passport.get("contract_hash_algorithm", "sha256")
    if str(algorithm).lower() != "sha256":
        return Standing.UNREADABLE, f"its contract_hash_algorithm is {algorithm!r}, and only sha256 is known"
    if str(passport.get("contract_hash")).lower().removeprefix("sha256:") != content_hash(document):
        return Standing.ALTERED, "its content does not have the hash in its passport"
    start, hours = document.get("cached_at"), document.get("cache_ttl_hours")
    if start is None or hours is None:
        return Standing.INTACT, "its content has the hash in its passport, and it does not expire"
    try:
        end = _expiry(start, hours)
    except (TypeError, ValueError):
        return Standing.UNREADABLE, "cached_at must be an ISO 8601 time, and cache_ttl_hours a number"
    if now > end:
        return Standing.EXPIRED, f"it is intact, but expired at {end.isoformat(timespec='seconds')}"
    return Standing.INTACT, f"its content has the hash in its passport, and it expires on {end.date()}"


def _expiry(cached_at: str, hours: float) -> datetime:
    start = datetime.fromisoformat(cached_at)
    try:
        return start.replace(tzinfo=start.tzinfo or UTC) + timedelta(hours=hours)
    except OverflowError:
        return (datetime.max if hours > 0 else datetime.min).replace(tzinfo=UTC)
