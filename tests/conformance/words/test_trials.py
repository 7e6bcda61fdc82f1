"""Scripts with one special case each, judged on their own words."""

import json
import shlex
import sys

import pytest

from conformance.cli.configuration import Configuration
from conformance.cli.target import make_target
from conformance.engine.batches import Worded
from conformance.engine.run import Options, drawn_for
from conformance.engine.session import open_session
from conformance.engine.worker import Worker
from conformance.model.words import Word
from planner_scripts import FOLDER
from tests.conformance.drawing import conformance, registry, report_in

COMMAND = shlex.join([sys.executable, "-S", "flat.py", "--json"])
BINDING = {
    "strategy": "strategy",
    "changed": "changed_files",
    "hashes": "plan_hash",
    "impact": "impact_files",
    "full": "full",
    "base": "--base {base}",
    "files": "--files {files}",
}
AT_CHANGED = "    conditions = {\n"
LOCKS = {
    '        "release": args.release,\n': '"lock": any(p.endswith((".lock", "go.sum")) for p in changed),'
}


def dropping(condition):
    return {AT_CHANGED: f"    changed = [p for p in changed if not ({condition})]\n"}


def write_script(folder, insertions):
    text = (FOLDER / "flat.py").read_text()
    for place, code in insertions.items():
        assert text.count(place) == 1
        text = text.replace(place, code + place)
    (folder / "flat.py").write_text(text)


@pytest.fixture
def play(tmp_path, monkeypatch):
    def play(insertions, place, *words):
        write_script(tmp_path, insertions)
        monkeypatch.chdir(tmp_path)
        options = Options("words", 1, frozenset(registry().rules), words=tuple(map(Word, words)))
        with open_session(
            make_target(plan_command=COMMAND, config=Configuration(tables={"script": BINDING}))
        ) as session:
            batches = drawn_for(registry(), options, session.capabilities)
            batch = next(each for each in batches if isinstance(each, Worded) and each.trial.place == place)
            played = Worker(session).play(batch, options.rules)
        return {saved.failure.check for _, saved in played.occurrences}, played.coverage

    return play


@pytest.mark.parametrize(
    ("place", "word", "insertions", "rule"),
    [
        ("code", "qux", dropping("p.startswith('qux/')"), "plan.exact-changes"),
        ("name", "QUX.txt", dropping("p == 'QUX.txt'"), "plan.exact-changes"),
        ("name", "qux", dropping("p.endswith('.qux')"), "plan.exact-changes"),
        ("code", "_qux", dropping("p.endswith('_qux.py')"), "plan.exact-changes"),
        ("code", "Made by qux", dropping("'Made by qux' in open(p).readline()"), "plan.exact-changes"),
        ("code", "qux-made", dropping("'qux-made' in git('check-attr', '-a', p)"), "plan.exact-changes"),
        ("code", "[skip qux]", dropping("'[skip qux]' in git('log', '-1')"), "plan.exact-changes"),
        ("pair", "qux", dropping("p.startswith('qux/') and p.endswith('.qux')"), "plan.exact-changes"),
        (
            "ending",
            ".qux",
            {AT_CHANGED: "    if '.qux' in str(changed): policy['core_paths'] = []\n"},
            "plan.escalation",
        ),
        ("code", "qux-bot", dropping("'qux-bot' in git('log', '-1', '--format=%ae')"), "plan.exact-changes"),
        ("key", "qux.skip", dropping("git('config', 'qux.skip', check=False)"), "plan.exact-changes"),
        ("policy-value", "executor == qux", dropping("policy['executor'] == 'qux'"), "plan.exact-changes"),
        ("code", 777, dropping("os.path.getsize(p) == 777"), "plan.exact-changes"),
        ("count", 77, dropping("len(changed) == 77"), "plan.exact-changes"),
        ("size", 2**20 + 7, dropping("os.path.getsize(p) > 2**20 + 7"), "plan.exact-changes"),
        (
            "alone",
            "refs/heads/qux/",
            dropping("git('branch', '--list', 'qux/*')[:1] == '*'"),
            "plan.exact-changes",
        ),
        pytest.param(
            "remote",
            "qux",
            dropping("'qux' in git('remote')"),
            "plan.remote-neutral",
            marks=pytest.mark.nightly,
        ),
        (
            "ending",
            ".qux",
            {"    if os.path.islink(path):\n": "    if path.endswith(b'.qux'): return ''\n"},
            "plan.hash-sensitive",
        ),
    ],
)
def test_each_place_shows_a_special_case(play, place, word, insertions, rule):
    checks, _ = play(insertions, place, word)
    assert rule in {check.partition("/")[0] for check in checks}


def test_a_word_that_gives_full_neither_fails_a_planner_nor_hides_another(play):
    words = (".lock", "first", "go.sum", ".snap", "last")
    checks, coverage = play(LOCKS, "name", *words)
    assert (checks, coverage.not_covered) == (set(), {})
    checks, _ = play(LOCKS | dropping("p.endswith('.snap')"), "name", *words)
    assert "plan.exact-changes/edited-file-missing" in checks


def test_a_planner_that_is_cautious_about_a_whole_place_is_not_asked_word_by_word(play):
    cautious = {next(iter(LOCKS)): '"not_code": any(not p.endswith(".py") for p in changed),'}
    checks, coverage = play(cautious, "name", *(f"word{number}" for number in range(50)))
    assert (checks, coverage.cases) == (set(), 17)


@pytest.mark.parametrize("more", [["--no-shrink"], pytest.param([], marks=pytest.mark.nightly)])
def test_a_failure_names_its_word_and_the_report_gives_the_run_again(tmp_path, more):
    write_script(tmp_path, dropping("'quxes' in p.split('/')"))
    line = (tmp_path / "flat.py").read_text().partition("quxes")[0].count("\n") + 1
    binding = "".join(f"{key} = {json.dumps(value)}\n" for key, value in BINDING.items())
    (tmp_path / "conformance.toml").write_text(f"plan-command = {json.dumps(COMMAND)}\n[script]\n{binding}")
    run = ["run", "--profile=words", "--seed=1", "--jobs=1", "--fail-fast", "--rule=plan.exact-changes"]
    done = conformance(*run, *more, cwd=tmp_path)
    assert (done.returncode, f'It needs the word "quxes", from flat.py:{line}.' in done.stdout) == (1, True)
    first = report_in(tmp_path)
    assert first["failures"][0]["words"] == [{"value": "quxes", "origin": f"flat.py:{line}"}]

    (tmp_path / "conformance-report/report.json").rename(tmp_path / "first.json")
    write_script(tmp_path, dropping("'qux' + 'es' in p.split('/')"))
    assert conformance(*run, "--no-shrink", "--words-from=first.json", cwd=tmp_path).returncode == 1
    assert report_in(tmp_path)["tally"]["batches"] == first["tally"]["batches"]


@pytest.mark.nightly
def test_shards_merge_only_with_the_same_words_and_the_certificate_records_them(tmp_path):
    write_script(tmp_path, LOCKS)
    (tmp_path / "d").write_text('"caf\\xc3\\xa9"\n')
    run = ["run", "--plan-command", COMMAND, "--jobs=1", "--dictionary=d"]
    for shard in "12":
        conformance(*run, f"--shard={shard}/2", f"--report={shard}", cwd=tmp_path, check=True)
    assert conformance("merge", "1", "2", "--report=whole", cwd=tmp_path).returncode == 0
    words = json.loads((tmp_path / "whole/certificate.json").read_bytes())["words"]
    assert (words[0], ".lock" in words, 50 in words) == ("caf\\xc3\\xa9", True, True)

    other = json.loads((tmp_path / "2/report.json").read_bytes())
    del other["setup"]["words"][0]
    (tmp_path / "2/report.json").write_text(json.dumps(other))
    assert "its hash of words is" in conformance("merge", "1", "2", "--report=whole", cwd=tmp_path).stderr
