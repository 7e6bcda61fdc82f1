"""What every verdict rests on, held against independent implementations on drawn inputs."""

import hashlib
import json
import posixpath

import msgspec
import pytest
import rfc8785
from hypothesis import assume, example, given
from hypothesis import strategies as st

from conformance.generate.draw import Context, Draw
from conformance.generate.scenarios import STRATEGIES
from conformance.model.case import Case
from conformance.model.expected.changes import normalise
from conformance.model.expected.common import hash_of
from conformance.model.paths import is_open_pattern, is_path, matches
from conformance.transport.decoding import Unreadable, decode, encode
from conformance.workspace.scratch import git
from tests.conformance.drawing import EVERYTHING
from tests.conformance.model.seeded import seeded


def joined(parts, separator="/", most=4):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=most).map(separator.join)


PATHS = joined(["a", "b", "ab", "A", "a.py", ".a", "a b", "\u00e9"])
PATTERNS = st.tuples(
    st.sampled_from(["", "/"]),
    joined(["a", "b", "*", "**", "?", "a*", "*.py", "*b", "A", ".*", "\u00e9"], most=3),
    st.sampled_from(["", "/"]),
).map("".join)
ENTRIES = joined(["a", "b", "/", "/", "\\", ".", "..", ".git", "C:", "\0", " "], "", most=7)
NUMBERS = st.integers(-(2**53) + 1, 2**53 - 1) | st.floats(allow_nan=False, allow_infinity=False)
TEXTS = st.text(st.sampled_from('aZ1.e:,["\\/\n\x1f\x7f\u00e9\u2028\uff5e\U0001f600'), max_size=4)
VALUES = st.recursive(
    st.none() | st.booleans() | NUMBERS | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    git(top := tmp_path_factory.mktemp("patterns"), "init", "-q").check_returncode()
    (top / ".git/info").mkdir(exist_ok=True)
    return top


@seeded(60)
@given(pattern=PATTERNS, paths=st.lists(PATHS, min_size=8, max_size=12))
def test_a_pattern_matches_what_git_ignores(repository, pattern, paths):
    assume(settled := [path for path in paths if not is_open_pattern(pattern, path)])
    (repository / ".git/info/exclude").write_bytes(pattern.encode() + b"\n")
    listing = git(repository, "-c", "core.quotepath=false", "check-ignore", "--no-index", *settled).stdout
    assert [path for path in settled if matches([pattern], path)] == listing.decode().splitlines()


@seeded(200)
@given(ENTRIES)
def test_an_entry_is_refused_or_has_the_normal_form_of_the_standard_library(entry):
    spelled = entry.replace("\\", "/")
    normal = posixpath.normpath(spelled)
    is_bad = normal.split("/")[0] in ("", ".", "..") or any(
        "\0" in form or form.startswith("C:") or form[:2] in ("a:", "b:") or ".git" in form.split("/")
        for form in (spelled, normal)
    )
    assert normalise(entry) == (None if is_bad else normal)
    assert is_bad or (is_path(normal) and normalise(normal) == normal)


@seeded(150)
@given(VALUES)
@example({"\uff5e": 1, "\U0001f600": 2})
@example({"a": 20.0, "b": [1e21, -0.0, 1e-7]})
def test_a_hash_is_that_of_the_canonical_form(value):
    assert hash_of(value) == "sha256:" + hashlib.sha256(rfc8785.dumps(value)).hexdigest()


@pytest.mark.parametrize(
    "value", [2**53, {"a": [-(2**60)]}, float("inf"), [float("nan")], "\udcff"], ids=ascii
)
def test_what_has_no_canonical_form_has_no_hash(value):
    with pytest.raises((rfc8785.CanonicalizationError, UnicodeError)):
        hash_of(value)


@seeded(30)
@given(st.randoms(), st.sampled_from(["local-changes", "bases", "evidence", "stale-plans", "histories"]))
def test_a_case_survives_its_stored_form(source, strategy):
    STRATEGIES[strategy](draw := Draw(source, Context(strategy, "no-remote", EVERYTHING)))
    case = Case(strategy, "no-remote", tuple(draw.steps))
    assert msgspec.convert(json.loads(json.dumps(msgspec.to_builtins(case))), Case) == case


@seeded(150)
@given(VALUES, st.booleans(), st.sampled_from([None, 1]))
def test_an_answer_is_read_however_it_is_written(value, escapes, indent):
    assert decode(encode(value)) == value
    assert decode(json.dumps(value, ensure_ascii=escapes, indent=indent).encode()) == value


@seeded(300)
@given(
    VALUES, st.integers(0, 40), st.sampled_from([b"", b"\xff", b"NaN", b"\xef\xbb\xbf", b"]", b"\0", b","])
)
def test_a_damaged_answer_is_unreadable_exactly_if_a_strict_parser_refuses_it(value, place, damage):
    whole = encode([value])
    damaged = whole[:place] + damage + whole[place + 1 :]
    try:
        expected = msgspec.json.decode(damaged)
    except (msgspec.DecodeError, UnicodeError) as error:
        assume("out of range" not in str(error))
        with pytest.raises(Unreadable):
            decode(damaged)
    else:
        assert decode(damaged) == expected
