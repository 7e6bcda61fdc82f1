import random

import pytest

from conformance.audit.mutations import faults_in_lines, mutations_of
from conformance.audit.sampling import Sample
from tests.conformance.audit.projects import SHOP, write

MODULES = [
    '"""Café."""\nfrom __future__ import annotations\nRATE = "é"\ndef price():\n    """é"""\n    return 5\n',
    'RATE = 2\ndef price(): "é"; return 5',
    "RATE: float = -0 + 1; RATE = 1.5\ndef price():\n\t@staticmethod\n\tdef inner(): pass\n\treturn 5\n",
    '@(lambda same: same)\ndef price():\n    "Only this."\n\x0c\nRATE = ("a"\n  "b")\n',
]
SAVED_AS = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "latin-1": lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
}


def loaded(content):
    exec(compile(content, "module.py", "exec"), names := {})
    return names


def ways(path, content):
    return {each.way: each.content for each in mutations_of(path, content, random.Random(1))}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("text", MODULES)
def test_each_way_breaks_a_module_where_it_says_and_nowhere_else(text, saved_as):
    content = SAVED_AS[saved_as](text)
    broken, rate = ways("module.py", content), loaded(content)["RATE"]
    with pytest.raises(RuntimeError, match="audit"):
        loaded(broken["import"])
    in_function = loaded(broken["function"])
    assert in_function["RATE"] == rate
    with pytest.raises(RuntimeError, match="audit"):
        in_function["price"]()
    assert loaded(broken["value"])["RATE"] != rate
    assert broken["delete"] is None


def test_a_module_fails_before_it_imports_anything():
    with pytest.raises(RuntimeError, match="audit"):
        loaded(ways("module.py", b"import no_such_module\n")["import"])


@pytest.mark.parametrize("content", [b"", b"def (", b"\xff\xfe\0", b"# coding: nonsense\n"])
def test_a_module_that_is_empty_or_unreadable_can_still_be_broken(content):
    assert set(ways("module.py", content)) == {"import", "delete"}


def test_data_is_emptied_garbled_and_given_another_number():
    broken = ways("rates.json", b'{"rate": 2}')
    assert (broken["empty"], broken["value"]) == (b"", b'{"rate": 27}')
    assert not broken["garble"].startswith(b"{")


def test_the_seed_decides_the_sample_and_a_file_alone_is_broken_alike(tmp_path):
    write(tmp_path, SHOP)

    def sample(files, seed):
        return list(Sample(tmp_path, files, SHOP, (), seed))

    assert sample(SHOP, 1) == sample(reversed(SHOP), 1) != sample(SHOP, 2)
    assert sample(["shop/prices.py"], 1) == [m for m in sample(SHOP, 1) if m.path == "shop/prices.py"]


AWKWARD = """\
def price(count: "int", é="é") -> "int":
    "Only words."
    total = count * 2 if count > 1 else -1 .real
    match total:
        case 3 | "x": return f"{total + 1}"
    for _ in "ab": total += 1; continue
    assert (total and
            count), "\\u20ac"
    return total
"""


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_a_slip_is_valid_python_and_stays_in_the_lines_that_were_touched(saved_as):
    content, shift, slipped = SAVED_AS[saved_as](AWKWARD), saved_as == "latin-1", set()
    for seed in range(20):
        for line in range(1, 10):
            for fault in faults_in_lines("module.py", content, {line + shift}, random.Random(seed)):
                assert loaded(fault.content)["price"].__annotations__ == {"count": "int", "return": "int"}
                assert len(fault.content) != len(content)
                same = zip(content.splitlines(), fault.content.splitlines(), strict=False)
                assert [old == new for old, new in same].index(False) + 1 == line + shift
                slipped.add(line)
    assert slipped == {1, 3, 5, 6, 7, 8, 9}


def test_a_module_with_many_functions_is_mostly_broken_inside_them():
    content = "".join(f"def f{n}(x):\n    return x + {n}\n" for n in range(30)).encode()
    found = mutations_of("module.py", content, random.Random(1))
    assert (len(found), len({each.content for each in found if each.way == "function"})) == (13, 11)


def test_slips_in_javascript_and_data():
    def slips(path, content):
        faults = (faults_in_lines(path, content, {1, 2, 9}, random.Random(seed)) for seed in range(20))
        return {fault.content for each in faults for fault in each}

    assert slips("a.js", b"// a + b\nf(a + b);\nf(1);") == {b"// a + b\nf(a - b);\nf(1);\n"}
    assert slips("a.csv", b"\na,1\nb,2") == {b"\na,17\nb,2", b"\nb,2"}
