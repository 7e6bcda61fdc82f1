"""Each way to attach an executor works as the manual shows it."""

import re

import pytest

from tests.conformance.drawing import report_in, tiny_profile
from tests.conformance.ecosystems.truth import require
from tests.docs.pages import TOP, blocks, free_port, run_commands, write_named_blocks

TEXT = (TOP / "docs/executors.md").read_text("utf-8")
SECTIONS = re.split(r"\n#{1,3} ", TEXT)
EXAMPLES = {section.partition("\n")[0]: section for section in SECTIONS if "```sh\n" in section}
# The last --profile counts, so a few cases take the place of `smoke`, which `tox -e real` plays in full.
QUICKLY = 'conformance() { command conformance "$@" --registry registry --profile tiny --jobs 1; }'
IN_CI = ("An MCP server with other tools", "A service with an index")


@pytest.mark.parametrize(
    "title", [pytest.param(title, marks=() if title in IN_CI else pytest.mark.nightly) for title in EXAMPLES]
)
def test_the_example_passes(title, tmp_path):
    example = EXAMPLES[title]
    if "--mcp" in example:
        pytest.importorskip("mcp")
    if is_cargo := "cargo" in example:
        require("cargo")
    tiny_profile(tmp_path, ("breaking-changes", "cargo-direct" if is_cargo else "pytest-direct", 1))
    if "supplied" in example:
        tiny_profile(tmp_path, ("selection", "no-remote", 2))
    (page := tmp_path / "page.md").write_text(example, "utf-8")
    write_named_blocks(page, tmp_path)
    code, printed = run_commands(page, tmp_path, QUICKLY, PORT=free_port())
    assert code == 0, printed[-5000:]
    report = report_in(tmp_path)
    # One kind is only a part of a profile, and so cannot pass.
    verdict = "incomplete" if "--kind" in example else "pass"
    assert (report["verdict"], report["cases"] > 0) == (verdict, True)


@pytest.mark.nightly
@pytest.mark.parametrize("line", blocks("docs/verify.md", "sh")[-1].splitlines()[1:])
def test_the_reference_serves_as_its_page_shows(line, tmp_path):
    line = line.partition("#")[0].replace("/srv/workspaces", "$PWD/workspaces").replace("8080", "$PORT")
    if is_mcp := "--mcp" in line:
        pytest.importorskip("mcp")
    if "--http" in line:
        url = "--mcp-url http://127.0.0.1:$PORT/mcp" if is_mcp else "--url http://127.0.0.1:$PORT"
        script = f"""mkdir workspaces; {line} &
            until (: < /dev/tcp/127.0.0.1/$PORT) 2> /dev/null; do kill -0 $!; sleep 0.1; done
            conformance run {url} --workspaces workspaces"""
    else:
        # The suite starts this one, and sets the variable itself.
        script = f"conformance run {'--mcp' if is_mcp else '--command'} '{line.partition(' ')[2]}'"
    tiny_profile(tmp_path, ("breaking-changes", "pytest-direct", 1))
    (page := tmp_path / "page.md").write_text(f"```sh\n{script}\n```\n", "utf-8")
    code, printed = run_commands(page, tmp_path, QUICKLY, PORT=free_port())
    assert (code, report_in(tmp_path)["verdict"]) == (0, "pass"), printed[-5000:]
