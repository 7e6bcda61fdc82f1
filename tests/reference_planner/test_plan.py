import hashlib
import json
import os
import subprocess
import sys

import pytest
import rfc8785

import reference_planner
from reference_planner import hashing
from reference_planner.cli import terminal
from tests.reference_planner.repos import POLICY, Repo, config


def digest(content):
    return "sha256:" + hashlib.sha256(content).hexdigest()


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def test_a_whole_plan(repo):
    repo.commit({POLICY: config(neighbour_limit=3.0, test_patterns=["t*"])})
    repo.write({"pkg/é.py": "new\r\n"})
    repo.remove("pkg/b.py")
    repo.link("link", "pkg/a.py")
    changes = {
        "base_tree": repo.tree(),
        "changed_files": [
            {"path": "link", "mode": "symlink", "digest": digest(b"pkg/a.py")},
            {"path": "pkg/b.py", "mode": None, "digest": None},
            {"path": "pkg/é.py", "mode": "file", "digest": digest(b"new\r\n")},
        ],
    }
    expected = changes | {
        "schema_version": "1.0",
        "artifact_type": "verification_plan",
        "strategy": "impact_scoped",
        "reasons": [],
        "change_fingerprint": digest(canonical(changes)),
        "policy": {
            "enabled": True,
            "executor": "ai_collab",
            "neighbour_limit": 3,
            "max_changed_files": 50,
            "fallback": "full",
            "full_suite_triggers": ["core_path", "release"],
            "core_paths": [],
            "test_patterns": ["t*"],
        },
        "impact_requests": [
            {"path": path, "axes": ["causal", "semantic"], "limit": 3}
            for path in ("link", "pkg/b.py", "pkg/é.py")
        ],
        "requires": {"structural_expansion": True, "test_mapping": True},
        "evidence_precedence": ["exact", "ownership", "structural", "predicted"],
        "fallback_conditions": [
            *("analysis_degraded", "analysis_stale", "analysis_unavailable", "stale_plan", "unmapped_change")
        ],
    }
    assert repo.plan() == expected | {"plan_hash": digest(canonical(expected))}


@pytest.mark.parametrize(
    ("section", "release", "reasons"),
    [
        ({"max_changed_files": 2}, False, []),
        ({"max_changed_files": 1}, False, ["too_many_files"]),
        ({"core_paths": ["b.py"]}, True, ["core_path", "release"]),
        ({"core_paths": ["/b.py"]}, False, []),
        ({"core_paths": ["b.py"], "full_suite_triggers": []}, True, []),
        ({"enabled": False, "full_suite_triggers": ["deletion"]}, False, ["deletion", "disabled"]),
    ],
)
def test_escalation(repo, section, release, reasons):
    repo.commit({POLICY: config(**section)})
    repo.write({"pkg/a.py": "edited\n"})
    repo.remove("pkg/b.py")
    plan = repo.plan(release=release)
    assert plan["reasons"] == reasons
    assert (plan["strategy"], len(plan["impact_requests"])) == (
        ("full", 0) if reasons else ("impact_scoped", 2)
    )


def test_settings_locale_and_inherited_variables_make_no_difference(repo, tmp_path):
    repo.git("mv", "pkg/a.py", "pkg/moved.py")
    repo.write({"pkg/日本.py": "", "order": "pkg/moved.py\n"})
    expected = repo.plan()
    for setting in (
        *(
            "color.ui=always",
            "core.quotePath=true",
            "core.abbrev=4",
            "diff.renames=copies",
            "diff.relative=true",
        ),
        *(
            "diff.orderFile=missing",
            "diff.external=false",
            "status.showUntrackedFiles=no",
            "core.pager=false",
        ),
    ):
        repo.git("config", *setting.split("="))
    other = Repo.create(tmp_path / "other", {"x": ""}).root
    hostile = {
        "GIT_DIR": f"{other}/.git",
        "GIT_WORK_TREE": str(other),
        "GIT_INDEX_FILE": f"{other}/.git/index",
        "GIT_OBJECT_DIRECTORY": f"{other}/.git/objects",
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        # In this locale, Python cannot follow an editable install into a folder outside ASCII.
        "PYTHONPATH": os.path.dirname(reference_planner.__path__[0]),
    }
    command = [sys.executable, "-m", "reference_planner", "plan", "--json"]
    assert json.loads(subprocess.check_output(command, cwd=repo.root, env=os.environ | hostile)) == expected


@pytest.mark.parametrize(
    "value",
    [
        {"b": "".join(map(chr, range(0x250))) + "\u2028\U0001f600", "a": [1, True, None], "": {}},
        {"\U0001f600": 1, "\uffff": 2},  # RFC 8785 sorts by UTF-16.
        [1.0, 1e21, 1e-7],
    ],
)
def test_a_large_value_is_hashed_as_a_small_one_is(value, monkeypatch):
    monkeypatch.setattr(hashing, "MANY_VALUES", 1)
    assert hashing.hash_of(value) == digest(rfc8785.dumps(value))


def test_a_long_plan_is_printed_as_a_short_one_is(repo, command, monkeypatch):
    repo.write({"pkg/é\t.py": "", "pkg/a.py": ""})
    short = command(repo.root, "plan", "--json")
    monkeypatch.setattr(terminal, "LONG_JSON", 1)
    assert command(repo.root, "plan", "--json") == short


def test_a_folder_that_became_a_link_is_seen_by_the_next_plan(repo):
    assert repo.changes(changed_files=["pkg/a.py"]) == {"pkg/a.py": "file"}
    repo.link("pkg", "tests")
    assert repo.changes(changed_files=["tests/test_a.py", "pkg/test_a.py", "pkg/a.py"]) is None
