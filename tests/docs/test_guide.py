"""Runs the commands of every page, in a folder that has only the fixtures."""

import os
import shlex
import shutil
import socket
import sys
from typing import NamedTuple

import pytest

from tests.conformance.drawing import tiny_profile
from tests.docs.pages import PAGES, TOP, commands_of, run_commands, write_named_blocks

needs_node = pytest.mark.skipif(
    not (shutil.which("node") and shutil.which("openssl")), reason="needs Node.js and openssl on PATH"
)
CERTIFIED = ("SIGNED", "VERIFIED", "not for patched", "exit code 6")
AUTHOR = {f"GIT_{who}_{what}": "reader" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
needs_jest = pytest.mark.skipif(not os.environ.get("SELECTOR_NODE_MODULES"), reason="needs Jest")
# The last of a repeated option counts.
SMOKE = 'conformance() { command conformance "$@" --profile smoke; }'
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
        """printf '#!/bin/sh\\nexec python %s "$@"' "$PWD/sieve.py" > bin/ai-collab; chmod +x bin/*""",
    ),
    "docs/architecture.md": Walk(("caught ",)),
    "docs/cases.md": Walk(("2 passed",)),
    "docs/audit.md": Walk(
        ("audit.html",),
        f"{PROJECT}popd; mkdir bin; PATH=$PWD/bin:$PATH\n"
        "printf '#!/bin/sh\\nexec reference-executor serve --learn' > bin/my-executor; chmod +x bin/*",
    ),
    "docs/certify.md": Walk(
        ("FAILED execute.structural-expansion", "exit code 1", "The workspace is in kept", *CERTIFIED),
        marks=(pytest.mark.nightly, needs_node),
    ),
    "docs/fuzzing.md": Walk(
        ("Report: conformance-report", "no rule broke"),
        """
        echo 'import "./fixtures/node_starter/executor.mjs"' > my-executor.mjs
        mkdir corpus; cp top/tests/conformance/report/format_1/failures/*.json corpus/CASE.json
        conformance() {
          case $1 in fuzz) set -- "$@" --for 10s --profile smoke ;; run) set -- "$@" --profile smoke ;; esac
          command conformance "$@"
        }
        """,
        marks=(pytest.mark.nightly, needs_node),
    ),
    "docs/gate.md": Walk(
        (
            *("LEARNED", "Certificate: last-release", "FAILED plan.exact-changes/untracked-file-missing"),
            *("The suite found plan.exact-changes", "REGRESSION", "REMOVED plan.exact-changes"),
            *("known failure", "Certificate: conformance-report"),
        )
    ),
    "docs/planner.md": Walk(("Strategy: none",), "git init -q project; cd project", marks=()),
    "docs/reports.md": Walk(
        ("site/index.html",),
        "for to in last-release conformance-report; do cp -R top/tests/conformance/report/format_1 $to; done",
        marks=(),
    ),
    "docs/runtimes.md": Walk(("LEARNED outcome.status", "PASS prd_test_scope.py + sieve.py", "+ sieve ")),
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
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    code, printed = run_commands(page, tmp_path, walk.prelude, PORT=str(port), **AUTHOR)
    # A server's log holds megabytes from a test that is noisy on purpose.
    print("\n".join(dict.fromkeys(printed.splitlines())))
    assert (code, [words for words in walk.shown if words not in printed]) == (0, [])


# In place of `release`, which takes minutes, a profile of two cases earns the certificate.
QUICKLY = """
import sys
from conformance.cli import main
from conformance.report import eligibility
eligibility.PROFILES += ("tiny",)
main(sys.argv[1:] + "--registry registry --profile tiny --jobs 1".split() * (sys.argv[1] == "run"))
"""


@needs_node
def test_the_guide_leads_from_a_build_to_a_verified_certificate(tmp_path):
    pytest.importorskip("securesystemslib")
    (tmp_path / "fixtures").symlink_to(TOP / "fixtures")
    tiny_profile(tmp_path, ("everyday", "pytest-everyday-supplied", 1), ("scoped-runs", "no-remote", 1))
    stand_in = f'conformance() {{ {shlex.join([sys.executable, "-c", QUICKLY])} "$@"; }}'
    steps = (TOP / "docs/certify.md").read_text("utf-8").partition("\n## Write an executor")[0]
    (tmp_path / "page.md").write_text(steps, "utf-8")
    code, printed = run_commands(tmp_path / "page.md", tmp_path, stand_in)
    assert (code, [words for words in CERTIFIED if words not in printed]) == (0, []), printed
