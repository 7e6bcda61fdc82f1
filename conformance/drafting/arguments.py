"""Fills an operation's parameters with expressions, by their names and types and by earlier results."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any
from urllib.parse import quote

from conformance.drafting.operations import Operation, Parameter, vocabulary, words_of
from conformance.transport.runtime.calls import WITHOUT_BODY, OwnCall
from conformance.transport.script.places import is_scalar, leaves, literal, step

PROJECT_WORDS = vocabulary("repo repository project workspace checkout codebase session worktree tree")
_PATH_WORDS = vocabulary("path root dir directory cwd folder location workdir source url uri")
_ID_WORDS = vocabulary("id uuid key handle token ticket slug name alias label ref number receipt")
_PLAN_WORDS = vocabulary("plan scope spec manifest document payload")
_WAITING = vocabulary("wait sync synchronous block blocking")
_IDLE_WORDS = vocabulary("local absolute abs working work git target base top")
_FILE_URL = "join('', ['file://', workspace.path])"
# For a route that does not describe its body, by whether it takes a plan.
_USUAL_BODIES = {True: (("plan",), ("plan", "path"), ("plan", "root")), False: (("path",), ("root",))}
_MOST_VARIANTS = 4


@dataclass
class Known:
    """What expressions can find so far."""

    context: dict[str, Any]
    ecosystem: str
    made_by: dict[str, Operation] = field(default_factory=dict)
    """The operation behind each result, in the order of the calls."""


def _kinds(parameter: Parameter) -> set[str]:
    """Its JSON types. One that is not stated may be anything."""
    kind = parameter.schema.get("type") or ["object", "string"] + ["array"] * parameter.name.endswith("s")
    return set(map(str, kind)) if isinstance(kind, list) else {str(kind)}


def _is_plan(parameter: Parameter) -> bool:
    words = {*words_of(parameter.name)}
    if words & (_ID_WORDS | _PATH_WORDS | {"hash", "file"}) or "enum" in parameter.schema:
        return False
    about = words_of(f"{parameter.schema.get('title', '')} {parameter.schema.get('description', '')}")
    is_object = "object" in _kinds(parameter) and not any(map(_is_plan, parameter.fields))
    return "plan" in words or (is_object and bool(words & _PLAN_WORDS or "plan" in about))


def _is_plan_itself(operation: Operation) -> bool:
    names = {each.name for each in operation.parameters if each.place == "body"}
    speaks_of_one = {*operation.words, *words_of(operation.description)} & {
        "plan",
        "run",
        "execute",
        "verify",
    }
    has_its_keys = "strategy" in names and any("change" in name for name in names)
    return has_its_keys or (operation.has_open_body and bool(speaks_of_one))


def takes_plan(operation: Operation) -> bool:
    def within(parameters: tuple[Parameter, ...]) -> bool:
        return any(_is_plan(each) or within(each.fields) for each in parameters)

    return within(operation.parameters) or _is_plan_itself(operation)


def drafts(operation: Operation, known: Known) -> Iterator[OwnCall]:
    """The likeliest first. There is none if a required parameter cannot be filled."""
    parameters, plan = operation.parameters, known.context["plan"]
    if is_plan := _is_plan_itself(operation) and not any(map(_is_plan, parameters)):
        beside = (
            each
            for each in parameters
            if each.place != "body" or (each.is_required and each.name not in plan)
        )
        yield from _drafts(operation, [*beside], known, is_plan=True)
    elif not operation.has_open_body:
        yield from _drafts(operation, [*parameters], known)
    for names in _USUAL_BODIES[is_plan] if operation.has_open_body else ():
        yield from _drafts(operation, [*parameters, *(Parameter(name, {}, True) for name in names)], known)


def _drafts(
    operation: Operation, wanted: list[Parameter], known: Known, *, is_plan: bool = False
) -> Iterator[OwnCall]:
    """`is_plan` sends the plan itself as the body."""
    for chosen in _choices(wanted, operation, known):
        is_sent = {"query" if operation.verb in WITHOUT_BODY else "body"}
        sent = _object({each.name: text for each, text in chosen if each.place in is_sent})
        if is_plan:
            sent = f"merge(plan, {sent})" if sent else "plan"
        if not operation.verb:
            yield OwnCall(tool=operation.name, arguments=sent)
            continue
        route = operation.name
        for each, text in chosen:
            if each.place == "path":
                route = route.replace(f"{{{quote(each.name)}}}", f"{{{text}}}")
            elif each.place == "query" and "query" not in is_sent:
                route += f"{'&' if '?' in route else '?'}{quote(each.name)}={{{text}}}"
        yield OwnCall(route=route, arguments=sent)


def _choices(
    parameters: list[Parameter], operation: Operation, known: Known
) -> Iterator[list[tuple[Parameter, str]]]:
    options = [(each, [*dict.fromkeys(_sources(each, operation, known))]) for each in parameters]
    filled = [[(each, text) for text in texts] for each, texts in options if texts or each.is_required]
    return map(list, islice(product(*filled), _MOST_VARIANTS))


def _object(fields: dict[str, str]) -> str | None:
    return (
        f"{{{', '.join(f'{step(str(), name)}: {text}' for name, text in fields.items())}}}"
        if fields
        else None
    )


def _sources(parameter: Parameter, operation: Operation, known: Known) -> Iterator[str]:
    schema, kinds, words = parameter.schema, _kinds(parameter), {*words_of(parameter.name)}
    if _is_plan(parameter):
        yield from ["plan"] * ("object" in kinds) + ["to_string(plan)"] * ("string" in kinds)
    elif parameter.fields:
        for chosen in _choices(list(parameter.fields), operation, known):
            yield _object({each.name: text for each, text in chosen}) or ("`{}`" * parameter.is_required)
    elif "boolean" in kinds:
        # An answer that comes at once needs no polling, and a run must really run.
        is_wanted = words & _WAITING or words in ({"run"}, {"execute"}, {"run", "test"})
        if (is_wanted and schema.get("default") is not True) or parameter.is_required:
            yield literal(bool(is_wanted or schema.get("default")))
    elif "array" in kinds and words & {"file", "path", "changed", "change"} and "test" not in words:
        if parameter.is_required or not takes_plan(operation):
            yield "changed"
    else:
        if "enum" not in schema and kinds & {"string", "integer", "number"}:
            yield from _addresses(parameter, operation, known)
        if parameter.is_required:
            yield from _constants(parameter, known)


def _addresses(parameter: Parameter, operation: Operation, known: Known) -> Iterator[str]:
    """What names the workspace or a job."""
    words = {*words_of(parameter.name)}
    about = {*words_of(parameter.schema.get("description", ""))}
    nouns = frozenset((words - _ID_WORDS) or words_of(parameter.noun) or operation.words)
    is_of_project = bool(nouns & PROJECT_WORDS)
    is_known = words <= PROJECT_WORDS | _PATH_WORDS | _ID_WORDS | _IDLE_WORDS
    is_place = is_known and bool(words & _PATH_WORDS)
    # A schema that was written by hand often marks nothing as required.
    is_needed = parameter.is_required or not any(each.is_required for each in operation.parameters)
    is_of_job = words <= _ID_WORDS | {"job", "run", "task"}
    if not is_place and (parameter.is_required or (is_known and is_of_project) or (is_needed and is_of_job)):
        yield from _handles(parameter, nouns, known)
    if "string" not in _kinds(parameter):
        return
    is_bare = is_known and not words & _ID_WORDS and parameter.place != "path"
    # An optional `path` may be a filter, so it must be said to be the project's.
    is_meant = (
        parameter.is_required
        or words - {"path", "source", "url", "uri"}
        or (is_needed and operation.words & {"register", "open", "attach"})
        or (about | operation.words) & PROJECT_WORDS
    )
    if (is_place or is_bare or (parameter.is_required and about & {"absolute", "directory"})) and is_meant:
        yield from [_FILE_URL] * bool(words & {"url", "uri"}) + ["workspace.path"]
    if is_known and not is_place and parameter.is_required and (is_of_project or not known.made_by):
        yield "workspace.id"


def _handles(parameter: Parameter, nouns: frozenset[str], known: Known) -> list[str]:
    """Places in the earlier results. A project's handle comes from the setup, and a job's after it."""
    own, is_of_project, merits = words_of(parameter.name), bool(nouns & PROJECT_WORDS), {}
    for position, name in enumerate(known.made_by):
        is_its_source = is_of_project == (name == "setup")
        for place, value in leaves(known.context[name], lambda _: False, name):
            is_word = type(value) is int or (isinstance(value, str) and re.fullmatch(r"\S+", value))
            key = words_of(place.rpartition(".")[2]) if place != name else ["id"]
            is_namesake = key == own and not {*own} <= {"id", "name", "key"}
            is_handle = {*key} & (_ID_WORDS | nouns) and is_its_source
            if is_word and is_scalar(place) and (is_namesake or is_handle):
                merits[place] = (
                    is_namesake and is_its_source,
                    is_its_source and not {*key} - _ID_WORDS - nouns - PROJECT_WORDS,
                    is_namesake,
                    bool(nouns & {*words_of(place.partition(".")[2])}),
                    key[-1:] == own[-1:],
                    key[-1:] == ["id"],
                    -position,
                )
    return sorted(merits, key=merits.__getitem__, reverse=True)[:2]


def _constants(parameter: Parameter, known: Known) -> Iterator[str]:
    schema, words = parameter.schema, {*words_of(parameter.name)}
    plan, allowed = known.context["plan"], schema.get("enum")
    if isinstance(plan, dict) and parameter.name in plan:
        yield step("plan", parameter.name)
    if isinstance(allowed, list):
        liked = (known.ecosystem, schema.get("default"), "run", "execute", "auto")
        yield from map(literal, sorted(allowed, key=lambda each: each not in liked)[:2])
    yield from (literal(schema[key]) for key in ("const", "default") if schema.get(key) is not None)
    if words & {"ecosystem", "runner", "framework"}:
        yield literal(known.ecosystem)
    elif words & {"timeout", "wait"}:
        yield literal(30_000 if words & {"ms", "milli", "millisecond"} else 30)
    elif words & {"file", "changed"} and "string" in _kinds(parameter) and "plan" not in words:
        yield "join(',', changed)"
