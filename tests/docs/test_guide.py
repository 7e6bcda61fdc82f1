"""Runs the commands of every page, in a folder that has only the fixtures."""

import os
import shlex
import shutil
import sys
from importlib.util import find_spec
from typing import NamedTuple

import pytest

from tests.conformance.drawing import tiny_profile
from tests.docs.pages import (
    PAGES,
    TOP,
    commands_of,
    free_port,
    run_commands,
    section,
    unseen,
    write_named_blocks,
)

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js on PATH")
needs_signing = pytest.mark.skipif(
    not (shutil.which("openssl") and find_spec("securesystemslib")), reason="needs openssl and the extra sign"
)
needs_cosign = pytest.mark.skipif(not shutil.which("cosign"), reason="needs cosign on PATH")
GUIDES = ("docs/gate.md", "docs/certify.md", "docs/fuzzing.md")
AUTHOR = {f"GIT_{who}_{what}": "reader" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
needs_jest = pytest.mark.skipif(not os.environ.get("SELECTOR_NODE_MODULES"), reason="needs Jest")
# The last of a repeated option counts.
SMOKE = 'conformance() { command conformance "$@" --profile smoke; }'
# tests/test_installs.py earns the reference's certificate, and .ci/run runs all the tests.
SHORTENED = """
.venv/bin/conformance() { command .venv/bin/conformance "$@" --profile smoke; }
.venv/bin/tox() { command .venv/bin/tox -- tests/test_nights.py; }
"""
# In place of `release`, which takes minutes, a profile of a few cases earns the certificate.
TINY_RELEASE = """
import sys
from conformance.cli import main
from conformance.report import model
model.CERTIFYING_PROFILES += ("tiny",)
main(sys.argv[2:] + ["--registry", sys.argv[1], "--profile", "tiny", "--jobs", "1"])
"""
CERTIFYING = f"""
registry=$PWD/registry
conformance() {{
  case "$*" in
    run*--valid-for*) {shlex.join([sys.executable, "-c", TINY_RELEASE])} "$registry" "$@" ;;
    *) command conformance "$@" ;;
  esac
}}
"""
TINY_ENTRIES = (("everyday", "pytest-everyday-own", 1), ("core-runs", "no-remote", 1))
SIEVE = f"cp {shlex.quote(str(TOP))}/fixtures/runtimes/sieve/*.* .; mv command.toml conformance.toml"
SIGNED = """
echo 1 > app.tgz; conformance run --valid-for 1d --artifact app.tgz
openssl genpkey -algorithm ed25519 -out release.pem; openssl pkey -in release.pem -pubout -out release.pub.pem
conformance sign conformance-report/certificate.json --key release.pem --output certificate.dsse.json
"""
SCRIPT = """
cp fixtures/planner_scripts/flat.py prd_test_scope.py
echo 'plan-command = "python prd_test_scope.py --json"' > conformance.toml
"""
STORED = "for to in last-release conformance-report; do cp -R top/tests/conformance/report/format_1 $to; done"
PROJECT = """
git init -q path/to/project; pushd path/to/project
printf '__pycache__/\\n.pytest_cache/\\n' > .gitignore
for name in cart price; do
  printf 'def total():\\n    return 1\\n' > $name.py
  printf 'import %s\\ndef test_it():\\n    assert %s.total() == 1\\n' $name $name > test_$name.py
done
git add .; git commit -qm "Add a shop"
printf 'def total():\\n    return 2 - 1\\n' > price.py; git commit -qam "Change the price"
"""


class Walk(NamedTuple):
    shown: tuple[str, ...] = ()
    """What the commands must print, beside ending well."""
    prelude: str = ""
    """What the page takes its reader to have."""
    marks: tuple[pytest.MarkDecorator, ...] = (pytest.mark.nightly,)


WALKS = {
    "README.md": Walk(
        ("level wire", "congratulations", "PASS prd_test_scope.py", "PASS prd_test_scope.py + ai-collab"),
        "git clone -q top clone; cd clone; cp fixtures/runtimes/sieve/*.py .\n"
        "mkdir bin; PATH=$PWD/bin:$PATH\n"
        """printf '#!/bin/sh\\nexec python %s "$@"' "$PWD/sieve.py" > bin/ai-collab; chmod +x bin/*\n"""
        f"{SMOKE}\n{SHORTENED}",
    ),
    "docs/against.md": Walk(("site/index.html",), STORED, marks=()),
    "docs/architecture.md": Walk(("caught ",)),
    "docs/cases.md": Walk(("2 passed",)),
    "docs/audit.md": Walk(
        ("audit.html", "reference-executor verify", "PASS prd_test_scope.py"),
        f"{SCRIPT}{PROJECT}popd; mkdir bin; PATH=$PWD/bin:$PATH\n"
        "printf '#!/bin/sh\\nexec reference-executor serve --learn' > bin/my-executor; chmod +x bin/*",
    ),
    "docs/certificates.md": Walk(
        ("  -", "Verified OK"),
        f"{CERTIFYING}{SIEVE}{SIGNED}",
        marks=(pytest.mark.nightly, needs_signing, needs_cosign),
    ),
    "docs/certify.md": Walk(prelude=CERTIFYING, marks=(pytest.mark.nightly, needs_signing)),
    "docs/ci.md": Walk(("PASS prd_test_scope.py", " passed"), SCRIPT),
    "docs/fuzzing.md": Walk(),
    "docs/gate.md": Walk(),
    "docs/planner.md": Walk(("Strategy: none",), "git init -q project; cd project", marks=()),
    "docs/reports.md": Walk(("by-hand.json has",), STORED, marks=()),
    "docs/runtimes.md": Walk(
        ("LEARNED outcome.status", "+ sieve ", "TRIED"), "cp fixtures/runtimes/sieve/*.py ."
    ),
    "docs/scoreboard.md": Walk(
        ("FAILED execute.safe-selection",),
        "ln -s top/docs .; rm fixtures; mkdir -p fixtures/selector_adapters\n"
        'ln -s "$SELECTOR_NODE_MODULES" fixtures/selector_adapters/node_modules',
        marks=(pytest.mark.nightly, needs_jest),
    ),
    "docs/verify.md": Walk(("Passed",), PROJECT),
    "fixtures/node_starter/README.md": Walk(
        ("PASS",),
        f"rm fixtures; mkdir fixtures; cp -R top/fixtures/node_starter fixtures; {SMOKE}",
        marks=(pytest.mark.nightly, needs_node),
    ),
    "fixtures/script_shim/README.md": Walk(("PASS",), SMOKE),
}
# These have tests of their own, in this folder.
ELSEWHERE = {"docs/executors.md", "docs/registry.md", "docs/selectors.md"}
NAMES = [
    name for page in PAGES if commands_of(page) and (name := str(page.relative_to(TOP))) not in ELSEWHERE
]


@pytest.mark.parametrize("page", [pytest.param(name, marks=WALKS.get(name, Walk()).marks) for name in NAMES])
def test_the_commands_work_as_they_are_written(page, tmp_path):
    walk = WALKS.get(page, Walk())
    (tmp_path / "top").symlink_to(TOP)
    (tmp_path / "fixtures").symlink_to(TOP / "fixtures")
    write_named_blocks(page, tmp_path)
    tiny_profile(tmp_path, *TINY_ENTRIES)
    code, printed = run_commands(page, tmp_path, walk.prelude, PORT=free_port(), **AUTHOR)
    # A server's log holds megabytes from a test that is noisy on purpose.
    print("\n".join(dict.fromkeys(printed.splitlines())))
    assert (code, [words for words in walk.shown if words not in printed]) == (0, [])
    assert page not in GUIDES or unseen(page, printed) == []


@needs_signing
def test_the_guide_leads_from_a_build_to_a_verified_certificate(tmp_path):
    tiny_profile(tmp_path, *TINY_ENTRIES)
    steps = section("docs/certify.md", "## 4. Earn the certificate", tmp_path)
    code, printed = run_commands(steps, tmp_path, f"{CERTIFYING}{SIEVE}")
    assert (code, unseen(steps, printed)) == (0, []), printed
