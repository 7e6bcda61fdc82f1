"""What holds for every kind, and needs no run to see."""

import posixpath
import re
from collections import defaultdict

import pytest

from conformance.ecosystems.language import languages
from conformance.generate.projects.histories import histories_of, one_history
from conformance.generate.projects.strategies import one_kind
from conformance.model import effects
from conformance.model import steps as s
from conformance.model.expected.plan import right_plan
from conformance.model.world import World
from tests.conformance.ecosystems import truth

INSTALLED = re.compile("node_modules/|site-packages/")


def content_at(world, path):
    file = world.disk.get(path)
    if file and file.mode == "symlink":
        return content_at(world, posixpath.normpath(posixpath.join(path, "..", file.content.decode())))
    return file and file.content


def flaws_in(case):
    world, versions, installed = World(), defaultdict(dict), None
    for step in case.steps:
        effects.apply(world, step)
        if isinstance(step, s.Wait | s.Replace):
            versions.clear()
        if isinstance(step, s.Plan):
            plan = right_plan(world, {"base": step.changes.base} if step.changes.base else {})
            if plan["strategy"] != "impact_scoped":
                yield f"the plan is {plan['strategy']}"
        if isinstance(step, s.Baseline | s.Execute):
            # What is installed may be ignored, so long as it stays as it is.
            now = {path: file for path, file in world.disk.items() if world.ignores(path)}
            yield from (f"{path} is ignored" for path in now if not INSTALLED.search(path))
            if now != (installed := now if installed is None else installed):
                yield "an ignored file changes"
            for path in world.disk:
                content = content_at(world, path) or b""
                if re.search(rb"\$\{?(pkg|mod|f|F|split|own|test|here|dir|top)", path.encode() + content):
                    yield f"{path} has a placeholder left"
                if path.endswith(".py") and versions[path].setdefault(len(content), content) != content:
                    yield f"stale byte code could hide the change to {path}"


@pytest.mark.parametrize("ecosystem", languages())
def test_every_case_can_be_judged(ecosystem):
    language = languages()[ecosystem]
    strategies = dict.fromkeys(language.kinds, one_kind) | dict.fromkeys(histories_of(language), one_history)
    assert len(strategies) == sum(map(len, (*language.families.values(), histories_of(language))))
    drawn = {kind: truth.draw(strategy, ecosystem, kind)[0] for kind, strategy in strategies.items()}
    assert {kind: flaws for kind, case in drawn.items() if (flaws := list(flaws_in(case)))} == {}
