"""Makes new cases from kept ones. The model works out their right answers afresh."""

import random
from collections.abc import Sequence

from msgspec.structs import replace

from conformance.engine.values import PATHS, files_in, has_free_values, is_setting, renamed
from conformance.generate.draw import sample
from conformance.generate.values import contents, paths
from conformance.generate.values.basic import Vocabulary
from conformance.model import steps as s
from conformance.model.case import Case

_ON_FILES = s.Write | s.Delete | s.Move | s.Link | s.Chmod | s.Touch | s.MakeFolder | s.Restore
_ON_GIT = (
    s.Stage | s.Untrack | s.Commit | s.Reset | s.Stash | s.SetRef | s.Switch | s.Detach | s.Merge | s.Exclude
)


def can_be_mutated(case: Case, *, is_core: bool) -> bool:
    """The core does not say what a list means once an entry is a folder, or cannot be an argument."""
    has_list = any(isinstance(step, s.Plan) and step.changes.files is not None for step in case.steps)
    return has_free_values(case) and _start_of(case) < len(case.steps) and not (is_core and has_list)


def mutated(case: Case, others: Sequence[Case], vocabulary: Vocabulary, source: random.Random) -> Case:
    """With one to four changes. A splice takes its steps from one of the others."""
    mutation = _Mutation(replace(case, row=()), vocabulary, source)
    changes = [mutation.rename, mutation.rewrite, mutation.drop, mutation.move, mutation.ask_again]
    for _ in range(source.randint(1, 4)):
        if source.random() < 0.35:
            mutation.splice(source.choice(others))
        else:
            source.choice(changes)()
    return mutation.case


def _start_of(case: Case) -> int:
    """What comes up to the first commit is the set-up that the implementation is promised, and stays."""
    return next((at + 1 for at, step in enumerate(case.steps) if isinstance(step, s.Commit)), len(case.steps))


class _Mutation:
    def __init__(self, case: Case, vocabulary: Vocabulary, source: random.Random) -> None:
        self.case, self._vocabulary, self._source = case, vocabulary, source
        self._is_executed = any(isinstance(step, s.Execute) for step in case.steps)

    def _is_movable(self, step: s.Step) -> bool:
        """A step of git's could take away the ignore rules that an executor is promised."""
        if any(is_setting(getattr(step, field, None) or "") for field in ("path", "destination")):
            return False
        return isinstance(step, _ON_FILES) or (isinstance(step, _ON_GIT) and not self._is_executed)

    def _take(self, kind: type = object) -> tuple[int, s.Step] | None:
        """Removes a step, and says where it was."""
        steps = list(self.case.steps)
        later = range(_start_of(self.case), len(steps))
        places = [at for at in later if self._is_movable(steps[at]) and isinstance(steps[at], kind)]
        if not places:
            return None
        step = steps.pop(at := self._source.choice(places))
        self.case = replace(self.case, steps=tuple(steps))
        return at, step

    def _insert(self, *new: s.Step, at: int | None = None) -> None:
        steps, start = self.case.steps, _start_of(self.case)
        at = self._source.randint(start, max(start, len(steps) - 1)) if at is None else at
        self.case = replace(self.case, steps=(*steps[:at], *new, *steps[at:]))

    def drop(self) -> None:
        self._take()

    def move(self) -> None:
        if taken := self._take():
            self._insert(taken[1])

    def ask_again(self) -> None:
        if plans := [step for step in self.case.steps if isinstance(step, s.Plan) and step.ask]:
            self._insert(replace(self._source.choice(plans), name=None))

    def rewrite(self) -> None:
        if taken := self._take(s.Write):
            text = sample(contents.texts(self._vocabulary), self._source)
            self._insert(replace(taken[1], text=text), at=taken[0])

    def _written(self) -> list[str]:
        return [step.path for step in self.case.steps if isinstance(step, s.Write) and self._is_movable(step)]

    def rename(self) -> None:
        new = sample(paths.paths(self._vocabulary), self._source)
        if (files := self._written()) and not is_setting(new):
            self.case = renamed(self.case, self._source.choice(files), new, PATHS) or self.case

    def splice(self, other: Case) -> None:
        """Half the time the steps are turned on one of this case's own files, so that the two cases meet."""
        steps = [step for step in other.steps[_start_of(other) :] if self._is_movable(step)]
        first = self._source.randrange(len(steps) or 1)
        part = replace(other, steps=tuple(steps[first : first + self._source.randint(1, 8)]))
        theirs, ours = files_in(part), self._written()
        if theirs and ours and self._source.random() < 0.5:
            part = renamed(part, self._source.choice(theirs), self._source.choice(ours), PATHS) or part
        self._insert(*part.steps)
