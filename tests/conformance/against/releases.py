"""Pairs of releases. Each is a right implementation, with edits that make its last release and its next one.

No rule of the contract tells the two apart, so only `--against` can.
"""

import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

FIXTURES = Path(__file__).parents[3] / "fixtures"
PYTHON = shlex.join([sys.executable, "-S"])
FLAT, SELECT = "planner_scripts/flat.py", "node_starter/select.mjs"


class Pair(NamedTuple):
    file: str
    old: tuple[tuple[str, str], ...]
    new: tuple[tuple[str, str], ...]
    differences: set[str]
    """Those that must be found. A pair fails if one of them is of a kind that fails."""


def trigger(condition):
    return (('"release": args.release,', f'"release": args.release, "own": {condition},'),)


def before_printing(statement):
    return (("    summary = f", f"    {statement}\n    summary = f"),)


LOCKS = trigger('any(path.endswith(".lock") for path in changed)')
COMPACT = (("sort_keys=True)", 'sort_keys=True, separators=(",", ":"))'),)
MATCH = 'return re.fullmatch(expression + "(?:/.*)?", path, re.DOTALL) is not None'
WIDENED = 'add(test, "widened", null);\n  }\n'
FAILING = {
    "other-separators": Pair(FLAT, (), COMPACT, {"moved-hash/plan-hash", "moved-hash/change-fingerprint"}),
    "policy-left-out-of-the-hash": Pair(
        FLAT, (), (("checksum([plan, policy])", "checksum([plan])"),), {"moved-hash/plan-hash"}
    ),
    "names-no-longer-escaped": Pair(
        FLAT,
        (),
        (("sort_keys=True).encode()", 'sort_keys=True, ensure_ascii=False).encode(errors="replace")'),),
        {"moved-hash/plan-hash"},
    ),
    "only-the-tool-has-a-new-version": Pair(
        FLAT,
        before_printing('plan["tool_version"] = "1.0"'),
        (*COMPACT, *before_printing('plan["tool_version"] = "1.1"')),
        {"moved-hash/plan-hash"},
    ),
    "lock-files-forgotten": Pair(FLAT, LOCKS, (), {"lost-trigger/uv-lock"}),
    "one-of-two-manifests-forgotten": Pair(
        FLAT,
        trigger('bool({"package.json", "zorblax.cfg"} & {*changed})'),
        trigger('"package.json" in changed'),
        {"lost-trigger/zorblax-cfg"},
    ),
    "deletions-forgotten": Pair(
        FLAT, trigger("not all(os.path.lexists(raw(p)) for p in changed)"), (), {"lost-trigger/deletion"}
    ),
    "a-higher-default-limit": Pair(
        FLAT, (), (('"max_changed_files": 50', '"max_changed_files": 80'),), {"lost-trigger/too-many-files"}
    ),
    "globs-become-equality": Pair(
        FLAT,
        (),
        ((MATCH, "return pattern == path"),),
        {"lost-trigger/core-paths-double-star", "lost-trigger/core-paths-suffix"},
    ),
    "question-mark-forgotten": Pair(
        FLAT, (), ((', "?": "[^/]"', ""),), {"lost-trigger/core-paths-question-mark"}
    ),
    "star-stops-at-a-slash": Pair(
        FLAT, (('"*": "[^/]*"', '"*": ".*"'),), (), {"lost-trigger/core-paths-star"}
    ),
    "deleted-files-no-longer-asked-about": Pair(
        FLAT, (('"impact_files": existing', '"impact_files": changed'),), (), {"lost-file/deletion"}
    ),
    "predictions-dropped": Pair(SELECT, (), (("room.get(path) > 0", "false"),), {"lost-test/predicted-test"}),
    "related-tests-dropped": Pair(
        SELECT,
        (
            (
                WIDENED,
                WIDENED
                + 'for (const e of analysis.edges) if (isNewTest(e.from)) add(e.from, "widened", null);',
            ),
        ),
        (),
        {"lost-test/widened-test"},
    ),
}
HARMLESS = {
    "itself": Pair(FLAT, (), (), set()),
    "itself-with-a-clock": Pair(
        FLAT,
        *[before_printing('import time; plan["at"], plan["run"] = int(time.time()), os.getpid()')] * 2,
        set(),
    ),
    "an-executor-against-itself": Pair(SELECT, (), (), set()),
    "a-refactor": Pair(
        FLAT,
        (),
        (
            (
                "[name for name, holds in conditions.items() if holds]",
                "list(filter(conditions.get, conditions))",
            ),
        ),
        set(),
    ),
    "a-new-field": Pair(FLAT, (), before_printing('plan["comment"] = "hello"'), {"other-format/comment"}),
    "other-white-space": Pair(FLAT, (), (("indent=2", "indent=None"),), set()),
    "a-new-trigger": Pair(FLAT, (), LOCKS, {"more-cautious/uv-lock"}),
    "a-new-version-of-the-plan": Pair(
        FLAT,
        before_printing('plan["schema_version"] = 1'),
        (*COMPACT, *before_printing('plan["schema_version"] = 2')),
        {"other-format/schema-version"},
    ),
    "more-predictions": Pair(
        SELECT, (("room.get(path) > 0", "false"),), (), {"more-cautious/predicted-test"}
    ),
}


def build(folder, name, file, edits):
    """Writes a release under `folder`, and returns its option and its command."""
    source = FIXTURES / file
    shutil.copytree(
        source.parent, folder / name, ignore=shutil.ignore_patterns("node_modules", "__pycache__")
    )
    text = source.read_text()
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    (folder / name / source.name).write_text(text)
    if file == FLAT:
        return "--plan-command", f"{PYTHON} {name}/flat.py --json"
    return "--command", f"node {name}/executor.mjs"


def arguments(folder, pair):
    return [
        *build(folder, "new", pair.file, pair.new),
        "--against",
        build(folder, "old", pair.file, pair.old)[1],
    ]
