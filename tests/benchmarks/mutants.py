"""Scores `release` on mechanical mutants of the independent planner and of the reference's selection.

Run from the checkout's top, with the group `benchmarks` installed: python -m tests.benchmarks.mutants

A whole run for each mutant would take hours. So `release` is played once, on the original, and every request
is also put to each living mutant whose line it ran, in this process, where git's answers are shared. A case
in which a mutant answers otherwise is then played on that mutant, and only a failure there counts as a catch.
"""

import argparse
import ast
import importlib
import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

from conformance.cli.target import make_target
from conformance.engine.run import Options, drawn_for
from conformance.engine.session import open_session
from conformance.errors import Blocked
from conformance.registry import load
from conformance.transport import Death, Refusal, Result
from conformance.words import read_words
from conformance.words.sources import files_of
from tests.benchmarks.mutations import by_cosmic_ray, mutants_of, without_a_condition

FIXTURES = Path(__file__).parents[2] / "fixtures"
EQUIVALENT = Path(__file__).with_name("equivalent_mutants.json")
OPERATORS = {"cosmic-ray": by_cosmic_ray, "conditions": without_a_condition}
# A request that takes longer is not put to the mutants, which can only lower the score.
LONGEST_SECONDS = 0.3


class Planner:
    package, arguments, files = "seeded_faults.independent", [], ["[a-z]*.py", "__main__.py"]

    def wants(self, scenario):
        return True

    def load(self, name):
        return importlib.import_module(f"{name}.__main__")

    def answer(self, module, message, top):
        request = {"jsonrpc": "2.0", "id": 1, "method": message.method, "params": message.params}
        return module.answer(json.dumps(request).encode() if message.raw is None else message.raw)

    def shown(self, answer):
        """As the suite would have read it, which spares asking the original a second time."""
        if error := answer.get("error"):
            return Refusal(error.get("data", {}).get("reason"), error["message"])
        return Result(answer["result"])


class Selection:
    package, arguments, files = "reference_executor", ["serve"], ["selection.py", "graph.py"]

    def wants(self, scenario):
        """An own analysis is made in the implementation's process, so it cannot be put to the mutants."""
        return scenario.surface == "execute" and "own" not in scenario.needs

    def load(self, name):
        return importlib.import_module(f"{name}.selection")

    def answer(self, module, message, top):
        params = message.params
        impact = module.impact_of(Path(top, params["workspace_id"]), params["plan"], params["analysis"])
        accounted = module.accounted_files(impact)
        unmapped = module.unmapped_files(impact, accounted)
        return module.select_tests(impact), accounted, unmapped, module.reported_limitations(impact)

    def shown(self, answer):
        return None


SUBJECTS = {"planner": Planner(), "selection": Selection()}


@dataclass(eq=False)
class Mutant:
    name: str
    operators: str
    package: str
    module: object
    line: tuple[str, int] | None
    """None for one that runs on import, and so may bear on any request."""
    suspects: list = field(default_factory=list)
    """The cases in which it answered otherwise, and that have not been played on it."""
    differed: int = 0


class OutOfTime(BaseException):
    pass


def within(seconds, function, *arguments):
    def stop(*_):
        raise OutOfTime

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return function(*arguments)
    except (Exception, OutOfTime, SystemExit) as error:
        return type(error).__name__
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def lines_run(folder, function, *arguments):
    """What the function gives, and the lines that it ran in the folder's files."""
    lines, prefix = set(), str(folder)

    def trace(frame, event, _):
        if frame.f_code.co_filename.startswith(prefix):
            lines.add((os.path.basename(frame.f_code.co_filename), frame.f_lineno))
            return trace
        return None

    sys.settrace(trace)
    try:
        return function(*arguments), lines
    finally:
        sys.settrace(None)


def copy_of(subject, folder, package, file=None, source=None):
    """The subject as a package of another name, so that many can be imported side by side."""
    home = FIXTURES / subject.package.replace(".", "/")
    shutil.copytree(home, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    for path in (folder / package).rglob("*.py"):
        text = source if path == folder / package / str(file) else path.read_text()
        is_mutable = path.parent.name == package and any(map(path.match, subject.files))
        text = ast.unparse(ast.parse(text)) if is_mutable and not file else text
        path.write_text(text.replace(subject.package, package))
    importlib.invalidate_caches()
    # A mutant of the guard of `__main__` reads its input on import.
    with mock.patch("sys.stdin", None):
        return within(5, subject.load, package)


def target_for(subject, folder, package, timeout=60):
    command = ["env", f"PYTHONPATH={folder}", sys.executable, "-P", "-m", package, *subject.arguments]
    # A mutant may loop and allocate without end.
    return make_target(command=shlex.join(["prlimit", f"--as={2**31}", *command]), timeout=timeout)


def sharing_answers(workspaces):
    real, known = subprocess.run, {}

    def run(command, *, cwd, env, **given):
        # The planner matches patterns in a scratch repository, which only its one file tells from the next.
        is_scratch = not os.fsdecode(cwd).startswith(workspaces)
        place = Path(os.fsdecode(cwd), ".git/info/exclude").read_bytes() if is_scratch else cwd
        if (key := repr((command, place, env, given))) not in known:
            known[key] = real(command, cwd=cwd, env=env, **given)
        return known[key]

    return mock.patch("subprocess.run", run)


def differing(subject, original, mutants, message, environment):
    top, home = environment["PRD_WORKSPACES"], Path(original.__file__).parent
    with mock.patch.dict(os.environ, environment, clear=True), sharing_answers(top):
        due, lines = lines_run(home, within, LONGEST_SECONDS, subject.answer, original, message, top)
        if isinstance(due, str):  # It raised, or took too long.
            return None, []
        reached = (each for each in mutants if each.line is None or each.line in lines)
        answers = (
            (each, within(LONGEST_SECONDS * 4, subject.answer, each.module, message, top)) for each in reached
        )
        return subject.shown(due), [each for each, answer in answers if answer != due]


def fails_in_process(subject, session, mutant):
    """For a subject that is a whole implementation, which spares starting a process for each mutant."""

    def ask(world, message):
        environment = session.harness.environment(world)
        with mock.patch.dict(os.environ, environment, clear=True):
            answer = within(10, subject.answer, mutant.module, message, None)
        return Death(answer) if isinstance(answer, str) else subject.shown(answer), 0.0, ""

    cases, mutant.suspects = mutant.suspects, []
    with mock.patch.object(session.harness, "ask", ask):
        results = (session.play(case, second_opinion=False) for case in cases)
        return any(result.judgement.findings for result in results)


def fails(subject, folder, session, mutant):
    if mutant.suspects and isinstance(subject, Planner) and not isinstance(mutant.module, str):
        return fails_in_process(subject, session, mutant)
    cases, mutant.suspects = mutant.suspects, []
    try:
        with open_session(target_for(subject, folder, mutant.package, timeout=10)) as own:
            for case in cases:
                result = own.play(case, second_opinion=False)
                if result.judgement.findings:
                    return True
    except Blocked:  # It does not shake hands.
        return True
    return False


def survivors_of(subject, folder, original, mutants, asked, deadline):
    registry, living = load(), list(mutants)
    target = target_for(subject, folder, original.__package__)
    options = Options("release", asked.seed, frozenset(registry.rules), words=read_words(files_of(target)))
    with open_session(target) as session:
        harness, ask = session.harness, session.harness.ask

        def ask_all(world, message):
            unsuspected = [each for each in living if case not in each.suspects[-1:]]
            answer, others = differing(subject, original, unsuspected, message, harness.environment(world))
            for mutant in others:
                mutant.suspects.append(case)
                mutant.differed += 1
            return (answer, 0.0, "") if answer else ask(world, message)

        harness.ask = ask_all
        batches = drawn_for(registry, options, session.capabilities)
        batches = [each for each in batches if subject.wants(registry.scenarios[each.context.scenario])]
        batches = [each for each in batches if re.search(asked.scenario, each.name)]
        # The large cases come last, when few mutants are left.
        batches.sort(
            key=lambda each: (
                bool(each.context.rows) + ("words" in each.name or "conventional" in each.name) / 2
            )
        )
        for number, batch in enumerate(batches, 1):
            if not living:
                break
            if time.monotonic() > deadline:
                print(f"Out of time after {number - 1} of {len(batches)} batches.")
                break
            for case in batch.cases():
                if broken := session.play(case).judgement.findings:
                    sys.exit(f"The original breaks {min(broken)} in {batch.name}.")
                # One that has differed and passed does so often, and is played in larger lots.
                for mutant in [each for each in living if len(each.suspects) > min(each.differed // 2, 30)]:
                    if fails(subject, folder, session, mutant):
                        living.remove(mutant)
            print(f"{number} of {len(batches)} batches, {len(living)} alive", file=sys.stderr)
        living = [each for each in living if not (each.suspects and fails(subject, folder, session, each))]
        # What only a process of its own runs, such as the loop that reads requests, shows in a handshake.
        return [
            each for each in living if not ("__main__" in each.name and fails(subject, folder, session, each))
        ]


def all_mutants(subject):
    home, found = FIXTURES / subject.package.replace(".", "/"), {}
    for path in sorted(path for pattern in subject.files for path in home.glob(pattern)):
        for operators, mutate in OPERATORS.items():
            for line, (number, source) in mutants_of(path.read_text(), mutate).items():
                found.setdefault(
                    title := f"{path.name} {line}", (title, operators, path.name, number, source)
                )
    return found.values()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--subject", choices=SUBJECTS, action="append")
    parser.add_argument("--only", default="", metavar="TEXT", help="a pattern for the mutants' names")
    parser.add_argument("--scenario", default="", metavar="TEXT", help="a pattern for SCENARIO/STATE")
    parser.add_argument("--most", type=int, default=1000, help="a random sample of each subject's mutants")
    parser.add_argument("--minutes", type=float, default=600, help="for each subject")
    options = parser.parse_args()
    equivalent = {name for names in json.loads(EQUIVALENT.read_text()).values() for name in names}
    for name in options.subject or SUBJECTS:
        subject, began = SUBJECTS[name], time.monotonic()
        with tempfile.TemporaryDirectory() as scratch:
            sys.path.insert(0, str(folder := Path(scratch)))
            original, on_import = lines_run(folder, copy_of, subject, folder, f"original_{name}")
            mutants = {}
            found = [each for each in all_mutants(subject) if re.search(options.only, each[0])]
            for title, operators, file, number, source in random.Random(0).sample(
                found, min(len(found), options.most)
            ):
                package = f"mutant_{name}_{len(mutants)}"
                module, line = copy_of(subject, folder, package, file, source), (file, number)
                is_always = line in on_import or isinstance(module, str)
                mutants[title] = Mutant(title, operators, package, module, None if is_always else line)
            deadline = began + 60 * options.minutes
            survivors = survivors_of(subject, folder, original, mutants.values(), options, deadline)
        for each in survivors:
            verdict = "equivalent" if each.name in equivalent else "MISSED"
            print(f"{verdict} ({each.operators}; other answers in {each.differed} cases) {each.name}")
        for operators in OPERATORS:
            fates = Counter(
                "caught" if each not in survivors else "equivalent" if each.name in equivalent else "missed"
                for each in mutants.values()
                if each.operators == operators
            )
            print(f"{name}, {operators}: {fates.total()} mutants, {dict(fates)}")
        print(f"{name}: {time.monotonic() - began:.0f} s", flush=True)


if __name__ == "__main__":
    main()
