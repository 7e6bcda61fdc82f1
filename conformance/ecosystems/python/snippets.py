"""What many of the pytest kinds say."""

from conformance.ecosystems.kind import Files, Probe
from conformance.ecosystems.python.language import PYTHON

MODULE = PYTHON.target
PLAIN, TOLERANT, OFFERS = PYTHON.plain(), PYTHON.tolerant(), PYTHON.offering()
ONE, MORE = PYTHON.giving(1), PYTHON.giving(22)
BETWEEN = PYTHON.plain("$own")
OPENS_MODULE = Probe("import $pkg.$mod", "$pkg.$mod")
SUBPACKAGE = "$pkg/$own/__init__.py"


def settings(*lines: str, pythonpath: str = ".") -> Files:
    return {"pytest.ini": "\n".join(["[pytest]", f"pythonpath = {pythonpath}", *lines, ""])}


def tolerates(module: str) -> Probe:
    return Probe(f"try:\n    import {module}\nexcept ImportError:\n    pass", "True")


def fixture(value: str, head: str = "", options: str = "") -> str:
    """The text of a file that defines the fixture `$own`."""
    return f"import pytest\n{head}\n\n@pytest.fixture({options})\ndef $own():\n    return {value}\n"


BY_FIXTURE = Probe("", "$own", "$own")
FIXTURE_CALLS = fixture("$f()", OFFERS)
