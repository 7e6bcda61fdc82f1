"""Works out from a script's answers to the probes where it puts what.

It goes by names before behaviour. A script with a fault behaves wrongly, and a binding that was fitted to its
behaviour would take the fault for the format.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from conformance.errors import Blocked
from conformance.transport.script.binding import (
    Binding,
    Words,
    each,
    search,
    texts,
    toml,
    usual_meaning,
    words_in,
)
from conformance.transport.script.evidence import find_order
from conformance.transport.script.places import one_or_more, where
from conformance.transport.script.probes import CHANGED, EDITED, FILES
from conformance.transport.script.seen import Seen, Unlearned, quoted

_STRATEGY = re.compile("strategy|scope|mode|decision|selection", re.I)
_NOT_STRATEGY = re.compile(
    "fall_?back|otherwise|miss|default|policy|config|setting|reason|why|trigger|cause", re.I
)
_CHANGES = re.compile("chang|touch|modif|diff|dirty|edit", re.I)
_LEFT_ASIDE = re.compile("ignor|skip|exclu|omit|drop|unchanged|filter", re.I)
_REQUESTS = re.compile(
    "impact|request|instruct|quer|analy|step|action|ask|call|tool|neighbo|expand|lookup", re.I
)
_NOT_REQUESTS = re.compile(
    "digest|hash|sha|fingerprint|checksum|summary|message|reason|evidence|account", re.I
)
_HASH = re.compile("hash|fingerprint|digest|checksum|sha(1|256|512)?\\b", re.I)
_OF_CHANGES = re.compile("fingerprint|change|content|diff|file", re.I)
_OF_ANOTHER = re.compile(
    "policy|config|setting|base|head|commit|tree|upstream|remote|script|planner|tool|algo", re.I
)
_OF_THIS_RUN = re.compile(
    r"(run|request|trace|invocation|session|correlation)|nonce|uuid|time|date|_at\b", re.I
)
_DIGEST = re.compile(r"[0-9a-fA-F]{6}|[\w+/-]{16}|^\d{5}")
_SENTENCE_OR_DATE = re.compile(r" |\d{4}-\d\d-\d\d")
_CLOCK_OR_UUID = re.compile(
    r"^[\d.:TZe+-]+$|[0-9a-f]{8}-?[0-9a-f]{4}-?[147][0-9a-f]{3}-?[89ab][0-9a-f]{3}-?[0-9a-f]{12}$"
)


def learn(given: Binding, answers: Mapping[str, Any]) -> Binding:
    """Fills in what `given` leaves open. `answers` are by probe, without any that the script refused."""
    seen = Seen(answers, _probed)
    _require_found(given, seen)
    binding = _with_strategy(given, seen)
    narrow = {n: a for n, a in answers.items() if binding.meaning_of(search(binding.strategy, a)) != "full"}
    # A script that is always `full` may name its files all the same.
    listing = Seen(narrow, _probed) if narrow.keys() - {"no change"} else seen
    changed = given.changed or _changed(listing)
    if listing is not seen and not any(texts(changed, answer) for answer in narrow.values()):
        raise Unlearned("script", "where the changed paths are", 'changed = "changes[].path"', _shown(seen))
    return replace(
        binding,
        changed=one_or_more(each(changed)),
        hashes=given.hashes or one_or_more(_hashes(seen)),
        impact=given.impact or one_or_more(_impact(listing, each(changed))),
        order=given.order or find_order(answers["edit"]),
    )


def _probed(_probe: str, text: Any) -> str | None:
    """The probes' file that the text is the path of."""
    is_absolute = isinstance(text, str) and text.startswith("/")
    return next((path for path in FILES if text == path or (is_absolute and text.endswith(f"/{path}"))), None)


def _shown(seen: Seen) -> str:
    return f"For an edit of {EDITED}, the script printed {quoted(seen.documents['edit'])}"


def _require_found(given: Binding, seen: Seen) -> None:
    """An expression that finds nothing is most often for a key that a release has renamed."""
    finders: dict[str, Callable[[], Words | None]] = {
        "strategy": lambda: next(
            (at for at in seen.places if "impact_scoped" in map(given.meaning_of, seen.values(at, "edit"))),
            None,
        ),
        "changed": lambda: one_or_more(_changed(seen)),
        "hashes": lambda: one_or_more(_hashes(seen)),
        "impact": lambda: one_or_more(_impact(seen, _changed(seen))),
        "order": lambda: find_order(seen.documents["edit"]),
    }
    lost, advice = [], []
    for key, find in finders.items():
        expressions = each(getattr(given, key))
        gone = [*filter(seen.finds_nothing, expressions)]
        # Of several places for changed paths, some may be there only for a rename or a deletion.
        if gone and (key != "changed" or len(gone) == len(expressions)):
            lost.append(f"{key} = {toml(gone[0])} finds nothing")
            advice += [f"{key} = {toml(found)}"] if (found := find()) else []
    if lost:
        remedy = f"If a key was renamed, write {' and '.join(advice)}" if advice else "Correct it"
        raise Blocked(
            f"{', and '.join(lost)} in the script's output. {remedy} under [script] in conformance.toml, "
            f"or run `conformance init --force`. {_shown(seen)}"
        )


def _with_strategy(given: Binding, seen: Seen) -> Binding:
    def merit(place: str) -> tuple[bool, ...]:
        names = scalars[place]
        is_usual, differs = all(map(usual_meaning, names.values())), names["edit"] != names.get("disabled")
        is_steady = len({names[n] for n in ("disabled", "core path", "no policy") if n in names}) == 1
        is_named = bool(_STRATEGY.search(_key_of(place)))
        is_likely = (is_usual and (differs or is_named)) or (differs and (is_named or is_steady))
        return is_likely, place.lower().endswith("strategy"), is_usual, differs, is_named, is_steady

    scalars = {
        place: names
        for place, names in seen.scalars().items()
        if all(isinstance(name, str) for name in names.values())
        and names.get("edit") == names.get("another edit", "")
        and not (_NOT_STRATEGY.search(_key_of(place)) or re.search("fall_?back", place, re.I))
        and not _HASH.search(place)
    }
    best = max(scalars, key=merit, default=None)
    place = given.strategy or (best if best and merit(best)[0] else None)
    if seen.at(place, "edit") is None:
        raise Unlearned(
            "script", "where the strategy is (strategy)", 'strategy = "decision.scope"', _shown(seen)
        )
    binding = replace(given, strategy=place)
    said = {name: seen.at(place, name) for name in seen.documents}
    idle, edit, off = (said.get(name) for name in ("no change", "edit", "disabled"))
    is_clear = off is not None and off != edit and (off != idle or off == said.get("core path"))
    for meaning, name in (("full", off), ("impact_scoped", edit), ("none", idle)):
        is_new = is_clear and name is not None and binding.meaning_of(name) is None
        if getattr(given, meaning) is None and name and (is_new or usual_meaning(name) == meaning):
            binding = replace(binding, **{meaning: name})
    for probe, name in said.items():
        if name is not None and binding.meaning_of(name) is None:
            raise Blocked(
                f"cannot tell what the strategy {name!r} means, which the script gave for {probe!r}. "
                "Add it to [script] in conformance.toml under full, impact_scoped or none, "
                f"such as: full = {json.dumps(name)}"
            )
    return binding


def _holding(seen: Seen, *, in_prose: bool) -> dict[str, set[tuple[str, str]]]:
    """By place, the probes' changed files that it holds. A place that holds an unchanged one is left out."""
    found: dict[str, set[tuple[str, str]]] = {}
    for place in seen.places:
        held = seen.held(place)
        changed = {(name, path) for name, path in held if path in CHANGED[name]}
        if changed != held and not _CHANGES.search(place):
            continue
        for name in seen.documents if in_prose else ():
            said = words_in(" ".join(texts("@", seen.values(place, name))))
            changed |= {(name, path) for path in CHANGED[name] & said}
        found |= {place: changed} if changed else {}
    return found


def _changed(seen: Seen) -> tuple[str, ...]:
    """Paths may be spread over several places, such as by status, with the old end of a rename apart."""
    holding = _holding(seen, in_prose=False)

    def is_request(place: str) -> bool:
        return bool(_REQUESTS.search(place)) and not _CHANGES.search(place)

    def merit(place: str) -> tuple[object, ...]:
        return not _REQUESTS.search(place), bool(_CHANGES.search(place)), len(holding[place]), -len(place)

    chosen: list[str] = []
    covered: set[tuple[str, str]] = set()
    for place in sorted(holding, key=merit, reverse=True):
        if holding[place] - covered and not (chosen and is_request(place)) and not _is_digests(place, chosen):
            chosen.append(place)
            covered |= holding[place]
    return _with_unseen_groups(tuple(chosen), seen)


def _with_unseen_groups(chosen: tuple[str, ...], seen: Seen) -> tuple[str, ...]:
    """Paths that are grouped by status may have a status that no probe brought about, such as a conflict."""
    groups = [re.fullmatch(r'([^\[(*]+)\.(\w+|"[^"]+")(\[\].*)', place) for place in chosen]
    shapes = Counter((group[1], group[3]) for group in groups if group)
    for (holder, rest), count in shapes.items():
        names = [name for answer in seen.documents.values() for name in texts(f"keys({holder})", answer)]
        kept = [p for p, g in zip(chosen, groups, strict=True) if not g or (g[1], g[3]) != (holder, rest)]
        wider = (f"{holder}.*{rest}", *kept)
        is_same = all(
            {*texts(wider, answer)} == {*texts(chosen, answer)} for answer in seen.documents.values()
        )
        if count > 1 and is_same and _CHANGES.search(holder) and not any(map(_LEFT_ASIDE.search, names)):
            return wider
    return chosen


def _is_digests(place: str, chosen: list[str]) -> bool:
    """A file that is only hashed is not named."""
    return bool(chosen and _HASH.search(place))


def _impact(seen: Seen, changed: tuple[str, ...]) -> tuple[str, ...]:
    holding = _holding(seen, in_prose=True)
    others = [place for place in holding if place not in changed and not _NOT_REQUESTS.search(_key_of(place))]
    if named := [place for place in others if _REQUESTS.search(place)]:
        best = max(named, key=lambda place: (len(holding[place]), "impact" in place.lower()))
        return (best,)
    if marked := tuple(filter(None, (_marked(place, seen) for place in changed))):
        return marked
    # One list may be both, if its name says so. A place with any other name must at least not be a copy.
    is_both = all(_REQUESTS.search(place) for place in changed)
    return (
        changed
        if is_both
        else tuple(p for p in others if not _CHANGES.search(p) and ("edit", EDITED) in holding[p])[:1]
    )


def _marked(place: str, seen: Seen) -> str | None:
    """Where each changed file's own entry says whether its impact is asked for."""
    fields = seen.fields(place, "edit").items()
    marks = (field for field, pairs in fields if _REQUESTS.search(field) and any(value for _, value in pairs))
    return next((where(place, mark) for mark in marks), None)


def _hashes(seen: Seen) -> tuple[str, ...]:
    """What is called a hash is one, even if it never moves or never rests. Others must act like one."""
    digests = {
        place: values
        for place, values in seen.scalars().items()
        if "edit" in values and all(_DIGEST.search(str(value)) for value in values.values())
    }

    def differs(place: str, *probes: str) -> bool:
        values = digests[place]
        return any(values.get(probe, values["edit"]) != values["edit"] for probe in probes)

    named = [place for place in digests if _is_called_a_hash(place)]
    restless = [place for place in digests if differs(place, "the edit again")]
    moving = [
        place
        for place, values in digests.items()
        if place not in named
        and differs(place, "another edit", "several files")
        and not (_SENTENCE_OR_DATE.search(str(values["edit"])) or _OF_THIS_RUN.search(_key_of(place)))
        and not (place in restless and _CLOCK_OR_UUID.search(str(values["edit"])))
    ]
    steady = [place for place in moving if place not in restless]
    if not all(_OF_CHANGES.search(_key_of(place)) for place in named):
        follows_content = any(differs(place, "another edit") for place in named)
        return (
            *named,
            *(place for place in steady if not follows_content and differs(place, "another edit")),
        )
    if (named or steady) and (doubtful := [place for place in moving if place in restless]):
        what = f"whether {doubtful[0]}, which differs on each run, is the plan's hash (hashes)"
        raise Unlearned("script", what, f"hashes = {json.dumps([*named, *steady])}", _shown(seen))
    return (*named, *moving)


def _key_of(place: str) -> str:
    return place.rpartition(".")[2]


def _is_called_a_hash(place: str) -> bool:
    """Of the plan or the changes. A bare `hash` is that of whatever holds it."""
    key = _key_of(place)
    return bool(_HASH.search(key)) and not _OF_ANOTHER.search(place if _HASH.fullmatch(key) else key)
