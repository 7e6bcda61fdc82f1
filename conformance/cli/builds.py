"""From the options that name a build and the one before it to their targets."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any

from conformance.cli import options
from conformance.cli.configuration import Configuration
from conformance.cli.target import make_target, name_of
from conformance.errors import UsageError
from conformance.transport import Target
from conformance.transport.attachment import WAYS
from conformance.transport.build import Build
from conformance.transport.secret_places import revealed

# They say how a script is asked. The other keys say how its output is read, which a release may change.
_FLAGS = ("base", "files", "release")


def with_target(function: Callable[..., Any]) -> Callable[..., Any]:
    """Gives a Configured command's function one `target`, in place of the options that name it."""

    @wraps(function)
    def wrapper(**given: Any) -> Any:
        names = {"config", "reference_command", *(option.name for option in options.BUILDS)}
        target = make_build(**{name: given.pop(name) for name in [*given] if name in names})
        with target.secrets.kept_out_of_errors():
            return function(target=target, **given)

    return wrapper


def make_build(
    *,
    config: Configuration,
    against: Sequence[str] = (),
    name: str | None = None,
    build_version: str | None = None,
    **given: Any,
) -> Target:
    """`given` is what `make_target` takes."""
    labels = {"--name": name, "--build-version": build_version}
    for option, value in (*labels.items(), *(("--against", each) for each in against)):
        if value is not None and not value.strip():  # Such as a variable that is not set.
            raise UsageError(f"{option} is empty")
    commands = tuple(map(revealed, against))
    target = make_target(config=config, others=commands, **given)
    if not (against or name or build_version):
        return target
    shown = [(option, value) for option, value in labels.items() if value]
    shown += [("--against", target.secrets.in_command(command)) for command in commands]
    label = {key: value for key, value in (("name", name), ("version", build_version)) if value}
    previous = _previous(against, config, given) if against else ()
    words = tuple(word for pair in shown for word in pair)
    return replace(Build.of(target), label=label, previous=previous, options=words)


def _previous(against: Sequence[str], config: Configuration, given: dict[str, Any]) -> tuple[Target, ...]:
    ways = [name_of(option) for option in WAYS if given.get(name_of(option)) is not None]
    ways += ["command"] * bool(given.get("reference"))
    if len(against) != len(ways):
        pair = "twice: the previous planner, and then the previous executor"
        raise UsageError(f"give --against {pair if len(ways) > 1 else 'once'}")
    named = dict(zip(ways, against, strict=True))
    is_in_file = config.options.get("against") == list(against)
    # A path starts from the file's folder if the file gave it.
    config = replace(config, options=named if is_in_file else {})
    script = {key: value for key, value in config.tables.get("script", {}).items() if key != "copy"}
    unread = {"script": {key: script[key] for key in _FLAGS if key in script}, "outcome": {}}
    tables = [config.tables | {"script": script}]
    tables += [tables[0] | unread] if script != unread["script"] or config.tables.get("outcome") else []
    old: dict[str, Any] = given | named | {"reference": False, "is_quiet": True}
    return tuple(make_target(config=replace(config, tables=each), **old) for each in tables)
