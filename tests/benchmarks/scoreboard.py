"""Plays every kind of dependency against real selectors, and rewrites docs/scoreboard.md and its cases.

npm ci --prefix fixtures/selector_adapters
tox -e testmon,impacted,tach,ziplex,scoreboard    # with go on PATH

One miss for each tool and family is confirmed, shrunk and kept in docs/misses. All go to .cache/misses.
With each tool's report, `conformance matrix` sets them side by side in .cache/scoreboard.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path

import msgspec

from conformance.certificate.results import read_result
from conformance.cli.configuration import TABLES, Configuration
from conformance.cli.target import make_target
from conformance.ecosystems.language import languages
from conformance.engine.batches import batches_of, entries_for
from conformance.engine.coverage import Coverage
from conformance.engine.diagnosis import diagnose_all
from conformance.engine.run import Findings
from conformance.engine.saved import FORMAT_VERSION
from conformance.engine.session import open_session
from conformance.engine.worker import Worker
from conformance.registry import load
from conformance.registry.model import Pairing
from conformance.report import saving
from conformance.report.folder import write_report
from conformance.report.gate import conclude, setup_for
from conformance.report.markdown import table
from conformance.report.matrix import write_matrix
from tests.conformance.ecosystems.truth import NODE_TOOLS_OFFLINE

DOCS = Path(__file__).parents[2] / "docs"
ALL_MISSES = DOCS.parent / ".cache/misses"
REPORTS, MATRIX = DOCS.parent / ".cache/reports", DOCS.parent / ".cache/scoreboard"
RULE, SEED = "execute.safe-selection", 1
ADAPTERS = ("testmon", "impacted", "jest", "vitest")
# Turborepo refuses a project without workspaces, such as the one that the suite tries a command out in.
_TURBO = (
    "grep -q workspaces package.json || exec jest; "
    "turbo run test --affected --experimental-allow-no-turbo-json"
)
COMMANDS = {
    "go": {"verify_command": "go test ./...", "baseline_command": "go test ./...", "ecosystems": ["go"]},
    "turbo": {"verify_command": shlex.join(["sh", "-c", _TURBO]), "ecosystems": ["jest"]},
}
CONFIGURED = ("tach", "ziplex")
CONFIGURATIONS = DOCS.parent / "fixtures/selector_configurations"
BOARDS = {"adapters": ADAPTERS, "commands": tuple(COMMANDS), "configured": CONFIGURED}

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


def target_of(tool, python):
    if tool not in CONFIGURED:
        return make_target(
            **COMMANDS.get(tool, {"command": shlex.join([python, "-m", "selector_adapters", tool])})
        )
    os.environ["PATH"] = f"{os.path.dirname(python)}{os.pathsep}{os.environ['PATH']}"
    given = tomllib.loads((CONFIGURATIONS / f"{tool}.toml").read_text("utf-8"))
    config = Configuration(tables={name: given.pop(name) for name in TABLES if name in given})
    ecosystems = [given.pop("ecosystem")]
    return make_target(
        config=config, ecosystems=ecosystems, **{k.replace("-", "_"): v for k, v in given.items()}
    )


def title_of(tool, handshake, python):
    if tool in CONFIGURED:
        asking = [python, "-c", f"from importlib.metadata import version; print(version({tool!r}))"]
        return f"{tool} {subprocess.run(asking, capture_output=True, text=True, check=True).stdout.strip()}"
    if tool in ADAPTERS:
        return f"{handshake['name']} {handshake['version']}"
    asking = {"go": ["go", "env", "GOVERSION"], "turbo": ["turbo", "--version"]}[tool]
    version = subprocess.run(asking, capture_output=True, text=True, check=True).stdout.strip()
    return f"{'go test' if tool == 'go' else 'Turborepo'} {version.removeprefix('go')}"


def is_scored(tool, entry, state):
    if tool in ADAPTERS or entry.scenario != "breaking-changes":
        return tool in ADAPTERS and entry.scenario != "mixed-changes"
    kind = languages()[state.parameters["ecosystem"]].kinds[state.parameters["kind"]]
    # A command is told no base.
    return kind.delivery != "committed" and (tool != "turbo" or bool(kind.layout))


def score(tool, python, shrink_seconds):
    registry, kept, everything = load(), DOCS / f"misses/{tool}.jsonl", ALL_MISSES / tool
    target = target_of(tool, python)
    with open_session(target) as session:
        result = Score(title_of(tool, session.handshake, python))
        findings = Findings(session.handshake, session.capabilities, result.coverage)
        shutil.rmtree(everything, ignore_errors=True)
        everything.mkdir(parents=True)
        entries = entries_for(registry, "own-mode", session.capabilities, [RULE])
        once = [
            Pairing(e.scenario, e.state, 1) for e in entries if is_scored(tool, e, registry.states[e.state])
        ]
        worker = Worker(session)
        for batch in batches_of(registry, once, session.capabilities, SEED):
            played, state = worker.play(batch), registry.states[batch.context.state]
            # A crash or a refusal must not be scored as a kind that was seen.
            for _, saved in played.occurrences:
                if saved.failure.ending or saved.rule.startswith(("protocol.", "execute.outcome-shape")):
                    print(f"{tool}, {state.id}: {saved.rule}: {saved.failure.fact}", file=sys.stderr)
                    result.is_sound = False
            for gap in played.coverage.not_covered:
                print(f"{tool}, {state.id}: not covered: {gap}", file=sys.stderr)
                result.is_sound = False
            result.coverage.add(played.coverage)
            kind, family = state.parameters["kind"], registry.kinds[state.id]
            misses = [saved for _, saved in played.occurrences if saved.rule == RULE]
            result.families[family][kind] = bool(misses)
            for saved in misses[:1]:
                if result.kept.setdefault(family, kind) == kind:
                    [saved] = diagnose_all(session, [saved], shrink_seconds, ())
                    findings.failures.setdefault(saved.failure.name, saved)
                if not saved.failure.is_reproduced:
                    print(f"{tool}'s miss of {state.id} does not replay", file=sys.stderr)
                    result.is_sound = False
                store(everything, kind, saved)
        kept.write_text("".join((everything / f"{k}.json").read_text() for k in sorted(result.kept.values())))
        everyday = entries_for(registry, "everyday", session.capabilities, registry.rules)
        for batch in batches_of(registry, [] if tool in COMMANDS else everyday, session.capabilities, SEED):
            result.coverage.add(Coverage(saving=worker.play(batch).coverage.saving))
    report = conclude(registry, "own-mode", SEED, setup_for(target, registry, rule_filter=(RULE,)), findings)
    write_report(REPORTS / tool, report, findings, registry)
    result.families = dict(result.families)
    return result


def cells_of(tool, each):
    """By column. The saving is not measured for every tool, nor was every tool's documentation read."""
    known, families = DOCUMENTED.get(tool, "").split(), sorted(each.families.items())
    missed = [{kind, family} for family, kinds in families for kind in kinds if kinds[kind]]
    mostly = [family for family, kinds in families if 2 * sum(kinds.values()) > len(kinds)]
    savings = [] if tool in COMMANDS else saving.savings_of(each.coverage.saving)
    return {
        "Tool": f"[{each.title}](misses/{tool}.jsonl)",
        "Kinds missed": f"{len(missed)} of {sum(len(kinds) for _, kinds in families)}",
        "Documented": str(sum(not names.isdisjoint(known) for names in missed)) if known else "",
        "Mostly missed": ", ".join(mostly),
        "[Saving](reports.md#the-saving)": ", ".join(pair.shown for pair in savings),
    }


def page(scores):
    lines = [cells_of(tool, each) for tool, each in scores.items()]
    columns = [column for column in lines[0] if any(line[column] for line in lines)]
    return table(columns, ([line[column] for column in columns] for line in lines))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--board", choices=BOARDS, action="append", help="rewrite only this part of the page")
    for tool in (*ADAPTERS, *CONFIGURED):
        parser.add_argument(f"--{tool}", default=sys.executable, metavar="PYTHON", help="has it installed")
    parser.add_argument("--shrink", type=float, default=60, metavar="SECONDS", help="for each kept case")
    arguments = parser.parse_args()
    programs = Path(os.environ.get("SELECTOR_NODE_MODULES", "node_modules"), ".bin").absolute()
    os.environ["PATH"] += f"{os.pathsep}{programs}"
    os.environ.update(NODE_TOOLS_OFFLINE)
    path, is_sound = DOCS / "scoreboard.md", True
    for board in arguments.board or BOARDS:
        pythons = [getattr(arguments, tool, sys.executable) for tool in BOARDS[board]]
        with ProcessPoolExecutor() as pool:
            found = pool.map(score, BOARDS[board], pythons, repeat(arguments.shrink))
            scores = dict(zip(BOARDS[board], found, strict=True))
        before, marker, _, end, after = re.split(f"(<!-- /?{board} -->)", path.read_text("utf-8"))
        path.write_text(f"{before}{marker}\n\n{page(scores)}\n\n{end}{after}", "utf-8")
        if board == "adapters":
            write_matrix([read_result(REPORTS / tool) for tool in scores], MATRIX)
        is_sound &= all(each.is_sound for each in scores.values())
    return not is_sound


if __name__ == "__main__":
    sys.exit(main())
