"""What a gated run is asked to do. The command line and the pytest front end both start here."""

import os
import secrets
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from conformance.certificate.artifacts import changed_since, given_artifact, read_artifact
from conformance.cli.reporting import publish
from conformance.engine.corpus import read_corpus
from conformance.engine.run import Findings, Options
from conformance.engine.session import Session
from conformance.errors import Blocked, UsageError
from conformance.generate.scenarios.repository import STRATEGY
from conformance.generate.scenarios.words import STRATEGIES as WORD_STRATEGIES
from conformance.model.imported import import_of_head, tree_of
from conformance.model.steps import Import
from conformance.registry import load
from conformance.registry.filters import require_profile, selected_kinds, selected_rules
from conformance.registry.model import Registry
from conformance.report.gate import conclude, options_for, setup_for
from conformance.report.known_failures import Entry, Review, read_known_failures
from conformance.report.model import TTL_HOURS, Artifact, Setup
from conformance.report.saving import parse_share
from conformance.report.terminal import say
from conformance.transport import Target
from conformance.transport.build import builds_of
from conformance.words import read_words, recorded_words
from conformance.words.sources import files_of
from conformance.workspace.scratch import make_room_for, scratch_parents

_BLOCK = 4096
# The files and their objects, in a workspace and in its twin or its remote.
_COPIES = 4


@dataclass
class Job:
    target: Target
    registry: Registry
    options: Options
    setup: Setup
    folder: Path
    known_failures: Review
    artifacts: dict[Path, Artifact]

    def review(self, session: Session, findings: Findings) -> None:
        """Replays the known failures, which settles what is excused. It comes before any other case."""
        excused = self.known_failures(session, findings)
        self.options = replace(self.options, excused=excused)
        self.setup = msgspec.structs.replace(self.setup, known_failures=tuple(sorted(excused)))

    def publish(self, findings: Findings) -> int:
        """Writes and prints the report, and returns the exit code."""
        options, stale, changed = self.options, self.known_failures.stale, changed_since(self.artifacts)
        report = conclude(self.registry, options.profile, options.seed, self.setup, findings, stale, changed)
        return publish(report, findings, self.registry, self.folder)


def read_excuses(path: Path | None, registry: Registry) -> dict[str, Entry]:
    entries = read_known_failures(path, registry) if path else {}
    if whole := [entry.rule for entry in entries.values() if not (entry.check or entry.case)]:
        narrow = shlex.join(["conformance", "known-failures", "REPORT", "--narrow", "--output", str(path)])
        warning = f"{path} excuses all of {', '.join(whole)}, so a new bug there would pass."
        say(f"{warning} To narrow it to checks: {narrow}", label="WARNING", colour="yellow", err=True)
    return entries


def _read_artifacts(paths: tuple[str, ...], report: Path) -> dict[Path, Artifact]:
    if "" in paths:  # An unset variable, which as a path would mean the current folder.
        raise UsageError("--artifact is empty")
    for path in map(Path, paths):
        if report.resolve().is_relative_to(path.resolve()):
            raise UsageError(
                f"the report would change the artifact {path}; give --report a folder outside it"
            )
    artifacts = {Path(path).absolute(): read_artifact(Path(path)) for path in paths}
    if any(next(path.rglob("*.py"), None) for path in artifacts):
        # Python would write byte code into the folder. The digest may not pass over that, since it runs.
        os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    return artifacts


def _read_repository(
    path: Path | None, target: Target, registry: Registry, profile: str, jobs: int
) -> Import | None:
    if path is None:
        if any(registry.scenarios[each.scenario].strategy == STRATEGY for each in registry.pairings(profile)):
            raise UsageError(f"the profile {profile} needs --repository")
        return None
    top = path.resolve()
    if target.workspaces and target.workspaces.is_relative_to(top):
        raise UsageError(f"--workspaces is inside {path}, which is never written to")
    try:
        start = import_of_head(str(top))
    except Blocked as error:
        raise UsageError(f"--repository: {error}") from error
    size = sum(len(entry.content) + _BLOCK for entry in tree_of(start.repository, start.commit).values())
    make_room_for(size * _COPIES * jobs)
    if any(parent.is_relative_to(top) for parent in scratch_parents()):
        raise UsageError(f"the copies would be made inside {path}: set TMPDIR to another folder")
    return start


def _valid_hours(seconds: float | None, *, is_bound: bool) -> int:
    hours = int(seconds // 3600) if seconds else TTL_HOURS
    if hours > TTL_HOURS and not is_bound:
        raise UsageError("--valid-for more than 7d needs --artifact or --artifact-digest to name the build")
    return hours


def prepare(
    *,
    target: Target,
    profile: str,
    seed: int | None,
    folder: Path,
    rules: tuple[str, ...],
    min_confidence: float | None,
    known_failures: Path | None,
    shard: tuple[int, int],
    corpus: Path | None,
    extra: Path | None,
    kinds: tuple[str, ...] = (),
    jobs: int = 1,
    no_shrink: bool = False,
    fail_fast: bool = False,
    is_fuzz: bool = False,
    min_saving: str | None = None,
    paths: tuple[str, ...] = (),
    digests: tuple[str, ...] = (),
    valid_for: float | None = None,
    repository: Path | None = None,
    dictionaries: tuple[Path, ...] = (),
    no_own_words: bool = False,
    words_from: Path | None = None,
) -> Job:
    """Reads and checks everything that the user named, and writes nothing."""
    registry = load(extra)
    require_profile(registry, profile)
    selected = selected_rules(registry, rules, min_confidence)
    known = read_excuses(known_failures, registry)
    kinds = selected_kinds(registry, kinds)
    stored, corpus_hash = read_corpus(corpus) if corpus and not kinds else ((), None)
    start = _read_repository(repository, target, registry, profile, jobs)
    valid_hours = _valid_hours(valid_for, is_bound=bool(paths or digests))
    artifacts = _read_artifacts(paths, folder)
    if words_from and dictionaries:
        raise UsageError("--words-from gives all of a run's words, so it cannot go with --dictionary")
    # Reading a large program takes a second, which a profile with no trials of words would waste.
    strategies = {registry.scenarios[each.scenario].strategy for each in registry.pairings(profile)}
    builds = builds_of(target)
    is_read = not (no_own_words or words_from) and (builds[1:] or strategies & {*WORD_STRATEGIES})
    files = dict.fromkeys(path for build in builds if is_read for path in files_of(build, artifacts))
    words = recorded_words(words_from) if words_from else read_words(files, dictionaries, target.secrets)
    if seed is None:
        # Shards must agree on their seed without being told it.
        seed = 0 if shard[1] > 1 and not is_fuzz else secrets.randbelow(10**9)
    setup = setup_for(
        target,
        registry,
        rule_filter=rules,
        kinds=kinds,
        min_confidence=min_confidence,
        known_failures=tuple(sorted(known)),
        corpus_hash=corpus_hash,
        shard=shard,
        is_fuzz=is_fuzz,
        corpus_files=len(stored),
        artifacts=tuple(dict.fromkeys([*artifacts.values(), *map(given_artifact, digests)])),
        valid_hours=valid_hours,
        repository=start,
        words=words,
        min_saving=None if min_saving is None else parse_share(min_saving, "--min-saving"),
    )
    options = options_for(setup, registry, profile, seed, is_compared=len(builds) > 1)
    options = replace(options, jobs=jobs, fail_fast=fail_fast, shrink=not no_shrink, corpus=stored)
    review = Review(known.values(), registry, selected)
    return Job(target, registry, options, setup, folder, review, artifacts)
