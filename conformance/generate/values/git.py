"""Names of refs and remotes, commit messages, attribute rules, and revisions that name no commit."""

from functools import lru_cache

from hypothesis import strategies as st

from conformance.generate.values import dictionaries as d
from conformance.generate.values.basic import PLAIN_WORDS, Vocabulary, joined, weighted, words
from conformance.model.paths import POLICY_FILE
from conformance.model.steps import is_ref_name, is_remote_name

NO_COMMIT = (
    "no-such-branch origin/main HEAD~99 --all -h --is-ancestor main..HEAD main...HEAD HEAD^{tree}".split()
)
NO_COMMIT += [
    f"HEAD:{POLICY_FILE}",
    POLICY_FILE,
    "0" * 40,
    "1234567" + "f" * 33,
    "main HEAD",
    "ma*",
    "main\0",
    "",
]
MESSAGES = st.lists(st.sampled_from(d.MESSAGES), min_size=1, max_size=8).map(" ".join)
_TARGETS = st.sampled_from(["*", "*", "*.py", "**/*.js", "*/**"])
ATTRIBUTE_RULES = joined(
    _TARGETS, " ", st.lists(st.sampled_from(d.ATTRIBUTES), min_size=3).map(" ".join), "\n"
)


@lru_cache(maxsize=64)
def refs(vocabulary: Vocabulary) -> st.SearchStrategy[str]:
    part = words(d.BRANCHES, vocabulary._replace(conventional=8))
    return weighted((3, part), (1, joined(part, "/", PLAIN_WORDS))).filter(is_ref_name)


@lru_cache(maxsize=64)
def remotes(vocabulary: Vocabulary) -> st.SearchStrategy[str]:
    return words(d.REMOTES, vocabulary._replace(conventional=12, awkward=0)).filter(is_remote_name)
