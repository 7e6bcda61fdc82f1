"""Plays every kind of dependency against four real selectors, and rewrites docs/scoreboard.md and its cases.

tox -e testmon,impacted,scoreboard

One miss for each tool and family is shrunk and kept in docs/misses. All of them go to .cache/misses.
With each tool's report, `conformance matrix` sets them side by side in .cache/scoreboard.
"""

import argparse
import json
import shlex
import shutil
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from conformance.cli.options import make_target
from conformance.cli.reporting import setup_for
from conformance.engine.batches import batches_of, entries_for
from conformance.engine.coverage import Coverage
from conformance.engine.diagnosis import diagnose_all
from conformance.engine.run import Findings
from conformance.engine.saved import FORMAT_VERSION
from conformance.engine.session import open_session
from conformance.engine.worker import Worker
from conformance.registry import load
from conformance.registry.model import Pairing
from conformance.report import metrics, saving
from conformance.report.folder import write_report
from conformance.report.gate import conclude
from conformance.report.markdown import table
from conformance.report.matrix import write_matrix
from conformance.report.results import read_result

DOCS = Path(__file__).parents[2] / "docs"
ALL_MISSES = DOCS.parent / ".cache/misses"
REPORTS, MATRIX = DOCS.parent / ".cache/reports", DOCS.parent / ".cache/scoreboard"
SHRINK_SECONDS = 60
RULE, SEED = "execute.safe-selection", 1
TOOLS = ("testmon", "impacted", "jest", "vitest")
MARKER = "<!-- The rest of this page is written by tests/benchmarks/scoreboard.py. -->"

_NOT_PYTHON = (
    "data-file computed-data-path test-data documentation readme unnamed-data dotfile package-resource "
    "configparser xml data-names-data data-in-fixture deleted-data linked-data cached-data "
    "data-read-on-import"
)
_COMPUTED = (
    "dynamic-computed dynamic-concatenated dynamic-template dynamic-joined name-given-to-loader name-in-data"
)
# The kinds and families that each tool's documentation says it does not see. The page gives the sources.
DOCUMENTED = {
    "testmon": f"{_NOT_PYTHON} spawning",
    "impacted": _NOT_PYTHON,
    "jest": f"{_COMPUTED} plugin-import",
    "vitest": "reading spawning data-added linked-data",
}


@dataclass
class Score:
    title: str = ""
    is_sound: bool = True
    coverage: Coverage = field(default_factory=Coverage)
    families: dict = field(default_factory=lambda: defaultdict(dict))
    """By family and kind, whether it was missed."""
    kept: dict = field(default_factory=dict)
    """By family, the kind whose case is in docs/misses."""


def store(folder, kind, saved):
    stored = {"format_version": FORMAT_VERSION, "rule": RULE, "case": saved.case}
    (folder / f"{kind}.json").write_text(json.dumps(msgspec.to_builtins(stored)) + "\n")


def score(tool, python):
    registry, kept, everything = load(), DOCS / "misses" / tool, ALL_MISSES / tool
    target = make_target(command=shlex.join([python, "-m", "selector_adapters", tool]))
    with open_session(target) as session:
        result = Score(f"{session.handshake['name']} {session.handshake['version']}")
        findings = Findings(session.handshake, session.capabilities, result.coverage)
        for folder in (kept, everything):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
        entries = entries_for(registry, "own-mode", session.capabilities, [RULE])
        once = [Pairing(each.scenario, each.state, 1) for each in entries if each.scenario != "mixed-changes"]
        worker = Worker(session.harness, session.capabilities)
        for batch in batches_of(registry, once, session.capabilities, SEED):
            played, state = worker.play(batch), registry.states[batch.context.state]
            # A crash or a refusal must not be scored as a kind that was seen.
            for _, saved in played.sightings:
                if saved.failure.ending or saved.rule.startswith(("protocol.", "execute.outcome-shape")):
                    print(f"{tool}, {state.id}: {saved.rule}: {saved.failure.fact}", file=sys.stderr)
                    result.is_sound = False
            result.coverage.add(played.coverage)
            kind, family = state.parameters["kind"], state.risk_area.removeprefix("missed tests: ")
            misses = [saved for _, saved in played.sightings if saved.rule == RULE]
            result.families[family][kind] = bool(misses)
            for sighting in misses[:1]:
                is_kept = result.kept.setdefault(family, kind) == kind
                [saved] = diagnose_all(
                    session, {sighting.failure.name: sighting}, SHRINK_SECONDS * is_kept, ()
                )
                findings.failures.setdefault(saved.failure.name, saved)
                if not saved.failure.is_reproduced:
                    print(f"{tool}'s miss of {state.id} does not replay", file=sys.stderr)
                    result.is_sound = False
                for folder in (kept, everything) if is_kept else (everything,):
                    store(folder, kind, saved)
        everyday = entries_for(registry, "everyday", session.capabilities, registry.rules)
        for batch in batches_of(registry, everyday, session.capabilities, SEED):
            result.coverage.add(Coverage(saving=worker.play(batch).coverage.saving))
    report = conclude(registry, "own-mode", SEED, setup_for(target, registry, rule_filter=(RULE,)), findings)
    write_report(REPORTS / tool, report, findings.failures.values(), registry)
    result.families = dict(result.families)
    return result


def missed_of(groups):
    results = [is_missed for kinds in groups for is_missed in kinds.values()]
    return f"{sum(results)} of {len(results)}" if results else ""


def page(scores):
    families = sorted({family for each in scores.values() for family in each.families})
    rows = [[name, *(missed_of([s.families.get(name, {})]) for s in scores.values())] for name in families]
    rows.append(["**All kinds**", *(f"**{missed_of(s.families.values())}**" for s in scores.values())])
    for title, metric in (("Narrowing rate", "narrowing-rate"), ("Selected tests needed", "needed-share")):
        rows.append(
            [title, *(metrics.display("share", metrics.VALUES[metric](s.coverage)) for s in scores.values())]
        )
    grades = (saving.savings_of(each.coverage.saving) for each in scores.values())
    rows.append(
        ["[Saving](reports.md#the-grade)", *(", ".join(pair.shown for pair in each) for each in grades)]
    )
    blocks = [table(("Kinds missed", *(each.title for each in scores.values())), rows)]
    for tool, each in scores.items():
        known, lines = DOCUMENTED[tool].split(), []
        for family, kinds in sorted(each.families.items()):
            names = [
                (f"[{kind}](misses/{tool}/{kind}.json)" if kind == each.kept[family] else kind)
                + "†" * (kind in known or family in known)
                for kind in sorted(kinds)
                if kinds[kind]
            ]
            lines += [[family, ", ".join(names)]] if names else []
        blocks += [f"## {each.title}", table(("Family", "Missed"), lines)]
    return "\n\n".join(blocks)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for tool in TOOLS:
        parser.add_argument(f"--{tool}", default=sys.executable, metavar="PYTHON", help="runs its adapter")
    pythons = vars(parser.parse_args())
    with ProcessPoolExecutor() as pool:
        scores = dict(zip(TOOLS, pool.map(score, TOOLS, map(pythons.get, TOOLS)), strict=True))
    path = DOCS / "scoreboard.md"
    introduction = path.read_text("utf-8").partition(MARKER)[0]
    path.write_text(f"{introduction}{MARKER}\n\n{page(scores)}\n", "utf-8")
    write_matrix([read_result(REPORTS / tool) for tool in scores], MATRIX)
    return not all(each.is_sound for each in scores.values())


if __name__ == "__main__":
    sys.exit(main())
