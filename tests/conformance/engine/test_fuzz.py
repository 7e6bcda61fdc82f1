import json
import random
import re
import shutil
import subprocess

import pytest

from conformance import limits
from conformance.engine.batches import batches_of
from conformance.engine.corpus import Kept, read_corpus
from conformance.engine.coverage import Coverage
from conformance.engine.fuzz import Steering
from conformance.engine.mutation import can_be_mutated, mutated
from conformance.generate.values.basic import Vocabulary
from conformance.model import steps as s
from conformance.model.case import Case
from conformance.registry.model import Pairing
from tests.conformance.drawing import (
    CONFORMANCE,
    EVERYTHING,
    conformance,
    registry,
    report_in,
    seeded,
    tiny_profile,
)

WRONG = ["--command", seeded("any-setting-enables")]


@pytest.fixture
def fuzz(tmp_path):
    profile = tiny_profile(tmp_path, ("valid-policies", "no-remote", 10))
    # The first batch is always played, so the result does not depend on the machine's speed.
    return ["fuzz", *map(str, profile), "--jobs=1", "--for=0.5s", "--corpus=corpus"]


def test_a_failure_enters_the_corpus_once_and_then_guards_the_gate(tmp_path, fuzz):
    assert conformance(*fuzz, "--seed=1", *WRONG, cwd=tmp_path).returncode == 1
    files = sorted((tmp_path / "corpus").glob("*.json"))
    assert [path.name.rsplit("-", 2)[0] for path in files] == ["policy.defaults"]
    assert "conformance-" not in files[0].read_text(), "no workspace's place is in a file to be committed"

    assert conformance(*fuzz, "--seed=2", *WRONG, cwd=tmp_path).returncode == 1
    assert sorted((tmp_path / "corpus").glob("*.json")) == files

    gate = ["run", *tiny_profile(tmp_path, ("handshake", "no-remote", 1)), "--jobs=1", "--no-shrink"]
    assert conformance(*gate, *WRONG, cwd=tmp_path).returncode == 0
    assert conformance(*gate, *WRONG, "--corpus=corpus", cwd=tmp_path).returncode == 1
    assert conformance(*gate, "--reference", "--corpus=corpus", cwd=tmp_path).returncode == 0


def test_a_kept_case_that_now_fails_joins_the_failures(tmp_path, fuzz):
    conformance(*fuzz, "--seed=1", "--reference", cwd=tmp_path, check=True)
    done = conformance(*fuzz, "--seed=1", *WRONG, "--for=2s", cwd=tmp_path)
    rules = [json.loads(path.read_bytes())["rule"] for path in (tmp_path / "corpus").glob("*.json")]
    assert (done.returncode, rules) == (1, ["policy.defaults"])


def test_two_jobs_share_a_corpus_that_a_killed_one_left(tmp_path, fuzz):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/.0123456789ab.tmp").write_text('{"format_version": 1, "ru')
    command = [*CONFORMANCE, *fuzz, *WRONG, "--seed=1"]
    jobs = [
        subprocess.Popen([*command, f"--shard={n}/2", f"--report=report-{n}"], cwd=tmp_path) for n in (1, 2)
    ]
    assert [job.wait() for job in jobs] == [1, 1]
    rules = [json.loads(path.read_bytes())["rule"] for path in (tmp_path / "corpus").glob("*.json")]
    assert set(rules) == {"policy.defaults"}


def test_the_reference_gives_nothing_and_no_claim_is_made(tmp_path, fuzz):
    assert conformance(*fuzz, "--reference", "--seed=1", cwd=tmp_path).returncode == 0
    assert report_in(tmp_path)["cases"] >= 10
    assert report_in(tmp_path)["verdict"] == "incomplete"
    assert list((tmp_path / "corpus").glob("*.json")) == []


def test_passing_cases_are_kept_while_they_reach_something_that_no_other_does(tmp_path, fuzz):
    first = conformance(*fuzz, "--reference", "--seed=1", cwd=tmp_path, check=True).stdout
    kept = sorted((tmp_path / "corpus/kept").iterdir())
    assert "REPLAYED 0 cases" in first
    assert re.search(rf"New: \d+ checks.*KEPT {len(kept)} passing", first, re.DOTALL)
    assert all(json.loads(path.read_bytes())["kept_for"] for path in kept)

    # A copy under a name of the user's reaches all that the original does, and is not ours to remove.
    own = shutil.copy(kept[0], tmp_path / "corpus/kept/mine.json")
    second = conformance(*fuzz, "--reference", "--seed=2", "--for=4s", cwd=tmp_path, check=True).stdout
    assert f"{len(kept) + 1} cases of corpus, 0 failing. The passing ones reach" in second
    assert own.exists()
    assert conformance("replay", own, "--reference", cwd=tmp_path).returncode == 0


def test_a_case_that_adds_nothing_is_not_kept_and_the_largest_needless_one_goes(tmp_path):
    def case(count):
        return Case("any", "any", (s.Plan(),) * count)

    kept = Kept(tmp_path)
    offers = [(3, "ab"), (4, "a"), (1, "ac"), (2, "bd"), (limits.KEPT_STEPS + 1, "e")]
    assert ["".join(sorted(kept.offer(case(n), frozenset(each)))) for n, each in offers] == [
        "ab",
        "",
        "c",
        "d",
        "",
    ]
    assert kept.prune() == 1
    assert {batch.stored for batch in read_corpus(tmp_path)[0]} == {(case(1),), (case(2),)}


def test_mutations_keep_the_set_up_and_bring_in_new_values_and_other_cases_steps():
    start = (s.WritePolicy({"enabled": True}), s.Write("a.py"), s.Commit())
    ours = Case("any", "any", (*start, s.Write("a.py", "1"), s.Plan()))
    theirs = Case("any", "any", (*start, s.Link("l", "x"), s.Write(".gitignore", "*"), s.Plan()))
    made = [mutated(ours, [theirs], Vocabulary(), random.Random(seed)) for seed in range(40)]
    steps = [step for case in made for step in case.steps]
    assert all(case.steps[0] == start[0] and case.steps[-1] == s.Plan() for case in made)
    assert {step.path for step in steps if isinstance(step, s.Link)} >= {"l", "a.py"}
    paths = {step.path for step in steps if isinstance(step, s.Write)}
    assert (len(paths) > 5, ".gitignore" in paths) == (True, False)


def test_a_case_whose_answer_is_known_only_by_construction_is_never_mutated():
    assert can_be_mutated(Case("", "", (s.Commit(), s.Plan())), is_core=True)
    for last in (s.Execute("plan"), s.Execute("plan", True, s.Analysis()), s.Plan(s.Changes(files=("a",)))):
        assert not can_be_mutated(Case("", "", (s.Commit(), last)), is_core=True)


def test_a_certified_run_in_the_report_folder_is_left_alone(tmp_path, fuzz):
    files = [tmp_path / "conformance-report" / name for name in ("certificate.json", "report.json")]
    files[0].parent.mkdir()
    for file in files:
        file.write_text("of the run")
    assert "conformance-report/fuzz" in conformance(*fuzz, "--reference", cwd=tmp_path).stdout
    assert [file.read_text() for file in files] == ["of the run"] * 2


def test_a_damaged_corpus_file_is_named_and_kept(tmp_path, fuzz):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/merged.json").write_text("<<<<<<< ours\n")
    done = conformance(*fuzz, "--reference", cwd=tmp_path)
    assert (done.returncode, "merged.json: not JSON" in done.stderr) == (2, True)
    assert (tmp_path / "corpus/merged.json").exists()


@pytest.mark.parametrize("time", ["", "10x", "-1m", "m", "1e9"])
def test_a_time_that_cannot_be_read_is_wrong_usage(tmp_path, time):
    done = conformance("fuzz", "--for", time, "--corpus=corpus", cwd=tmp_path)
    assert (done.returncode, "such as 90s" in done.stderr) == (2, True)


def test_time_goes_to_entries_that_reach_new_clauses():
    entries = [Pairing(name, "no-remote", 1000) for name in ("local-changes", "escalation")]
    steering, played = Steering(), []
    for batch in filter(steering.wants, batches_of(registry(), entries, EVERYTHING, 1)):
        played.append(batch.context.scenario)
        clause = str(len(played)) if batch.context.scenario == "escalation" else "the same"
        steering.learn(batch.name, Coverage(checks={clause: {"held": 1}}))
    assert played.count("escalation") == 100
    assert 10 < played.count("local-changes") < 20


def test_rows_are_played_and_kept_only_while_they_hold_new_pairs():
    steering, total, played = Steering(), Coverage(), []
    for seed in (1, 2):
        batches = batches_of(registry(), [Pairing("every-pair", "no-remote", 1)], EVERYTHING, seed)
        for batch in filter(steering.wants, batches):
            coverage = Coverage(rows={"every-pair": {" ".join(row): 1 for row in batch.context.rows}})
            steering.learn(batch.name, coverage)
            total.add(coverage)
            played += [seed] * batch.count
        assert len(total.rows["every-pair"]) == played.count(1)
    assert 0 < played.count(2) < played.count(1) / 2
