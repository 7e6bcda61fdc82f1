"""The table `[script]` of conformance.toml: how a planner script is asked, and how its output is read."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import jmespath
import msgspec
from jmespath import functions
from jmespath.exceptions import JMESPathError

from conformance.errors import Blocked, UsageError
from conformance.model.core_paths import Form
from conformance.transport.script.evidence import kinds_in

T = TypeVar("T")
Words = str | tuple[str, ...]
"""One, or several."""
_USUAL_NAMES = {
    "full": "full|all|everything|complete|(run_)?(full|whole)_(suite|run)|(run_)?all(_tests)?",
    "impact_scoped": "impact(ed)?(_?scoped)?|scoped|affected|selective|partial|targeted",
    "none": "none|nothing|skip(ped)?|no_?op|no_(tests|changes?)",
}
_PLAIN_PATH = re.compile(r"[\w./-]+", re.ASCII)
_PLACEHOLDERS = {"base": ("{base}",), "files": ("{files}", "{file}", "{files,}")}


class Binding(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """None stands for what is still to be learned or, after that, for what the script does not have."""

    strategy: str | None = None
    """An expression that finds the strategy in the script's output."""
    changed: Words | None = None
    """An expression, or a list of them, that finds the changed paths."""
    hashes: Words | None = None
    """An expression, or a list of them, that finds the hashes."""
    impact: Words | None = None
    """An expression, or a list of them, that finds the files whose impact the plan asks for."""
    order: str | None = None
    """An expression that finds the order of evidence, strongest first, if the plan states one. That may be a
    list of names, or one text such as `exact > structural > predicted`."""
    full: Words | None = None
    """The script's name, or list of names, for the strategy `full`."""
    impact_scoped: Words | None = None
    """The script's name, or list of names, for the strategy `impact_scoped`."""
    none: Words | None = None
    """The script's name, or list of names, for the strategy `none`."""
    core_paths: tuple[Form, ...] | None = None
    """The forms of core path that the script must honour, out of `exact`, `folder`, `folder/`, `folder/**`,
    `*.suffix` and `top-level *.suffix`. An empty list means `exact`."""
    base: str | None = None
    """The arguments that pass a base revision, such as `--since {base}`. Empty text says that there are
    none."""
    release: str | None = None
    """The arguments that mark a release, such as `--release`. Empty text says that there are none."""
    files: str | None = None
    """The arguments that pass a list of files. `{files}` gives an argument for each file, `{file}` repeats
    the whole text for each, `{files,}` joins them with commas, and a final `< {files}` sends them as lines on
    standard input. Empty text says that there are none."""
    refusals: tuple[int, ...] | None = None
    """The exit codes with which the script refuses a request. Any other code without a plan is a crash, and
    so is a traceback on a valid policy. This is never learned: by default, every code but 0 is a refusal."""
    copy: dict[str, str] | None = None
    """Files or folders to copy into each workspace, for a script that finds the repository from its own
    location, as in `{ "planner.py" = ".prd_plugin/scripts/prd_test_scope.py" }`. Only the usual case is
    learned."""

    def lines(self) -> dict[str, str]:
        """As TOML, by key."""
        given = {key: value for key, value in msgspec.structs.asdict(self).items() if value is not None}
        return {key: f"{key} = {toml(value)}" for key, value in given.items()}

    def command(self, argv: list[str], params: dict[str, Any]) -> tuple[str, ...]:
        argv = argv + self._arguments(params)
        if "changed_files" in params and (self.files or "").endswith("< {files}"):
            paths, argv = params["changed_files"], argv[: -1 - len(params["changed_files"])]
            return ("sh", "-c", f'printf "%s\\n" {shlex.join(paths)} | "$@"', "sh", *argv)
        return tuple(argv)

    def _arguments(self, params: dict[str, Any]) -> list[str]:
        words = shlex.split(self.release or "") if params.get("release") else []
        if "base" in params:
            words += [word.replace("{base}", params["base"]) for word in shlex.split(self.base or "")]
        paths, template = params.get("changed_files", ()), shlex.split(self.files or "")
        if any("{file}" in word for word in template):
            return words + [word.replace("{file}", path) for path in paths for word in template]
        for word in template if paths else ():
            words += paths if word == "{files}" else [word.replace("{files,}", ",".join(paths))]
        return words

    def meaning_of(self, name: Any) -> str | None:
        own = (meaning for meaning in _USUAL_NAMES if name in each(getattr(self, meaning)))
        return next(own, usual_meaning(name))

    def read(self, document: Any, top: str) -> dict[str, Any] | None:
        """The plan in the contract's terms, as far as the core looks at it. None if it is no plan."""
        if (name := search(self.strategy, document)) is None:
            return None
        if (strategy := self.meaning_of(name)) is None:
            raise Blocked(
                f"the script gave the strategy {name!r}, which it did not give when it was probed. "
                "Add what it means to [script] in conformance.toml, "
                f"such as: full = {toml((*each(self.full), str(name)))}"
            )
        paths = [path.removeprefix(top + "/") for path in texts(self.changed, document)]
        hashes = {place: value for place in each(self.hashes) if (value := search(place, document))}
        plan = {"strategy": strategy, "changed_files": paths, "hashes": hashes, "output": document}
        if self.order:
            plan["evidence_precedence"] = kinds_in(texts(self.order, document))
        if self.impact:
            plan["impact_requests"] = _asked(
                paths, [t.replace(top + "/", "") for t in texts(self.impact, document)]
            )
        return plan


def converted(table: Any, shape: type[T], name: str) -> T:
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        raise UsageError(f"[{name}]: {error}".replace("`$.", "`")) from error


@contextmanager
def checking(name: str, key: str) -> Iterator[None]:
    """A ValueError inside is the fault of this key of the table."""
    try:
        yield
    except RecursionError as error:
        raise UsageError(f"[{name}]: {key}: nested too deeply") from error
    except ValueError as error:
        raise UsageError(f"[{name}]: {key}: {' '.join(str(error).split())}") from error


def require_expression(text: str) -> None:
    jmespath.compile(text)
    search(text, {})


def parse(table: Any) -> Binding:
    binding = converted(table, Binding, "script")
    for key in ("strategy", "changed", "hashes", "impact", "order", "base", "release", "files"):
        for text in each(getattr(binding, key)):
            with checking("script", key):
                _require_sound(key, text)
    for place in (binding.copy or {}).values():
        if {"", ".", "..", ".git"} & set(place.removesuffix("/").split("/")):
            raise UsageError(f"[script]: copy: {place!r} is not a plain path inside the workspace")
    return binding


def _require_sound(key: str, text: str) -> None:
    if key not in ("base", "release", "files"):
        require_expression(text)
    elif not text:
        return  # The script has no way to be told.
    elif not shlex.split(text):
        raise ValueError("it is empty")
    elif key in _PLACEHOLDERS and not any(mark in text for mark in _PLACEHOLDERS[key]):
        raise ValueError(f"it must hold {' or '.join(_PLACEHOLDERS[key])}")


def toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{toml(key)} = {toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def each(words: Words | None) -> tuple[str, ...]:
    return (words,) if isinstance(words, str) else words or ()


def usual_meaning(name: Any) -> str | None:
    spelled = re.sub(r"\W", "_", str(name).lower())
    return next(
        (
            key
            for key, names in _USUAL_NAMES.items()
            if isinstance(name, str) and re.fullmatch(names, spelled)
        ),
        None,
    )


class _Functions(functions.Functions):
    # As JMESPath Community defines it. Without it, no key can be picked by its value.
    @functions.signature({"types": ["object"]})
    def _func_items(self, value: dict[str, Any]) -> list[list[Any]]:
        return [[key, item] for key, item in value.items()]


_OPTIONS = jmespath.Options(custom_functions=_Functions())
_compiled = cache(jmespath.compile)


def search(expression: str | None, document: Any) -> Any:
    try:
        return _compiled(expression).search(document, _OPTIONS) if expression else None
    except JMESPathError:
        return None  # Such as the keys of something that this plan lacks.


def texts(expressions: Words | None, document: Any) -> list[str]:
    def within(value: Any) -> Iterator[str]:
        if isinstance(value, str):
            yield value
        for item in value if isinstance(value, list) else ():
            yield from within(item)

    return [text for expression in each(expressions) for text in within(search(expression, document))]


def words_in(prose: str) -> set[str]:
    """Each that may be a plain path, without a full stop after it."""
    return {word.rstrip(".") for word in re.findall(r"[\w./-]+", prose)}


def _asked(paths: list[str], requests: list[str]) -> list[str]:
    """A request may be a sentence or a command line, which can quote an unusual name in any way."""
    exact, prose = set(requests), "\n".join(set(requests) - set(paths))
    words, is_sentence = words_in(prose), " " in prose
    return [
        path
        for path in paths
        if path in exact or (path in words if _PLAIN_PATH.fullmatch(path) else is_sentence or path in prose)
    ]
