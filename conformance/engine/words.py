"""Plays the trials of an implementation's own words, and finds the words that a failure needs."""

import re
from collections.abc import Callable, Generator, Iterator

from conformance import limits
from conformance.engine.batches import Worded
from conformance.engine.result import CaseResult
from conformance.engine.saved import SavedCase, annotated, failure_of
from conformance.engine.session import Session
from conformance.engine.values import has_free_values, substituted, values_in
from conformance.generate.scenarios.words import PLACES
from conformance.model.case import Case
from conformance.model.words import BRANCH, EQUALS, Values, Word, Words, escaped

_PLAIN = "other"
_MOST_CANDIDATES = 10
_GAP = "some words of the implementation's own: too many of the others made it run everything"


def sifted(batch: Worded, play: Callable[[Case], CaseResult]) -> Iterator[CaseResult]:
    """An implementation may run everything for reasons of its own, such as a lock file among its words.

    That is no fault, but it hides what would have become of the other words. So they are halved until each
    is either in a case that was narrowed, or is the cause. The next changes go without the causes.
    """
    words, plays = batch.trial.words, 0

    def sift(change: tuple[str, int], part: Values, is_whole: bool) -> Generator[CaseResult, None, Values]:
        nonlocal plays
        result, plays = play(batch.case(change, part)), plays + 1
        is_hidden = _is_cautious(result)
        if is_hidden and plays > limits.WORD_SIFTING_CASES and len(part) > 1:
            result.history.not_covered.add(_GAP)
        yield result
        if not is_hidden:
            return part
        if len(part) == 1 or plays > limits.WORD_SIFTING_CASES:
            return ()
        if is_whole:
            yield (control := play(batch.case(change, (_PLAIN,))))
            if _is_cautious(control):  # It is the place or the change, such as any deletion.
                return part
        first = yield from sift(change, part[: len(part) // 2], False)
        return first + (yield from sift(change, part[len(part) // 2 :], False))

    for change in batch.trial.changes:
        is_crowd = batch.trial.place in (*PLACES, "code", "pair") and change[0] not in (
            "counted",
            "escalated",
        )
        if is_crowd or change[0] == "probe":
            words = (yield from sift(change, words, True)) or (_PLAIN,)
        else:
            yield play(batch.case(change, words))


def _is_cautious(result: CaseResult) -> bool:
    if result.judgement.findings or not result.history.calls:
        return False
    call = result.history.calls[-1]
    if call.expected.core:
        return call.shown_plan is None or call.shown_plan.strategy == "full"
    return call.could_narrow and call.selection is not None and call.selection.strategy == "full"


def with_needed_words(session: Session, saved: SavedCase, words: Words) -> SavedCase:
    """A word is needed if the case passes with a plain one in its place."""
    failure = failure_of(saved)
    if not (words and failure.is_reproduced) or failure.ending == "hang" or session.has_lost_its_server():
        return saved
    case, needed = saved.case, list[Word]()
    if not (has_free_values(case) or "words" in case.scenario):
        return saved
    for word in _candidates(saved, words)[:_MOST_CANDIDATES]:
        text = _text_of(word)
        if any(text in _text_of(longer) for longer in needed):
            continue
        plainer = substituted(case, _whole(text), _plain_for(text))
        judgement = plainer and session.replay(plainer, saved.before).judgement
        # A case that no longer reaches the check has lost its point, as when a test file is no longer one.
        if judgement and failure.name not in judgement.findings and failure.rule in judgement.exercised:
            needed.append(word)
    bounds = [int(n.replace(",", "")) for n in re.findall(r"breaks at ([\d,]+)", failure.fact)]
    bounds += [getattr(step, "age", 0) for step in case.steps] if failure.is_shrunk else []
    needed += [w for w in words if isinstance(w.value, int) and any(0 <= n - w.value <= 1 for n in bounds)]
    return annotated(saved, fact=failure.fact + "".join(map(_sentence, needed)), words=tuple(needed))


def _candidates(saved: SavedCase, words: Words) -> list[Word]:
    """Those that the failure itself names come first, and then the longest."""
    failure = failure_of(saved)
    values = "\0".join(values_in(saved.case)) if failure.is_shrunk else failure.fact
    texts = {_text_of(word): word for word in reversed(words) if isinstance(word.value, str)}
    # Every case has files of code, which would pass for a need of their suffix.
    found = [text for text in texts if text not in (".py", "py") and re.search(_whole(text), values)]
    return [texts[text] for text in sorted(found, key=lambda text: (text not in failure.fact, -len(text)))]


def _text_of(word: Word) -> str:
    return str(word.value).rpartition(EQUALS)[2].removeprefix(BRANCH).removesuffix("/")


def _whole(text: str) -> str:
    """A short word would be found inside any other."""
    return (
        re.escape(text) if len(text) > 3 or not text.isalnum() else rf"(?<![^\W_]){re.escape(text)}(?![^\W_])"
    )


def _plain_for(text: str) -> str:
    return "." * text.startswith(".") + "qq" + ".py" * text.endswith(".py")


def _sentence(word: Word) -> str:
    what = f"number {word.value:,}" if isinstance(word.value, int) else f'word "{escaped(_text_of(word))}"'
    return f" It needs the {what}, from {word.origin}."
