"""The words that outcomes use. Each pattern is for a name as `spelled` gives it."""

import re
from typing import Any

ACCOUNTED = re.compile(
    r"(?<!not )\b(account\w*|mapp(ed|ings?)|map|cover(ed|age)|explained|handled|attribut(ed|ions?)|traced)\b"
)
UNMAPPED = re.compile(
    r"\b(un|not )(mapped|mappable|accounted|covered|explained|tested|attributed|traced)\b|\borphan"
    r"|\b(no|without) tests?\b"
)
NOT_RUN = re.compile(
    r"\b(skip\w*|deselect\w*|exclu\w*|omit\w*|ignor\w*|dropped|cached|reused|left out|pruned|truncated"
    r"|deferred|(un|not )(run|ran|selected|executed|affected|impacted|needed))\b"
)
CHANGES = re.compile(r"\b(chang|modif|touch|dirty|diff)")
COMMAND = re.compile(r"\b(commands?|cmds?|argv|args|invocations?)\b")
_NOTHING = re.compile(r"|none|null|no|false|n/a|-|not.(needed|applicable|required)|no.fall.?back", re.I)
_STATUSES = {
    "failed": r"fail\w*|errors?|errored|red|broken|nok|ko|bad|crash\w*|time(d )?out|abort\w*|interrupted"
    r"|killed|unsuccessful|unverified|not (ok|passed|verified)",
    "refused": r"refus\w*|reject\w*|denied|invalid|blocked",
    "idle": r"skip\w*|no tests?|nothing|no ?op|not run|empty|none",
    "passed": r"pass(ed|es|ing)?|green|ok|okay|success(ful)?|succeeded|verified|clean|good",
}


def spelled(name: Any) -> str:
    """As words in lower case, whether it was in camel case, snake case or a place."""
    return " ".join(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", str(name)).lower()))


def usual_status(name: Any) -> str | None:
    words = re.sub(r"\b(no|without) (fail|error)\w*", "ok", spelled(name)) if isinstance(name, str) else ""
    return next((key for key, pattern in _STATUSES.items() if re.search(rf"\b({pattern})\b", words)), None)


def says_something(value: Any) -> bool:
    """Whether a flag is raised, or a list or a text holds anything."""
    if isinstance(value, list | dict):
        items = value if isinstance(value, list) else [*value.values(), *(key for key in value if "." in key)]
        return any(map(says_something, items))
    if isinstance(value, str):
        return not _NOTHING.fullmatch(value.strip())
    return bool(value)
