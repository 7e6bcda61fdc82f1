"""Which of the slow tests run tonight, and in which shard.

To run them all takes many hours. So a test with many cases plays a seventh of them each night, and the tests
that earn a whole certificate take turns in the same way. Any seven nights in a row run everything.
"""

import datetime
from collections import defaultdict

import pytest

NIGHTS = 7
SHARDS = {
    "faults": ("tests/seeded_faults/",),
    "scripts": ("tests/planner_scripts/", "tests/conformance/against/", "tests/conformance/words/"),
    "executors": ("tests/runtimes/", "tests/reference_executor/", "tests/selector_adapters/"),
    "ecosystems": ("tests/conformance/ecosystems/",),
    "manual": ("tests/docs/", "tests/test_installs.py"),
    "suite": ("tests/",),
}


def pytest_addoption(parser):
    parser.addoption("--shard", choices=list(SHARDS), help="Run only this part of the nightly tests.")
    parser.addoption(
        "--night",
        default=str(datetime.date.today().toordinal() % NIGHTS),
        choices=[*map(str, range(NIGHTS)), "all"],
        help="Which seventh of the slowest tests to run. The default follows from the date.",
    )


def shard_of(item):
    return next(name for name, starts in SHARDS.items() if item.nodeid.startswith(starts))


def due_on(night, items):
    """`items` are nightly tests, in the order of collection."""
    groups = defaultdict(list)
    for item in items:
        groups["weekly" if item.get_closest_marker("weekly") else item.nodeid.partition("[")[0]].append(item)
    return [
        item
        for name, group in groups.items()
        for position, item in enumerate(group)
        if position % NIGHTS == night or (name != "weekly" and len(group) < NIGHTS)
    ]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """A test that is asked for in another way than by `-m nightly` is never left out."""
    if config.option.markexpr != "nightly":
        return
    night, shard = config.getoption("night"), config.getoption("shard")
    due = {*(items if night == "all" or config.option.keyword else due_on(int(night), items))}
    due = {item for item in due if shard in (None, shard_of(item))}
    config.hook.pytest_deselected(items=[item for item in items if item not in due])
    items[:] = [item for item in items if item in due]
