"""Delivered text carries a checksum of itself, which tells an older release's copy from an edited one."""

import hashlib
import re
from importlib import resources

_STAMP = re.compile(r"prd-test-scope stamp v1:([0-9a-f]*)")
_BLANK = "prd-test-scope stamp v1:"


def delivered(template: str) -> str:
    return stamped((resources.files(__package__) / "templates" / template).read_text("utf-8"))


def stamped(text: str) -> str:
    blank = _STAMP.sub(_BLANK, text)
    return blank.replace(_BLANK, _BLANK + hashlib.sha256(blank.encode()).hexdigest()[:16])


def is_unedited(text: str) -> bool:
    return bool(_STAMP.search(text)) and stamped(plain(text)) == plain(text)


def plain(text: str) -> str:
    """Without what git or an editor may add unasked."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
