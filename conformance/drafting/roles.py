"""Which of a service's operations may serve for which call, by their names, the likeliest first.

Only these are ever tried, so an operation that is named for anything else is never called.
"""

from collections.abc import Callable, Iterable

from conformance.drafting.arguments import PROJECT_WORDS, takes_plan
from conformance.drafting.operations import Operation, vocabulary, words_of

_RUNNING = vocabulary(
    "run execute execution exec verify verification submit start launch trigger enqueue dispatch"
)
_CHOOSING = vocabulary("impact impacted affected select selection suggest related relevant")
_ADDING = vocabulary(
    "register add create open attach connect load mount track import init initialize onboard enrol enroll"
)
_INDEXING = vocabulary("index reindex refresh sync scan rescan analyze analyse rebuild reload ingest")
_REMOVING = vocabulary(
    "remove unregister deregister delete close forget detach disconnect drop unload unmount untrack release"
)
_READING = vocabulary(
    "get status poll wait await check fetch read show describe state progress info detail peek collect"
)
_RESULTS = vocabulary("result outcome report verdict summary output")
_ELSE = vocabulary(
    "cancel abort stop kill shutdown reset purge clear prune wipe retry rerun validate explain preview dry "
    "deploy publish shell sql"
)
_ASIDE = vocabulary("list history log health command record webhook")


def _ranked(
    operations: Iterable[Operation], merit: Callable[[Operation], float], most: int
) -> list[Operation]:
    def is_other(each: Operation) -> bool:
        return bool(each.words & (_ELSE if takes_plan(each) else _ELSE | _ASIDE))

    fit = (each for each in operations if merit(each) > 0 and not is_other(each))
    return sorted(fit, key=lambda each: (-merit(each), len(each.words)))[:most]


def _removes(operation: Operation) -> bool:
    return operation.verb == "DELETE" or bool(operation.words & _REMOVING)


def _reads(operation: Operation) -> bool:
    return operation.verb == "GET" or bool(operation.words & (_READING | _RESULTS))


def runs(operation: Operation) -> bool:
    return takes_plan(operation) or (bool(operation.words & _RUNNING) and not _reads(operation))


def for_execute(operations: Iterable[Operation]) -> list[Operation]:
    def merit(each: Operation) -> float:
        is_of_tests = "test" in {*each.words, *words_of(each.description)}
        chooses = is_of_tests and each.words & (_CHOOSING | {"test"})
        if _removes(each) or not (runs(each) or chooses):
            return 0
        signs = (each.words & _RUNNING, each.words & _CHOOSING, "test" in each.words, is_of_tests)
        return 1 + 4 * takes_plan(each) + 2 * runs(each) + sum(map(bool, signs))

    return _ranked(operations, merit, 4)


def for_setup(operations: Iterable[Operation]) -> list[Operation]:
    def merit(each: Operation) -> float:
        is_of_projects, indexing = bool(each.words & PROJECT_WORDS), bool(each.words & _INDEXING)
        is_other = takes_plan(each) or each.words & (_RUNNING - {"start"} | _CHOOSING | {"file"})
        adds = each.words & _ADDING or (
            is_of_projects and (each.verb or each.words & {"set", "use", "start"})
        )
        if _removes(each) or _reads(each) or is_other or not (adds or indexing):
            return 0
        return 2 * bool(adds) + is_of_projects + indexing

    return _ranked(operations, merit, 3)


def for_refresh(operations: Iterable[Operation]) -> list[Operation]:
    def merit(each: Operation) -> float:
        is_other = _removes(each) or _reads(each) or takes_plan(each) or each.words & (_CHOOSING | _ADDING)
        return (
            0
            if is_other
            else len(each.words & _INDEXING) + len(each.words & {"refresh", "reindex", "update"})
        )

    return _ranked(operations, merit, 2)


def indexes(operation: Operation) -> bool:
    return any(
        word.startswith(("index", "analy", "scan"))
        for word in (*operation.words, *words_of(operation.description))
    )


def for_teardown(operations: Iterable[Operation]) -> list[Operation]:
    removing = (each for each in operations if _removes(each) and "file" not in each.words)
    return _ranked(removing, lambda each: 1 + bool(each.words & PROJECT_WORDS), 3)


def for_following(operations: Iterable[Operation], *, may_run: bool, is_waiting: bool) -> list[Operation]:
    """What may come after a call: the start of a plan that was only stored, a job's state, and its result."""

    def merit(each: Operation) -> float:
        if _removes(each) or takes_plan(each):
            return 0
        if runs(each):
            return may_run * (0.5 if is_waiting else 3)
        is_reading = _reads(each) or (not each.verb and bool(each.words & {"job", "task", "ticket"}))
        return is_reading * (1 if each.words & _RESULTS else 2)

    return _ranked(operations, merit, 50)
