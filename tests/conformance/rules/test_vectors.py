"""The judge's own reading of the contract agrees with the golden vectors."""

import pytest

from conformance.model.expected.changes import normalise
from conformance.model.expected.common import hash_of, same
from conformance.model.paths import is_valid_pattern, matches
from tests.contract.files import HASHES, PATHS, PATTERNS


@pytest.mark.parametrize("vector", PATTERNS["matching"], ids=lambda vector: ascii(vector["pattern"]))
def test_matching(vector):
    paths = vector["matches"] + vector["misses"]
    assert [path for path in paths if matches([vector["pattern"]], path)] == vector["matches"]


def test_valid_patterns():
    assert list(filter(is_valid_pattern, PATTERNS["valid"] + PATTERNS["invalid"])) == PATTERNS["valid"]


def test_normalisation():
    assert [normalise(v["entry"]) for v in PATHS["normalised"]] == [v["path"] for v in PATHS["normalised"]]
    assert [v["entry"] for v in PATHS["refused"] if normalise(v["entry"]) is not None] == []


def test_hashes():
    assert [hash_of(v["value"]) for v in HASHES["values"]] == [v["hash"] for v in HASHES["values"]]


def test_json_equality():
    assert same({"a": [20]}, {"a": [20.0]})
    assert not same({"a": [True]}, {"a": [1]})
