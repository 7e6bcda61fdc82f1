import json

import pytest

from tests.reference_planner.repos import POLICY, Repo, config


def test_a_fitting_policy_has_no_warnings(repo, command):
    repo.commit({"tests/conftest.py": "def test_data(): ...\n", "tests/helpers.py": "x = 1\n"})
    assert command(repo.at("pkg"), "validate") == (0, f"{POLICY} is valid. Scoping is on.\n", "")


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        ({POLICY: config(core_paths=["pkg", "./pkg"])}, '"./pkg" in core_paths matches no file; leave out'),
        ({POLICY: config(test_patterns=["test_*.py", "*.t"])}, '"*.t" in test_patterns matches no file'),
        ({POLICY: config(fallback=["make test"])}, "give each word as its own string"),
        ({POLICY: '{"test_scope": {"enabled": true}}'}, '"test_scope" is ignored'),
        ({POLICY: '{"verification": {"testScope": {}}}'}, '"verification.testScope" is ignored'),
        ({"app/tests.py": ""}, "app/tests.py looks like a test"),
        ({"web/a.spec.tsx": ""}, "web/a.spec.tsx looks like a test"),
        ({"tests/check_b.py": "def test_b(): ...\n"}, "tests/check_b.py looks like a test"),
    ],
)
def test_each_warning(repo, command, files, warning):
    repo.commit(files)
    (only,) = json.loads(command(repo.root, "validate", "--json").out)["warnings"]
    assert warning in only


def test_an_ignored_policy_is_pointed_out(tmp_path, command):
    Repo.create(tmp_path, {".gitignore": ".prd_plugin\n", POLICY: config()})
    assert "git ignores it" in command(tmp_path, "validate").out


def test_outside_git_the_disk_is_searched(tmp_path, command):
    Repo(tmp_path).write({POLICY: config(), "a/tests.py": "", "node_modules/x/tests.py": ""})
    out = command(tmp_path / "a", "validate").out
    assert "a/tests.py looks like a test" in out
    assert "node_modules" not in out
