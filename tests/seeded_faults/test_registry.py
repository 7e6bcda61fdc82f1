import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from reference_planner import changes, plan
from seeded_faults.patching import replaced
from seeded_faults.registry import seeds
from seeded_faults.server import planted

CONTRACT = Path(__file__).parents[2] / "docs" / "contract.md"
RULE_ROW = re.compile(r"^\| `((?:protocol|policy|plan|execute|accept)\.[a-z-]+)` \|", re.MULTILINE)
RULES = set(RULE_ROW.findall(CONTRACT.read_text(encoding="utf-8")))


def run(*arguments, stdin=""):
    command = [sys.executable, "-m", "seeded_faults", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, text=True)


@pytest.fixture(scope="module")
def listing():
    return json.loads(run("--list").stdout)


def test_every_seed_fits_the_reference_and_shakes_hands():
    for seed in seeds().values():
        with planted(seed) as server:
            assert server.call("handshake", {})["contract_versions"] == ["1.0"], seed.name


def test_listing_has_its_documented_shape(listing):
    assert {tuple(fault) for fault in listing["faults"]} == {
        ("name", "rule", "description", "kind", "transport"),
        ("name", "rule", "description", "kind", "transport", "may_be_unproven"),
    }
    assert {fault["kind"] for fault in listing["faults"] if fault.get("may_be_unproven")} == {"degenerate"}
    assert {tuple(variant) for variant in listing["variants"]} == {("name", "description", "transport")}
    for entry in listing["faults"] + listing["variants"]:
        assert re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", entry["name"])
        assert entry["description"].isprintable() and entry["description"].endswith(".")


def test_most_faults_are_hard_to_find(listing):
    kinds = Counter(fault["kind"] for fault in listing["faults"])
    assert set(kinds) == {"blatant", "subtle", "compound", "degenerate", "scale", "fatal"}
    assert kinds.total() >= 80
    assert kinds["blatant"] <= kinds.total() / 4
    assert kinds["compound"] >= 15
    assert len(listing["variants"]) >= 12


def test_every_rule_has_a_fault_and_a_degenerate_implementation(listing):
    assert len(RULES) == 30
    assert {fault["rule"] for fault in listing["faults"] if fault["kind"] != "degenerate"} == RULES
    assert {fault["rule"] for fault in listing["faults"] if fault["kind"] == "degenerate"} == RULES


@pytest.mark.parametrize("name", ["follows-one-hop", "independent"])
def test_a_name_serves_until_the_end_of_input(name, listing):
    assert name in [entry["name"] for entry in listing["faults"] + listing["variants"]]
    done = run(name, stdin='{"jsonrpc": "2.0", "id": 1, "method": "handshake", "params": {}}\n')
    assert done.returncode == 0
    assert "planner" in json.loads(done.stdout)["result"]["roles"]


def test_an_unknown_name_is_a_usage_error():
    done = run("no-such-fault")
    assert done.returncode == 2
    assert "no fault or variant is named 'no-such-fault'" in done.stderr


@pytest.mark.parametrize(
    "target", ["plan:gone", "gone:make_plan", "service:Gone.call", "service:Service.gone"]
)
def test_a_missing_target_fails_loudly(target):
    with pytest.raises(LookupError, match="the reference no longer has"), replaced(target, print):
        pass


def test_a_function_is_replaced_where_it_was_imported_and_then_restored():
    real = changes.find_changes
    with replaced("changes:find_changes", lambda original, argument: (original, argument)):
        assert plan.find_changes(7) == (real, 7)
    assert plan.find_changes is changes.find_changes is real
