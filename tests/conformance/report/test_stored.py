"""The files in format_*/ came from real runs. Users hold such files, so they are never regenerated."""

import json
from datetime import datetime
from pathlib import Path

import jsonschema
import msgspec
import pytest

from conformance.certificate.attestation import unwrapped
from conformance.certificate.passport import Standing, standing_of
from conformance.certificate.results import read_result
from conformance.exports.schemas import all_schemas
from conformance.registry import load
from conformance.report.folder import read_failure, read_report
from conformance.report.known_failures import read_known_failures
from tests.conformance.drawing import conformance, registry, seeded
from tests.conformance.report.test_certificate import command

STORED = Path(__file__).with_name("format_1")
SIGNED = STORED.with_name("format_2") / "certificate.dsse.json"
SIGNER = "MCowBQYDK2VwAyEAtWgNjyFxOeeBsMo5an9RhVzNpKGqR79Cd1j0TU2Wz6c="
RULE = "execute.structural-expansion"


def holds(new, old):
    """Whether all of `old` is in `new`, which may have gained keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


def test_a_report_opens_whole():
    report = read_report(STORED)
    assert holds(msgspec.to_builtins(report), json.loads((STORED / "report.json").read_bytes()))
    assert read_failure(STORED, report.failures[0], registry()).case.steps


def test_a_certificate_verifies_and_compares():
    certificate = json.loads((STORED / "certificate.json").read_bytes())
    jsonschema.validate(certificate, all_schemas()["certificate.schema.json"])
    assert standing_of(certificate, datetime.fromisoformat(certificate["cached_at"]))[0] is Standing.INTACT
    assert [rule.status for rule in read_result(STORED / "certificate.json").report.rules] == ["proven"] * 30


def test_a_signed_certificate_of_format_2_verifies_and_compares(tmp_path):
    pytest.importorskip("securesystemslib")
    (key := tmp_path / "key").write_text(f"-----BEGIN PUBLIC KEY-----\n{SIGNER}\n-----END PUBLIC KEY-----\n")
    (build := tmp_path / "build").write_text("the build\n")
    assert command("verify", SIGNED, "--key", key, "--artifact", build, "--require=saving=1").exit_code == 0
    jsonschema.validate(unwrapped(json.loads(SIGNED.read_bytes())), all_schemas()["certificate.schema.json"])
    assert command("compare", STORED / "certificate.json", SIGNED).exit_code == 0


def test_an_envelope_that_has_a_folder_under_sha256_verifies(tmp_path):
    pytest.importorskip("securesystemslib")
    (tmp_path / "main.js").write_text("the build\n")
    (tmp_path / "link").symlink_to("main.js")
    envelope, key = SIGNED.with_name("folder.dsse.json"), SIGNED.with_name("folder.pub")
    assert command("verify", envelope, "--key", key, "--artifact", tmp_path).exit_code == 0


def test_known_failures_and_registry_entries_still_decide_a_run(tmp_path):
    assert read_known_failures(STORED / "known-failures.json", registry())[RULE].case
    assert load(STORED / "registry").profiles["team"].gate.thresholds
    arguments = ["--registry", STORED / "registry", "--profile=team", "--seed=1", "--jobs=1", "--no-shrink"]
    arguments += ["--known-failures", STORED / "known-failures.json", "--command", seeded("follows-one-hop")]
    done = conformance("run", *arguments, cwd=tmp_path)
    assert (done.returncode, f"KNOWN {RULE}" in done.stdout) == (0, True)
