"""The changed files, in the git states that the contract names."""

import os
import random

import pytest

from tests.reference_planner.repos import FILES, POLICY, Repo, config


def test_edits_additions_deletions_and_renames(repo):
    repo.write({"pkg/a.py": "a = 2\n", "new/deep/c.py": ""})
    repo.git("mv", "pkg/b.py", "pkg/moved.py")
    assert repo.changes() == {
        "new/deep/c.py": "file",
        "pkg/a.py": "file",
        "pkg/b.py": None,
        "pkg/moved.py": "file",
    }


def test_a_new_file_may_be_named_like_a_record_of_the_index(repo):
    names = {"160000 abc 0\tsub": "file", "? x": "file"}
    repo.write(dict.fromkeys(names, ""))
    assert repo.changes() == names


def test_a_touched_file_is_unchanged(repo):
    os.utime(repo.at("pkg/a.py"), (1, 1))
    assert repo.plan()["strategy"] == "none"


def test_only_the_owners_execute_bit_is_a_change(repo):
    repo.at("pkg/a.py").chmod(0o744)
    repo.at("pkg/b.py").chmod(0o655)
    assert repo.changes() == {"pkg/a.py": "executable"}


def test_what_was_staged_and_then_undone_is_unchanged(repo):
    repo.write({"pkg/a.py": "staged\n", "gone.py": ""})
    repo.git("add", "--all")
    repo.write(FILES)
    repo.remove("gone.py")
    assert repo.changes() == {}


def test_a_file_removed_only_from_the_index_is_compared_even_if_ignored(repo):
    repo.git("rm", "--cached", "pkg/a.py", "pkg/b.py")
    repo.write({".git/info/exclude": "pkg\n", "pkg/b.py": "edited\n"})
    assert repo.changes() == {"pkg/b.py": "file"}


def test_ignored_files_count_only_if_the_index_has_them(repo):
    repo.commit({".gitignore": "*.py\n"})
    repo.write({"pkg/a.py": "edited\n", "ignored.py": "", "forced.py": "", "intended.py": ""})
    repo.git("add", "--force", "forced.py")
    repo.git("add", "--force", "--intent-to-add", "intended.py")
    assert list(repo.changes()) == ["forced.py", "intended.py", "pkg/a.py"]


def test_a_conflict_is_judged_by_the_disk(repo):
    repo.git("switch", "--create", "other")
    repo.commit({"pkg/a.py": "theirs\n", "pkg/b.py": "theirs\n"})
    repo.git("switch", "main")
    repo.remove("pkg/b.py")
    repo.commit({"pkg/a.py": "ours\n"})
    repo.git("merge", "other", check=False)
    assert repo.changes() == {"pkg/a.py": "file", "pkg/b.py": "file"}
    repo.write({"pkg/a.py": "ours\n"})
    repo.remove("pkg/b.py")
    assert repo.changes() == {}


def test_a_folder_replaced_by_a_link_to_its_copy_is_deleted(repo):
    repo.at("pkg").rename(repo.root.parent / "copy")
    repo.link("pkg", "../copy")
    assert repo.changes() == {"pkg": "symlink", "pkg/a.py": None, "pkg/b.py": None}


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_index_flag_does_not_hide_an_edit(repo, flag):
    repo.git("update-index", flag, "pkg/a.py", "pkg/b.py")
    repo.write({"pkg/a.py": "edited\n"})
    assert repo.changes() == {"pkg/a.py": "file"}


NAMES = ["-x", '"q"', "? x", "a\nb", "a\tb", "a\\b", "cr\r", " s ", ":(top)x", "*", "日本", "😀", "\uffee"]


def test_odd_names_are_listed_in_code_point_order(repo):
    repo.commit(dict.fromkeys(NAMES, "old\n"))
    repo.write(dict.fromkeys(NAMES, "edited\n") | {f"new/{name}": "" for name in NAMES})
    assert list(repo.changes()) == sorted([*NAMES, *(f"new/{name}" for name in NAMES)], key=str.encode)


def test_line_endings_are_compared_as_git_does(repo):
    repo.commit({".gitattributes": "* text\n*.bin -text\n", "x.bin": "x\n"} | dict.fromkeys(NAMES, "x\n"))
    repo.git("config", "core.safecrlf", "true")
    repo.write({"x.bin": "x\r\n", "pkg/a.py": "a = 2\r\n"} | dict.fromkeys(NAMES, "x\r\n"))
    assert list(repo.changes()) == ["pkg/a.py", "x.bin"]


def test_a_name_that_is_not_utf8_matters_only_when_it_changes(repo):
    try:
        repo.commit({"caf\udce9": "old\n"})
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    os.utime(repo.at("caf\udce9"), (1, 1))
    assert repo.changes() == {}
    repo.remove("caf\udce9")
    assert repo.changes() is None


@pytest.mark.parametrize("place", ["vendor/lib", "pkg/a.py"])
@pytest.mark.parametrize("files", [{}, {"x": ""}])
def test_an_untracked_nested_repository_is_unknown(repo, place, files):
    repo.remove(place)
    Repo.create(repo.at(place), files)
    assert repo.changes() is None


def test_an_ignored_nested_repository_is_not_looked_at(repo):
    repo.commit({".gitignore": "vendor/\n"})
    Repo.create(repo.at("vendor/lib"), {"x": ""})
    assert repo.changes() == {}


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read everything")
@pytest.mark.parametrize("path", ["new", "new/x.py"])
def test_what_cannot_be_read_is_unknown(repo, path):
    repo.write({"new/x.py": ""})
    repo.at(path).chmod(0)
    changes = repo.changes()
    repo.at(path).chmod(0o700)
    assert changes is None


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_sparse_checkout(repo, index):
    repo.commit({"pkg/b.py": "second\n"})
    repo.git("sparse-checkout", "set", "--cone", index, "tests", ".prd_plugin")
    assert not repo.at("pkg").exists()
    assert repo.changes() == {}
    assert repo.changes(base="HEAD~") is None
    assert repo.changes(changed_files=["pkg/a.py"]) == {"pkg/a.py": None}
    repo.remove("tests/test_a.py")
    repo.write({"pkg/a.py": "put back\n"})
    assert repo.changes() == {"pkg/a.py": "file", "tests/test_a.py": None}


def test_a_folder_that_was_deleted_outside_a_sparse_index_is_seen(repo):
    repo.commit({"far/away/gone.txt": "old\n"})
    repo.git("rm", "-r", "far")
    repo.commit()
    repo.git("sparse-checkout", "set", "--cone", "--sparse-index", "tests", ".prd_plugin")
    assert repo.changes(base="HEAD~") == {"far/away/gone.txt": None}


def test_a_policy_left_out_by_a_sparse_checkout_is_missing_but_not_changed(repo):
    repo.git("sparse-checkout", "set", "--cone", "pkg")
    assert repo.reasons() == ["disabled"]


@pytest.fixture
def parent(repo, tmp_path):
    inner = Repo.create(tmp_path / "inner", {"deep.txt": "1\n"})
    library = Repo.create(tmp_path / "library", {"lib.py": "1\n", ".gitignore": "*.log\n"})
    for outer, source, path in ((library, inner, "inner"), (repo, library, "sub")):
        outer.git("submodule", "add", source.root, path)
        outer.git("config", "--file=.gitmodules", f"submodule.{path}.ignore", "all")
        outer.commit()
    repo.git("submodule", "update", "--init", "--recursive")
    Repo(repo.at("sub")).git("config", "status.showUntrackedFiles", "no")
    return repo


SUBMODULE_CHANGES = {
    "edited": lambda repo: repo.write({"sub/lib.py": "22\n"}),
    "untracked": lambda repo: repo.write({"sub/new.py": ""}),
    "nested edit": lambda repo: repo.write({"sub/inner/deep.txt": "22\n"}),
    "another commit": lambda repo: Repo(repo.at("sub")).commit(),
    "deleted": lambda repo: repo.remove("sub"),
    "removed": lambda repo: repo.git("rm", "sub"),
    "added": lambda repo: repo.git("submodule", "add", repo.root.parent / "inner", "second"),
}


@pytest.mark.parametrize("change", SUBMODULE_CHANGES)
def test_a_changed_submodule_is_unknown_whatever_git_is_told_to_ignore(parent, change):
    SUBMODULE_CHANGES[change](parent)
    assert parent.changes() is None
    assert parent.changes(changed_files=["pkg/a.py"]) == {"pkg/a.py": "file"}


def test_a_clean_or_absent_submodule_is_unchanged(parent):
    parent.write({"sub/build.log": ""})
    parent.git("update-index", "--cacheinfo", f"160000,{'1' * 40},sub")
    assert parent.changes() == {}
    assert parent.clone("fresh").changes() == {}


PLACES = ["a", "a/b", "a/b/c", "a.x", "d", "d/e"]


def on_disk(repo):
    found = {}
    for path in PLACES:
        place = repo.at(path)
        if any(above.is_symlink() for above in place.parents):
            continue
        if place.is_symlink():
            found[path] = ("symlink", os.readlink(place))
        elif place.is_file():
            found[path] = ("executable" if place.stat().st_mode & 0o100 else "file", place.read_text())
    return found


def disturb(repo, draw):
    path = draw.choice(PLACES)
    for above in reversed(repo.at(path).parents):
        if above.is_relative_to(repo.root) and (above.is_symlink() or not above.is_dir()):
            above.unlink(missing_ok=True)
            above.mkdir()
    repo.remove(path)
    kind = draw.choice(["file", "file", "executable", "symlink", "nothing"])
    if kind == "symlink":
        repo.link(path, draw.choice(["d", "one"]))
    elif kind != "nothing":
        repo.write({path: draw.choice(["", "one", "two"])})
        repo.at(path).chmod(0o755 if kind == "executable" else 0o644)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PLANNER_WALKS", 4))))
def test_a_random_walk_agrees_with_a_plain_comparison_of_the_disk(tmp_path, seed):
    draw = random.Random(seed)
    repo = Repo.create(
        tmp_path.resolve(), {POLICY: config()}, f"--object-format={['sha1', 'sha256'][seed % 2]}"
    )
    committed = {}
    for _ in range(40):
        disturb(repo, draw)
        staging = [
            ["add", "-A"],
            ["add", "-N", "."],
            ["rm", "-rf", "--cached", "a"],
            ["reset"],
            None,
            "commit",
        ]
        if (action := draw.choice(staging)) == "commit":
            repo.commit()
            committed = on_disk(repo)
        elif action:
            repo.git(*action, check=False)
        now = on_disk(repo)
        different = [path for path in PLACES if now.get(path) != committed.get(path)]
        assert repo.changes() == {path: now.get(path, [None])[0] for path in different}
