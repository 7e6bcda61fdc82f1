import shlex
import sys

import pytest

from conformance import limits
from conformance.cli.configuration import Configuration
from conformance.cli.target import make_target
from conformance.errors import UsageError
from conformance.model.words import Word, escaped
from conformance.words import read_words
from conformance.words.dictionary import unescaped
from conformance.words.sources import files_of

PYTHON = shlex.quote(sys.executable)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return [folder / name for name in files]


def values(words):
    return {word.value for word in words}


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.py", "SKIP = ('vendor/', \"third_party\")  # it's 'not_this'", {"vendor", "third_party"}),
        ("a.py", 'SKIP = "dist out coverage".split()', {"dist", "out", "coverage"}),
        ("a.py", 'SKIP = """\n  dist\n  gen/api\n""".split()', {"dist", "gen/api"}),
        ("a.py", r're.compile(r"(^|/)(gen|proto)/|\.(snap|min\.js)$")', {"gen", "proto", ".snap", ".min.js"}),
        ("a.py", r're.search(r".*_pb2(_grpc)?\.py$", path)', {"_pb2.py", "_pb2_grpc.py"}),
        ("a.py", r're.match(r"^// Made by .* on \d{4}\.$", line)', {"// Made by 7 on 7777."}),
        ("a.py", 'G = ["**/*.gen.{ts,js}", "*.py[co]", "*~"]', {".gen.ts", ".gen.js", ".pyc", ".pyo", "~"}),
        ("a.py", r'if data.startswith(b"\x89PNG"): pass', {"\udc89PNG"}),
        ("a.py", 'git("diff", "--", ":(exclude)*.svg", ":!docs")', {".svg", "docs"}),
        ("a.py", 'if branch.startswith("wip/"): pass', {"refs/heads/wip/"}),
        (
            "a.py",
            "A = 5 * 1024 * 1024\nB = 1 << 12\nC = 2 * 10**4\nD = 250_000",
            {5 << 20, 4096, 20_000, 250_000},
        ),
        ("a.py", "MIB = 1024 ** 2\nLIMIT = 3 * MIB\nMAX_KB = 512", {3 << 20, 512 << 10}),
        (
            "a.js",
            "const skip = /^(?:dist|\\.next)\\//; // don't\nx.endsWith(`.map`)",
            {"dist", ".next", ".map"},
        ),
        (
            "a.py",
            're.sub("^[ab]/", "", fnmatch(tag, "qa[/-]*"))',
            {"a", "b", "refs/heads/qa/", "refs/heads/qa-"},
        ),
        ("a.go", 'var skip = map[string]bool{"testdata": true}\nconst max = 0x4000', {"testdata", 16384}),
        ("a.rb", "SKIP = %w[sorbet tmp]\nnext if path =~ %r{\\Adb/schema}", {"sorbet", "tmp", "db/schema"}),
        ("a.sh", "case $f in vendor/*|*.orig) ;; esac\nfind . -size +2M", {"vendor", ".orig", 2 << 20}),
        ("plan", "#!/usr/bin/env node\n/* 'not_this' */ skip('.turbo')", {".turbo"}),
    ],
)
def test_literals_are_read_in_any_language(tmp_path, name, source, expected):
    found = values(read_words(write(tmp_path, {name: source})))
    assert expected <= found
    assert "not_this" not in found


def test_a_special_case_outranks_more_words_than_a_run_has_room_for(tmp_path):
    noise = "".join(f'plan["key{number}"] = "value{number}"\n' for number in range(limits.WORDS))
    words = read_words(write(tmp_path, {"a.py": noise + 'if path.startswith(("a1", "qux/")): pass\n'}))
    assert Word("qux", f"a.py:{limits.WORDS + 1}") in words[:2]
    assert len(words) == limits.WORDS


@pytest.mark.parametrize(
    "line",
    [
        'API_TOKEN = "hunter22"',
        'connect(password="hunter22")',
        'SECRETS = [\n    "hunter22",\n]',
        'key = os.environ.get("SIGNING_KEY", "hunter22")',
        'url = "postgres://admin:hunter22@db/main"',
        'headers = {"X": "Bearer hunter22"}',
        'x = "ghp_hunter22hunter22"',
        'x = "a9f3Khunter22Zq81LmX0pQ7"',
        'x = "held-hunter22"',
    ],
)
def test_what_looks_like_a_secret_is_skipped(tmp_path, monkeypatch, line):
    monkeypatch.setenv("DEPLOY_TOKEN", "held-hunter22")
    found = values(read_words(write(tmp_path, {"a.py": f"{line}\nSKIP = 'vendor'\n"})))
    assert "vendor" in found
    assert "hunter22" not in repr(found)


@pytest.mark.parametrize(
    ("command", "files", "read"),
    [
        (f"{PYTHON} -m pkg", ["pkg/__init__.py", "pkg/__main__.py", "pkg/deep/rules.py"], 3),
        (f"env PYTHONPATH=src {PYTHON} -m pkg.cli", ["src/pkg/__init__.py", "src/pkg/cli.py"], 2),
        (f"{PYTHON} tools/plan.py --repo .", ["tools/plan.py", "tools/rules.py", "tools/other.py"], 2),
        ("node plan.js --env-file=.env", ["plan.js", "lib/rules.js", ".env"], 2),
        ("sh -c 'exec node plan.js'", ["plan.js", "lib/rules.js"], 2),
    ],
)
def test_the_files_of_a_command_are_those_that_it_names_and_they_load(tmp_path, command, files, read):
    paths = write(tmp_path, dict.fromkeys(files, "import rules\nrequire('./lib/rules')\n"))
    write(tmp_path, {"unrelated.py": "x = 1\n"})
    assert sorted(files_of(make_target(plan_command=command))) == sorted(paths[:read])


def test_a_console_script_leads_to_its_package():
    files = files_of(make_target(command=f"{sys.prefix}/bin/prd-test-scope serve"))
    assert "reference_planner/policy.py" in {"/".join(path.parts[-2:]) for path in files}


def test_copied_files_and_artifacts_are_read_but_not_their_libraries(tmp_path):
    names = [
        "plan.py",
        "helpers/skip.json",
        "dist/main.js",
        "dist/node_modules/x/index.js",
        "dist/secrets.json",
    ]
    paths = write(tmp_path, dict.fromkeys(names, "1\n"))
    config = Configuration(tables={"script": {"copy": {"helpers": "helpers"}}})
    assert (
        files_of(make_target(plan_command="python plan.py", config=config), [tmp_path / "dist"]) == paths[:3]
    )


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n"), ("  ", " \r")])
def test_a_dictionary_comes_first_however_it_was_saved(tmp_path, start, end):
    lines = ["# Ours", 'folder="vendor"', "", r'"\x89PNG \"a\" \\"', 'size@1 = "4096"', '"*.snap"  # why']
    (tmp_path / "d").write_bytes((start + end.join(lines)).encode())
    words = read_words(write(tmp_path, {"a.py": "SKIP = 'own'"}), [tmp_path / "d"])
    assert [word.value for word in words] == ["vendor", '\udc89PNG "a" \\', ".snap", "own", 4096]
    assert words[0].origin.endswith("d:2")


@pytest.mark.parametrize("line", ["vendor", '"open', r'"\q"', "\u201cvendor\u201d"])
def test_a_bad_line_of_a_dictionary_is_named(tmp_path, line):
    with pytest.raises(UsageError, match="d:2: a line must be"):
        read_words([], write(tmp_path, {"d": f'"fine"\n{line}\n'}))


@pytest.mark.parametrize("text", ["caf\u00e9", '\udc89"\\x41\0', "a\nb"])
def test_a_word_survives_its_spelling_in_a_certificate(text):
    assert escaped(text).isascii()
    assert unescaped(escaped(text)) == text
