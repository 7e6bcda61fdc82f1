import json

import pytest


def listed(ran):
    assert ran.status == 0, ran.err
    return [file["path"] for file in json.loads(ran.out)["changed_files"]]


def test_files_are_relative_to_where_they_are_typed(repo, command, tmp_path):
    (tmp_path / "alias").symlink_to(repo.root)
    repo.link("link", "pkg/a.py")
    names = ["a.py", "--json", "../tests/test_a.py", repo.at("link"), tmp_path / "alias/pkg/b.py", "..\\top"]
    ran = command(repo.at("pkg"), "plan", *names)
    assert listed(ran) == ["link", "pkg/a.py", "pkg/b.py", "tests/test_a.py", "top"]


def test_a_file_may_look_like_an_option(repo, command):
    assert listed(command(repo.root, "plan", "--json", "--", "--release")) == ["--release"]


@pytest.mark.parametrize("name", ["../x", "/etc/passwd", "", ".git/config", "C:\\x"])
def test_a_file_outside_the_work_tree_is_refused_in_one_line(repo, command, name):
    ran = command(repo.root, "plan", name)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize(
    "content",
    [
        "pkg/a.py\npkg/é x.py",
        "\ufeffpkg/a.py\r\n\r\n  \r\npkg/é x.py\r\n",
        "pkg/a.py\rpkg/é x.py\r",
        "pkg/a.py\0pkg/é x.py\0",
        'pkg/a.py\n"pkg/\\303\\251 x.py"\n',
        '  ./pkg/a.py \t\n"pkg/é x.py"\n',
        "pkg\\a.py\npkg\\é x.py\n",
    ],
)
def test_lists_as_git_and_people_write_them(repo, command, tmp_path, content):
    (tmp_path / "list").write_bytes(content.encode())
    ran = command(repo.at("tests"), "plan", "--json", "--files-from", tmp_path / "list")
    assert listed(ran) == ["pkg/a.py", "pkg/é x.py"]


def test_gits_own_list_gives_the_same_plan_as_none(repo, command, tmp_path):
    repo.write(dict.fromkeys(["tab\there", 'quo"te', "line\nbreak", " padded ", "日本"], ""))
    repo.git("add", "--all")
    repo.git("diff", "--name-only", "HEAD", f"--output={tmp_path}/list")
    assert json.loads(command(repo.root, "plan", "--json", "--files-from", "../list").out) == repo.plan()


def test_an_empty_list_is_still_a_list(repo, command, tmp_path):
    repo.write({"pkg/a.py": "edited\n"})
    (tmp_path / "list").touch()
    assert listed(command(repo.root, "plan", "--json", "--files-from", "../list")) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [("a.py\n".encode("utf-16"), "UTF-16"), (b"caf\xe9\n", "not valid UTF-8"), (None, "read")],
)
def test_an_unreadable_list_is_refused(repo, command, tmp_path, content, cause):
    if content:
        (tmp_path / "list").write_bytes(content)
    ran = command(repo.root, "plan", "--files-from", "../list")
    assert ran.status == 2
    assert cause in ran.err


@pytest.mark.parametrize(
    ("rival", "base", "offers"),
    [
        ("refs/tags/main", "main", "--base refs/heads/main or --base refs/tags/main"),
        ("refs/tags/main", "main~1", "--base 'refs/heads/main~1' or --base 'refs/tags/main~1'"),
        ("refs/tags/main", "main^{}", "--base 'refs/heads/main^{}' or --base 'refs/tags/main^{}'"),
        ("refs/main", "main", "--base refs/heads/main or --base refs/main"),
        ("refs/remotes/main/HEAD", "main", "--base refs/heads/main or --base refs/remotes/main/HEAD"),
        ("refs/heads/up/main", "up/main", "--base refs/heads/up/main or --base refs/remotes/up/main"),
        ("refs/tags/HEAD", "HEAD", "--base refs/tags/HEAD or a full commit id"),
        ("refs/heads/ID", "ID", "--base refs/heads/ID or a full commit id"),
    ],
)
def test_an_ambiguous_base_is_refused_with_its_meanings(repo, command, rival, base, offers):
    repo.commit()
    short_id = repo.git("rev-parse", "--short", "HEAD~1")
    rival, base, offers = (text.replace("ID", short_id) for text in (rival, base, offers))
    repo.git("config", "core.warnAmbiguousRefs", "false")
    for ref in ("refs/remotes/up/main", rival):
        repo.git("update-ref", ref, "HEAD")
    refusal = (2, "", f'prd-test-scope: the base "{base}" is ambiguous: give {offers}\n')
    assert command(repo.root, "plan", "--base", base) == refusal
    assert command(repo.root, "accept", "outcome.json", "--base", base) == refusal


def test_a_full_name_settles_an_ambiguous_base_and_the_wire_follows_git(repo, command):
    repo.git("checkout", "--quiet", "-b", "work")
    repo.commit({"pkg/a.py": "broken\n"})
    for tag in ("main", "HEAD"):
        repo.git("update-ref", f"refs/tags/{tag}", "refs/heads/work")
    assert listed(command(repo.root, "plan", "--json", "--base", "refs/heads/main")) == ["pkg/a.py"]
    assert listed(command(repo.root, "plan", "--json", "--base", "work")) == []
    assert repo.changes(base="main") == {}
