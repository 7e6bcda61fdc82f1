import json
import shlex
import shutil
import socket
import sys

import pytest

from tests.conformance.drawing import tiny_profile
from tests.docs.pages import TOP, run_commands

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and shutil.which("openssl")), reason="needs Node.js and openssl on PATH"
)
# In place of `release`, which takes minutes, a profile of two cases earns the certificate.
QUICKLY = """
import sys
from conformance.cli import main
from conformance.report import certificate
certificate.PROFILES += ("tiny",)
main(sys.argv[1:] + "--registry registry --profile tiny --jobs 1".split() * (sys.argv[1] == "run"))
"""
CERTIFIED = ["SIGNED", "VERIFIED", "not for patched", "exit code 6"]


def test_the_guide_leads_from_a_build_to_a_verified_certificate(tmp_path):
    pytest.importorskip("securesystemslib")
    (tmp_path / "fixtures").symlink_to(TOP / "fixtures")
    tiny_profile(tmp_path, ("everyday", "pytest-everyday-supplied", 1), ("scoped-runs", "no-remote", 1))
    stand_in = f'conformance() {{ {shlex.join([sys.executable, "-c", QUICKLY])} "$@"; }}'
    steps = (TOP / "docs/certify.md").read_text("utf-8").partition("\n## Write an executor")[0]
    (tmp_path / "page.md").write_text(f"```sh\n{stand_in}\n```\n{steps}", "utf-8")
    code, printed = run_commands(tmp_path / "page.md", tmp_path)
    assert (code, [words for words in CERTIFIED if words not in printed]) == (0, []), printed


@pytest.mark.nightly
def test_all_of_the_guide_works_as_it_is_written(tmp_path):
    (tmp_path / "fixtures").symlink_to(TOP / "fixtures")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    code, printed = run_commands("docs/certify.md", tmp_path, PORT=str(port))
    # The server's log holds megabytes from a test that is noisy on purpose.
    print("\n".join(dict.fromkeys(printed.splitlines())))
    assert code == 0
    shown = ["FAILED execute.structural-expansion", "exit code 1", *CERTIFIED]
    assert [words for words in shown if words not in printed] == []
    assert list((tmp_path / "kept").rglob(".git"))
    report = json.loads((tmp_path / "conformance-report/report.json").read_bytes())
    assert (report["verdict"], report["setup"]["transport"]) == ("pass", "url")
    assert not list((tmp_path / "workspaces").iterdir())
