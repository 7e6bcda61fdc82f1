"""What the grammars are built from: weighted choices, sizes and words."""

from functools import cache
from typing import NamedTuple, TypeVar

from hypothesis import strategies as st

T = TypeVar("T")
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
# First what shells, globs, URLs and git's quoting treat specially. Then Latin, combining marks,
# Greek, Cyrillic, Arabic, kana, Han, Hangul, invisible ones, private use, full-width forms and emoji.
_RANGES = (
    "20-2e 20-2e 3a-40 5b-60 7b-7e 01-1f 7f-a0 c0-17f 300-314 3b1-3c9 410-44f 627-63a 3041-3093 4e00-9fa5"
)
_RANGES += " ac00-d7a3 2000-200f 2028-202f e000-e0ff ff01-ff5e 1f600-1f637"
_CODE_POINTS = [
    range(int(low, 16), int(high, 16) + 1) for low, high in (r.split("-") for r in _RANGES.split())
]


class Vocabulary(NamedTuple):
    """What a case's names are made of. The first two are weights, against 6 for a plain name."""

    conventional: int = 6
    awkward: int = 2
    words: tuple[str, ...] = ()
    """The implementation's own, as are the numbers."""
    numbers: tuple[int, ...] = ()
    is_core: bool = False


def weighted(*options: tuple[int, st.SearchStrategy[T]]) -> st.SearchStrategy[T]:
    """`st.one_of` has no weights. Hypothesis shrinks towards the first option."""
    repeated = [strategy for weight, strategy in options for _ in range(weight)]
    places = st.integers(0, len(repeated) - 1)

    # With no arguments its repr is short, which Hypothesis works out for each value that a filter rejects.
    @st.composite
    def one_of(draw: st.DrawFn) -> T:
        return draw(repeated[draw(places)])

    return one_of()


def joined(*parts: st.SearchStrategy[str] | str) -> st.SearchStrategy[str]:
    @st.composite
    def text(draw: st.DrawFn) -> str:
        return "".join(part if isinstance(part, str) else draw(part) for part in parts)

    return text()


@cache
def sizes(least: int, most: int, numbers: tuple[int, ...] = ()) -> st.SearchStrategy[int]:
    """Spread on a log scale, and often next to a power of two or ten, or to one of `numbers`."""
    marks = {*numbers, *(base**power for base in (2, 10) for power in range(2, 30))}
    near = sorted({mark + step for mark in marks for step in (-1, 0, 1) if least <= mark + step <= most})
    spread = st.integers(0, 1000).map(lambda step: least - 1 + round((most - least + 1) ** (step / 1000)))
    return weighted((3, spread), (1, st.sampled_from(near or [least])))


PLAIN_WORDS = st.integers(0, 2**18 - 1).map(lambda n: "".join(_SYLLABLES[n >> k & 63] for k in (0, 6, 12)))
ODD_CHARACTERS = weighted(*((1, st.sampled_from(each)) for each in _CODE_POINTS)).map(chr)
# At the start, in the middle, at the end, or alone.
ODD_WORDS = st.builds(
    str.format,
    st.sampled_from(["{0}{1}{0}", "{1}{0}", "{0}{1}", "{1}{2}"]),
    PLAIN_WORDS,
    *[ODD_CHARACTERS] * 2,
)


def words(dictionary: list[str], vocabulary: Vocabulary) -> st.SearchStrategy[str]:
    usual, own = st.sampled_from(dictionary), st.sampled_from(vocabulary.words or dictionary)
    share, odd = vocabulary.conventional, vocabulary.awkward
    return weighted((24, PLAIN_WORDS), (3 * share, usual), (share, own), (4 * odd, ODD_WORDS))
