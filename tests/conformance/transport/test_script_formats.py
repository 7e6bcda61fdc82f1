"""Learning how a planner script is asked, and how it answers."""

import hashlib
import os
import subprocess
import time
import uuid

import pytest

from conformance.errors import Blocked
from conformance.transport.one_shot import anchored
from conformance.transport.script import probes
from conformance.transport.script.binding import Binding
from conformance.transport.script.flags import offers
from conformance.transport.script.learning import learn


def answers(spell, names=("full", "impact_scoped", "none")):
    """What a right script would print for each probe, in the format that `spell` gives."""
    found = {}
    for probe in probes.NAMES:
        world, paths = probes.world_of(probe), sorted(probes.CHANGED[probe])
        strategy = names[0 if probe in ("disabled", "no policy", "core path") else 1 if paths else 2]
        digest = hashlib.sha256(repr([(p, world.disk.get(p)) for p in paths]).encode()).hexdigest()
        asked = [path for path in paths if path in world.disk and strategy == names[1]]
        found[probe] = spell(strategy, paths, asked, digest)
    return found


@pytest.mark.parametrize(
    ("spell", "learned"),
    [
        (
            lambda s, paths, asked, h: {
                "policy": {"fallback": "full"},
                "policy_hash": "ab" * 32,
                "run_id": str(uuid.uuid4()),
                "mode": s.upper().replace("_", "-"),
                "files": paths,
                "todo": {"instructions": [f"Ask for the impact of {path}." for path in asked]},
                "plan_hash": f"sha256:{h}",
            },
            {
                "strategy": "mode",
                "changed": "files[]",
                "impact": "todo.instructions[]",
                "hashes": "plan_hash",
            },
        ),
        (
            lambda s, paths, asked, h: {
                "data": {
                    "strategy": s,
                    "changes": {"kept": asked, "gone": [{"old-path": p} for p in paths if p not in asked]},
                    "calls": [{"tool": "impact", "args": {"paths": asked}}],
                    "token": h[:12],
                }
            },
            {
                "changed": ("data.changes.kept[]", 'data.changes.gone[]."old-path"'),
                "impact": "data.calls[].args.paths[]",
                "hashes": "data.token",
            },
        ),
        (
            lambda s, paths, asked, h: {
                "strategy": s,
                "changed": [{"p": p, "impact": p in asked} for p in paths],
                "hash": h,
            },
            {"changed": "changed[].p", "impact": "changed[?impact].p"},
        ),
        (
            lambda s, paths, asked, h: {
                "run": s,
                "diff": [["M", p] for p in paths],
                "key": h,
                "createdAt": time.time_ns(),
            },
            {"changed": "diff[*][1]", "hashes": "key"},
        ),
        # A fault is not taken for the format: a hash that never rests, or never moves, is still the hash.
        (
            lambda s, paths, asked, h: {
                "strategy": s,
                "changed": paths,
                "plan_hash": os.urandom(8).hex(),
                "fingerprint": "0" * 16,
            },
            {"hashes": ("plan_hash", "fingerprint"), "impact": None},
        ),
        (lambda s, paths, asked, h: {"strategy": s, "changed": paths, "took": 1234567.5}, {"hashes": None}),
    ],
)
def test_a_format_is_learned(spell, learned):
    binding = learn(Binding(), documents := answers(spell))
    assert {key: getattr(binding, key) for key in learned} == learned
    plan = binding.read(documents["rename"], "/top")
    assert (plan["strategy"], set(plan["changed_files"])) == ("impact_scoped", probes.CHANGED["rename"])


RIGHT, WRONG = ["exact", "structural", "predicted"], ["exact", "predicted", "structural"]


@pytest.mark.parametrize("kinds", [RIGHT, WRONG])
@pytest.mark.parametrize(
    "state",
    [
        lambda kinds: {"evidence_precedence": kinds},
        lambda kinds: {"how": {"priority": " > ".join(kinds)}},
        lambda kinds: {"order": ", then ".join(kinds)},
        lambda kinds: {"requests": [{"order": kinds}, {"order": kinds}]},
        lambda kinds: {"tiers": [{"kind": kind, "limit": len(kind)} for kind in kinds]},
        lambda kinds: {"evidence": [{"kind": kind, "rank": kinds.index(kind)} for kind in sorted(kinds)]},
        lambda kinds: {"evidence_rank": {kind: kinds.index(kind) for kind in sorted(kinds)}},
        lambda kinds: {"sources": RIGHT[::-1], "source_order": kinds},
    ],
)
def test_an_order_of_evidence_is_read_whether_it_is_right_or_wrong(state, kinds):
    documents = answers(lambda s, paths, *_: {"strategy": s, "changed": paths} | state(kinds))
    assert learn(Binding(), documents).read(documents["edit"], "/")["evidence_precedence"] == kinds


@pytest.mark.parametrize(
    "other",
    [
        {"evidence_kinds": WRONG},
        {"order_weakest_first": RIGHT[::-1]},
        {"drop_order": RIGHT[::-1]},
        {"priority": {"exact": 3, "structural": 2, "predicted": 1}},
        {"precedence": [{"kind": kind, "priority": RIGHT.index(kind)} for kind in WRONG]},
        {"order": ["Add predicted tests only at the very end", "Run the exact tests before all others"]},
        {"tools": ["predict", "import_graph"]},
    ],
)
def test_what_only_looks_like_an_order_of_evidence_is_not_read(other):
    assert (
        learn(Binding(), answers(lambda s, paths, *_: {"strategy": s, "changed": paths} | other)).order
        is None
    )


@pytest.mark.parametrize(("beside", "named"), [({}, ["x.py"]), ({"ignored": []}, [])])
def test_a_status_that_no_probe_showed_is_read_unless_some_are_no_changes(beside, named):
    def spell(strategy, paths, *_):
        groups = {"tests": [p for p in paths if "test" in p], "others": [p for p in paths if "test" not in p]}
        return {"strategy": strategy, "changes": groups | beside}

    plan = learn(Binding(), answers(spell)).read({"strategy": "none", "changes": {"unmerged": ["x.py"]}}, "/")
    assert plan["changed_files"] == named


@pytest.mark.parametrize(
    ("key", "text", "offer"),
    [
        ("release", "  --trigger NAME  an event,\n   such as release\n  --json", "--trigger=release"),
        ("release", "  --json  print JSON\n  --event {push,release}", "--event release"),
        ("files", "usage: plan [--json] [-- FILE...]", "-- {files}"),
        ("base", "usage: plan [--files-from FILE] [--from REF]", "--from={base}"),
    ],
)
def test_help_suggests_a_flag(key, text, offer):
    found = list(offers(key, text))
    assert offer in found
    assert not any(each.startswith(("--json", "--files-from")) for each in found)


def test_strategies_with_names_of_their_own_are_told_apart_by_behaviour():
    binding = learn(
        Binding(), answers(lambda s, paths, *_: {"how": s, "what": paths}, ("wide", "narrow", "idle"))
    )
    assert (binding.full, binding.impact_scoped, binding.none) == ("wide", "narrow", "idle")
    with pytest.raises(Blocked, match=r'full = \["wide", "vast"\]'):
        binding.read({"how": "vast"}, "/top")


@pytest.mark.parametrize(
    ("spell", "line"),
    [
        (lambda s, paths, *_: {"files": paths}, "strategy = "),
        (lambda s, *_: {"strategy": s}, "changed = "),
        (
            lambda s, paths, _, h: {"strategy": s, "files": paths, "key": h, "id": "x" + os.urandom(8).hex()},
            "hashes = ",
        ),
    ],
)
def test_what_cannot_be_learned_blocks_with_the_line_to_add(spell, line):
    with pytest.raises(Blocked, match=line):
        learn(Binding(), answers(spell))


@pytest.mark.parametrize(
    ("files", "tail"),
    [
        ("--files {files}", ("--files", "a", "b c")),
        ("--file={file}", ("--file=a", "--file=b c")),
        ("--files {files,}", ("--files", "a,b c")),
    ],
)
def test_a_list_is_passed_as_the_binding_says(files, tail):
    assert Binding(files=files).command(["plan"], {"changed_files": ["a", "b c"]}) == ("plan", *tail)


def test_a_list_on_standard_input_stays_text():
    argv = Binding(files="- < {files}").command(["cat"], {"changed_files": ["$(id)", "it's %s"]})
    assert subprocess.run(argv, capture_output=True).stdout == b"$(id)\nit's %s\n"


def test_paths_mean_what_they_meant_where_they_were_typed(tmp_path):
    for name in ("plan.py", "python", ".prd_plugin/config.json", "lib/a"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    words = ["python", "plan.py", "--with=./lib", "--root", ".", ".prd_plugin/config.json", "lib", "other"]
    moved = [words[0], f"{tmp_path}/plan.py", f"--with={tmp_path}/lib", *words[3:]]
    assert list(anchored(words, str(tmp_path), with_folders=True)) == moved


@pytest.mark.parametrize(
    ("key", "old", "new"),
    [("strategy", "mode", "scope"), ("changed", "files[]", "changes[]"), ("hashes", "sum", "plan_hash")],
)
def test_a_renamed_key_gets_a_suggestion(key, old, new):
    printed = answers(lambda s, paths, _, h: {"scope": s, "changes": paths, "plan_hash": h})
    given = Binding(**{"strategy": "scope", "changed": "changes[]", "hashes": "plan_hash", key: old})
    with pytest.raises(Blocked) as error:
        learn(given, {"edit": printed["edit"]})
    assert f'{key} = "{old}" finds nothing' in str(error.value)
    assert f'write {key} = "{new}" under [script]' in str(error.value)
