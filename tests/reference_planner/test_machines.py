"""Other people's machines: containers, file systems, filters and versions of git."""

import os
import shutil
import subprocess
import sys
import tempfile

import pytest

from reference_planner import checkout
from reference_planner.cli import main
from reference_planner.git import OLDEST_GIT, GitError
from tests.reference_planner.repos import FILES, POLICY


@pytest.fixture
def wrap_git(tmp_path, monkeypatch):
    """Put a shell script in git's place. In it, `git` is the real one."""

    def wrap(script):
        wrapper = tmp_path / "bin/git"
        wrapper.parent.mkdir()
        wrapper.write_text(f'#!/bin/sh\nPATH="${{PATH#*:}}"\n{script}\n')
        wrapper.chmod(0o755)
        monkeypatch.setenv("PATH", str(wrapper.parent), prepend=os.pathsep)

    return wrap


def counted(settings):
    variables = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def handed_down(settings):
    return {"GIT_CONFIG_PARAMETERS": " ".join(f"'{key}'='{value}'" for key, value in settings.items())}


@pytest.mark.parametrize("spelling", [counted, handed_down])
def test_only_safe_directory_is_taken_from_variables(repo, tmp_path, monkeypatch, wrap_git, spelling):
    repo.write({"new.py": ""})
    repo.at("pkg/a.py").chmod(0o755)
    expected = repo.plan()
    wrap_git('GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec git "$@"')
    with pytest.raises(GitError, match=r"safe\.directory"):
        repo.plan()
    (tmp_path / "ignore").write_text("*\n")
    hiding = {"core.excludesFile": f"{tmp_path}/ignore", "core.fileMode": "false"}
    for name, value in spelling(hiding | {"Safe.Directory": str(repo.root.resolve())}).items():
        monkeypatch.setenv(name, value)
    assert repo.plan() == expected


@pytest.mark.parametrize("count", ["", "x", "-1", "999999999999"])
def test_malformed_settings_in_variables_make_no_difference(repo, monkeypatch, count):
    monkeypatch.setenv("GIT_CONFIG_COUNT", count)
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'open")
    assert repo.changes() == {}


@pytest.mark.parametrize("bits", [0o644, 0o755])
@pytest.mark.parametrize("touched", [0, 30])
def test_without_modes_the_index_has_them(repo, bits, touched):
    files = FILES | {f"more/{number}": "" for number in range(touched)}
    repo.at("pkg/b.py").chmod(0o755)
    repo.commit(files)
    repo.git("config", "core.fileMode", "off")
    for path in [*files, POLICY]:
        repo.at(path).chmod(bits)
        os.utime(repo.at(path), (1, 1))
    assert repo.plan()["strategy"] == "none"
    repo.git("update-index", "--chmod=+x", "pkg/a.py")
    repo.write({"pkg/b.py": "edited\n"})
    assert list(repo.changes()) == ["pkg/a.py", "pkg/b.py"]


def test_without_links_a_file_holds_the_target(repo):
    repo.link("link", "pkg/a.py")
    repo.commit()
    clone = repo.clone("clone", "--config=core.symlinks=false")
    os.utime(clone.at("link"), (1, 1))
    assert clone.changes() == {}
    clone.write({"link": "pkg/b.py"})
    assert clone.changes() == {"link": "file"}


def test_without_case_another_spelling_is_the_same_file(repo, monkeypatch):
    """A hard link stands in for a file system that answers to both names."""
    monkeypatch.setattr(checkout, "folds_case", lambda _: True)
    repo.git("config", "core.ignoreCase", "true")
    if not repo.at("pkg/A.py").exists():
        repo.at("pkg/A.py").hardlink_to(repo.at("pkg/a.py"))
    assert repo.changes() == {}


def test_ignore_case_folds_ignore_rules_but_hides_no_file_of_its_own(repo):
    if repo.at("PKG").exists():
        pytest.skip("this file system has no case")
    repo.commit({".gitignore": "*.log\n!keep.LOG\n", ":(top)x": ""})
    repo.git("config", "core.ignoreCase", "true")
    assert repo.changes() == {}
    repo.write(dict.fromkeys(["pkg/A.py", "PKG/b.py", ":(top)X", "RUN.LOG", "keep.log", ".GIT/x"], ""))
    assert list(repo.changes()) == [".GIT/x", ":(top)X", "PKG/b.py", "keep.log", "pkg/A.py"]


@pytest.mark.parametrize(
    "clean",
    [
        "echo %f >> log; tr A-Z a-z",
        'touch "$(git rev-parse --show-toplevel)/stamp"; git add stamp; tr A-Z a-z',
        "./tools/clean.sh",
    ],
)
def test_a_clean_filter_decides_what_changed_and_writes_nothing_here(repo, tmp_path, monkeypatch, clean):
    repo.write({"tools/clean.sh": "#!/bin/sh\ndate >> tools/log\ntr A-Z a-z\n", "log": ""})
    repo.at("tools/clean.sh").chmod(0o755)
    repo.commit({".gitattributes": "pkg/* filter=lower.case\n"})
    repo.git("config", "filter.lower.case.clean", clean)
    repo.git("config", "filter.lower.case.required", "true")
    repo.write({"pkg/a.py": "A = 1\n"})
    os.utime(repo.at(".git/index"), (1, 1))  # Git now reads even the files that look unchanged.
    (scratch := tmp_path / "100%f it's").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    before = repo.snapshot()
    assert repo.changes() == {}
    assert (repo.snapshot(), os.listdir(scratch)) == (before, [])
    repo.write({"pkg/b.py": "B = 2\n"})
    assert repo.changes() == {"pkg/b.py": "file"}


def test_a_filter_that_fails_leaves_the_file_changed(repo):
    repo.commit({".gitattributes": "pkg/* filter=broken\n"})
    repo.git("config", "filter.broken.clean", "false")
    repo.git("config", "filter.broken.required", "true")
    repo.write({"pkg/a.py": "A = 1\n"})
    assert repo.changes() == {"pkg/a.py": "file"}


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs Git LFS")
def test_git_lfs_stores_nothing(repo):
    repo.git("config", "filter.lfs.process", "git-lfs filter-process")
    repo.commit({".gitattributes": "*.bin filter=lfs -text\n", "same.bin": "1", "edited.bin": "2"})
    repo.remove(".git/hooks")
    repo.write({"edited.bin": "3"})
    os.utime(repo.at("same.bin"), (1, 1))
    before = repo.snapshot()
    assert repo.changes() == {"edited.bin": "file"}
    assert repo.snapshot() == before


def test_a_git_that_is_too_old_is_named(repo, command, wrap_git):
    """The wrapper answers as git 2.24.0 does."""
    wrap_git(
        'case "$*" in *" version") echo git version 2.24.0;;\n'
        '*) git "$@" | sed s/^sha1$/--show-object-format/;; esac'
    )
    message = "prd-test-scope: git 2.25 or later is needed, and this is git version 2.24.0\n"
    assert command(repo.root, "plan") == (2, "", message)


@pytest.mark.nightly
@pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba, to install other gits")
@pytest.mark.parametrize("package", [f"git={OLDEST_GIT}.0", "git"], ids=["oldest", "newest"])
def test_smoke_passes_with_another_git(package, tmp_path, monkeypatch):
    prefix = tmp_path / "git"
    install = ["micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge"]
    subprocess.run([*install, package], check=True)
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=os.pathsep)
    assert shutil.which("git") == str(prefix / "bin/git")
    smoke = [sys.executable, "-m", "conformance", "run", "--profile=smoke", "--seed=1", "--jobs=1"]
    done = subprocess.run([*smoke, "--reference"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_windows_is_pointed_to_wsl(monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(os, "name", "nt")
        status = main(["plan"])
    out, err = capsys.readouterr()
    assert (status, out, err.count("\n"), "WSL" in err) == (2, "", 1, True)
