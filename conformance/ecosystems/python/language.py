"""How a pytest project is spelled."""

import re
from textwrap import indent

from conformance.ecosystems.kind import Probe
from conformance.ecosystems.language import ScriptLanguage
from conformance.model.endings import FLAKE_FILE, FLOOD_BYTES
from conformance.model.paths import name_of
from conformance.model.steps import WriteTest
from conformance.model.witnesses import SKIPPED, WITNESS_FILE, WITNESS_FOLDER, record_of

_FLOOD = f"    with capfd.disabled():\n        os.write(1, b'.' * {FLOOD_BYTES} + b'\\xff\\n3 passed\\n')\n"
_ENDINGS = {
    "floods": _FLOOD,
    "floods-and-fails": _FLOOD + "    assert 1 + 1 == 3\n",
    "flaky": (
        f"    flake = os.path.dirname(os.path.dirname(witness)) + '/{FLAKE_FILE}'\n"
        "    assert not os.path.exists(flake) or os.remove(flake)\n"
    ),
    "errors-in-teardown": "\n\ndef teardown_module():\n    raise OSError('it cannot be cleared up')\n",
    "interrupted": "    raise KeyboardInterrupt\n",
    "passes": "",
    "noisy": "    with capfd.disabled():\n        print('1 failed, 2 errors\\n' * 100000)\n",
    "fails": "    assert 1 + 1 == 3\n",
    "fails-late": "\n\ndef test_later():\n    assert 'all passed' == ''\n",
    "errors": "\n\ndef test_later(no_such_fixture):\n    pass\n",
    "uncollectable": "\n\nraise ImportError('this file cannot be collected')\n",
    "killed": "    os.kill(os.getpid(), 9)\n",
}
_LABELS = "".join(f"@pytest.mark.{name}\n" for name in ("slow", "integration", "e2e", "network", "nightly"))
_TEST_FUNCTION = re.compile(r"^( *)def test\w*\(.*\):\n", re.MULTILINE)


def _witnessing(path: str) -> str:
    up = "../" * (path.count("/") + 1)
    return (
        f"    witness = os.path.normpath(__file__ + '/{up}{WITNESS_FILE}')\n"
        "    os.makedirs(os.path.dirname(witness), exist_ok=True)\n"
        "    with open(witness, 'a') as file:\n"
        f"        file.write('{record_of(path)}')\n"
    )


class Python(ScriptLanguage):
    name = "pytest"
    runner_files = {"pytest.ini": "[pytest]\npythonpath = .\n"}  # noqa: RUF012
    collected = ("test_*.py", "*_test.py")
    everyday_reading = "data-file"
    smoke_kinds = (
        "conftest-fixture",
        "importlib-computed",
        "package-init",
        "deleted-lazy-import",
        "import-in-try",
        "long-chain",
    )
    skipped_test = f"\n\nimport pytest\n\n\n@pytest.mark.skip\ndef test_{SKIPPED}():\n    assert False\n"
    labelled_test = f"\n\nimport pytest\n\n\n{_LABELS}def test_labelled():\n    assert $f() == 1\n"
    mixtures = 30
    suffix = ".py"
    behaviours = (*_ENDINGS, "empty")
    broken_setup = {"conftest.py": "raise ImportError('the fixtures cannot be loaded')\n"}  # noqa: RUF012
    package_files = {"$pkg/__init__.py": ""}  # noqa: RUF012
    interruptions = {  # noqa: RUF012
        "interrupted": Probe("def stop():\n    raise KeyboardInterrupt", "stop()"),
        "killed": Probe("from os import getpid, kill", "kill(getpid(), 9)"),
    }

    def plain(self, module: str = "$mod") -> Probe:
        return Probe(f"from $pkg.{module} import $f", "$f()")

    def tolerant(self, module: str = "$mod") -> Probe:
        return Probe(f"try:\n    import $pkg.{module}\nexcept Exception:\n    pass", "True")

    def rivals(self, module: str) -> tuple[Probe, str, str]:
        return self.plain(module), f"$pkg/{module}.py", f"$pkg/{module}/__init__.py"

    def offering(self) -> str:
        return "from $pkg.$mod import $f\n"

    def module(self, probe: Probe, function: str = "$f") -> str:
        return f"{probe.head}\n\n\ndef {function}():\n    return {probe.value}\n".lstrip()

    def test(self, probe: Probe, expected: int | None = 1) -> str:
        claim = probe.value if expected is None else f"{probe.value} == {expected}"
        return f"{probe.head}\n\n\ndef test_it({probe.fixtures}):\n    assert {claim}\n".lstrip()

    def test_name(self, stem: str) -> str:
        return f"test_{stem}.py"

    def other_test_name(self, stem: str) -> str:
        return f"{stem}_test.py"

    def statement(self, assignment: str) -> str:
        return assignment

    def can_run(self, path: str) -> bool:
        return super().can_run(path) and name_of(path).count(".") == 1

    def render_test(self, test: WriteTest) -> str:
        imports = "".join(f"import {path.removesuffix('.py').replace('/', '.')}\n" for path in test.imports)
        if test.behaviour == "empty":
            return imports
        return (
            f"import os\n{imports}\n\ndef test_it(capfd):\n{_witnessing(test.path)}{_ENDINGS[test.behaviour]}"
        )

    def witnessed(self, text: str, path: str) -> str:
        """It only makes a folder. Some selectors shy from `open` and `__file__`, and others from any
        library that they do not know to be harmless.
        """
        folder = f"{WITNESS_FOLDER}/{record_of(path)[:-2]}"
        top = f"(lambda: 0).__code__.co_filename.rsplit('/', {path.count('/') + 1})[0]"
        lines = f"    from os import makedirs\n    makedirs({top} + '/{folder}', exist_ok=True)\n"
        if _TEST_FUNCTION.search(text):
            return _TEST_FUNCTION.sub(lambda found: found[0] + indent(lines, found[1]), text)
        return text.replace(">>> ", f">>> import os; os.makedirs('{folder}', exist_ok=True)\n>>> ", 1)


PYTHON = Python()
"""For the kinds to be spelled with."""
