import hashlib
import json
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from conformance.cli import commands
from conformance.report.certificate import certificate_for
from conformance.report.folder import read_report, write_report
from tests.conformance.drawing import registry

STORED = Path(__file__).with_name("format_1")


@pytest.fixture
def passed():
    report = read_report(STORED)
    rules = tuple(replace(rule, status="proven", failures=()) for rule in report.rules)
    return replace(report, verdict="pass", profile="release", rules=rules, failures=())


def command(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)))


def verified(folder, text):
    (folder / "document.json").write_text(text)
    return command("verify", folder / "document.json").exit_code


def with_passport(content):
    """As another tool writes one: no prefix, and keys of its own."""
    digest = hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    return json.dumps(content | {"_passport": {"contract_hash": digest, "writer": "another"}})


@pytest.mark.parametrize(
    ("of_report", "of_setup"),
    [
        ({"verdict": "incomplete"}, {}),
        ({"profile": "smoke"}, {}),
        ({"stopped": "it was interrupted"}, {}),
        ({}, {"rule_filter": ("*",)}),
        ({}, {"min_confidence": 0.0}),
        ({}, {"known_failures": ("plan.instructions",)}),
        ({}, {"shard": (1, 2)}),
        ({}, {"is_fuzz": True}),
    ],
)
def test_anything_less_than_a_whole_pass_withdraws_the_certificate(passed, tmp_path, of_report, of_setup):
    write_report(tmp_path, passed, [], registry())
    assert command("verify", tmp_path / "certificate.json").exit_code == 0
    lesser = replace(passed, **of_report, setup=replace(passed.setup, **of_setup))
    write_report(tmp_path, lesser, [], registry())
    assert not (tmp_path / "certificate.json").exists()


def test_one_changed_byte_of_the_content_is_refused(passed, tmp_path):
    text = json.dumps(certificate_for(passed), separators=(",", ":"))
    places = range(0, text.index('"_passport"'), 13)
    codes = {verified(tmp_path, text[:at] + chr(ord(text[at]) ^ 1) + text[at + 1 :]) for at in places}
    assert codes == {2, 3}


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js on PATH")
def test_what_node_has_parsed_and_saved_again_is_intact(passed, tmp_path):
    odd = replace(passed, seed=2**70, implementation=replace(passed.implementation, name="\ud800 é 😀"))
    again = ["node", "-p", "JSON.stringify(JSON.parse(fs.readFileSync(0)))"]
    for text in (json.dumps(certificate_for(odd)), command("contract").stdout):
        assert verified(tmp_path, subprocess.check_output(again, input=text, encoding="utf-8")) == 0


def test_a_certificate_names_what_was_not_declared(passed):
    executor = replace(passed.implementation, roles=("executor",), modes=("supplied",))
    gaps = certificate_for(replace(passed, implementation=executor))["not_covered"]
    assert {"the role planner, which is not declared", "the mode own, which is not declared"} <= set(gaps)


@pytest.mark.parametrize(("hours_old", "code"), [(167, 0), (169, 4)])
def test_a_document_expires(tmp_path, hours_old, code):
    then = (datetime.now(UTC) - timedelta(hours=hours_old)).isoformat()
    assert verified(tmp_path, with_passport({"cached_at": then, "cache_ttl_hours": 168})) == code


@pytest.mark.parametrize(("text", "code"), [(with_passport({"é": 1.5}), 0), ("{}", 1), ("[]", 3), ("{", 3)])
def test_verify_takes_any_document(tmp_path, text, code):
    assert verified(tmp_path, text) == code
    assert command("verify", tmp_path / "absent.json").exit_code == 3


def test_the_structured_contract_has_a_passport_and_an_assertion_for_every_rule(tmp_path):
    text = command("contract").stdout
    assert verified(tmp_path, text) == 0
    contract = json.loads(text)
    assert len(contract["api_endpoints"]) == 4
    described = {each["expected_behavior"] for each in contract["assertions"]}
    assert {rule.requirement.description for rule in registry().rules.values()} <= described


def compared(folder, old, new):
    for name, report in (("old", old), ("new", new)):
        write_report(folder / name, report, [], registry())
    done = command("compare", folder / "old", folder / "new", "--json")
    return done.exit_code, json.loads(done.stdout)


@pytest.mark.parametrize("status", ["failed", "known_failure", "unproven", "not_applicable"])
def test_losing_a_proof_is_a_regression_and_gaining_one_is_not(passed, tmp_path, status):
    worse = replace(
        passed, rules=(replace(passed.rules[0], status=status, is_blocking=True), *passed.rules[1:])
    )
    code, result = compared(tmp_path, passed, worse)
    [change] = result["changes"]
    assert (code, change["name"], change["old"], change["new"]) == (1, "protocol.handshake", "proven", status)
    assert compared(tmp_path, worse, passed)[0] == 0


def test_a_change_of_suite_is_kept_apart_from_a_change_of_implementation(passed, tmp_path):
    newer_suite = replace(passed, setup=replace(passed.setup, suite_version="9"))
    newer_implementation = replace(passed, implementation=replace(passed.implementation, version="9"))
    for new, expected in ((newer_suite, (True, False)), (newer_implementation, (False, True))):
        code, result = compared(tmp_path, passed, new)
        assert (code, (result["suite_changed"], result["implementation_changed"])) == (0, expected)
    assert command("compare", tmp_path / "old/certificate.json", tmp_path / "new").exit_code == 0
