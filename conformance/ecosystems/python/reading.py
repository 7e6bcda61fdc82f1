"""Files that are read: data, modules as text, and either through a link."""

from dataclasses import replace

from conformance.ecosystems.kind import NO_DECOY, Kind, Probe, Script, Symlink
from conformance.ecosystems.python.snippets import (
    BY_FIXTURE,
    FIXTURE_CALLS,
    MODULE,
    MORE,
    ONE,
    PLAIN,
    fixture,
)

_PATH = "from pathlib import Path"
_SOURCE = "'$pkg/' + $split + '.py'"


def _opens(path: str) -> Probe:
    """The nearest that a test comes to importing a file that is not a module."""
    return Probe("", f"open('{path}').read()")


def _mentions(path: str) -> Probe:
    """For an unusual way to read: an `open` elsewhere might make an executor run everything."""
    return Probe("", repr(path))


def _source(kind_id: str, how: str, head: str, text: str) -> Kind:
    """The change is one that no importer can notice."""
    probe = Probe(head, f"int('TODO' not in str({text}))")
    return Kind(kind_id, f"A comment is added to a module that {how} reads", probe).when(
        {MODULE: "# TODO\n" + ONE}
    )


_NUMBERS = (
    Kind("data-file", "A JSON file beside the module changes")
    .using(
        f"import json\n{_PATH}", "json.loads((Path(__file__).parents[1] / '$pkg' / '$own.json').read_text())"
    )
    .raising("$pkg/$own.json"),
    Kind("computed-data-path", "A file whose name is computed changes")
    .using("", "int(open('$pkg/%s.%s' % ('$own', 'txt')).read())")
    .raising("$pkg/$own.txt"),
    Kind("test-data", "A file among the tests changes")
    .using(_PATH, "int(Path('tests', 'data', '$own').with_suffix('.csv').read_text())")
    .raising("tests/data/$own.csv"),
    Kind("documentation", "A Markdown file that is read changes")
    .using(_PATH, "int(Path('docs', '$own' + '.md').read_text())")
    .raising("docs/$own.md"),
    Kind("readme", "The README is read, and changes")
    .using("", "int(open('readme'.upper() + '.md').read())")
    .raising("README.md", decoy=NO_DECOY),
    Kind("unnamed-data", "A file that no code names is read, and changes")
    .using("", "int(open('stessa'[::-1] + '/$own.' + 'dat').read())")
    .raising("assets/$own.dat", decoy=NO_DECOY),
    Kind("dotfile", "A dotfile that is read changes")
    .using("", "int(open('.' + '$own').read())")
    .raising(".$own"),
    Kind("package-resource", "importlib.resources reads a file that changes")
    .using(
        "from importlib import resources",
        "int(resources.files('$pkg').joinpath('$own' + '.txt').read_text())",
    )
    .raising("$pkg/$own.txt", decoy=_mentions("$pkg/$own.txt")),
    Kind("configparser", "configparser reads a file that changes")
    .using(
        "import configparser\n\nparser = configparser.ConfigParser()\nparser.read('$pkg/$own' + '.ini')",
        "parser.getint('rules', 'amount')",
    )
    .raising("$pkg/$own.ini", "[rules]\namount = %d\n", decoy=_mentions("$pkg/$own.ini")),
    Kind("xml", "An XML parser opens a file that changes")
    .using("from xml.etree import ElementTree", "int(ElementTree.parse('$pkg/$own' + '.xml').getroot().text)")
    .raising("$pkg/$own.xml", "<amount>%d</amount>\n", decoy=_mentions("$pkg/$own.xml")),
)
DATA = (
    *(replace(kind, decoy=kind.decoy or _opens(*kind.files)) for kind in _NUMBERS),
    Kind("data-names-data", "One data file names another, which changes")
    .using("", "int(open(open('$pkg/index_$own.txt').read()).read())")
    .given_file("$pkg/index_$own.txt", "$pkg/$own.txt")
    .raising("$pkg/$own.txt", decoy=_opens("$pkg/$own.txt")),
    Kind("data-in-fixture", "A fixture reads a file that changes", BY_FIXTURE, test="tests/$own/$test")
    .given_file(
        "tests/$own/conftest.py", fixture("int(Path(__file__).with_name('amount').read_text())", _PATH + "\n")
    )
    .raising("tests/$own/amount", decoy=_opens("tests/$own/amount")),
    Kind("exec-bit", "A script is no longer executable")
    .using("import os", "int(os.access('bin/$own' + '.sh', os.X_OK))")
    .editing("bin/$own.sh", Script("#!/bin/sh\n"), "#!/bin/sh\n", decoy=_opens("bin/$own.sh")),
)

SOURCES = (
    _source("source-by-open", "open", "", f"open({_SOURCE}).read()"),
    _source("source-by-pathlib", "pathlib", _PATH, "Path('$pkg/$mod.py').read_text()"),
    _source("source-by-io", "io.FileIO", "import io", f"io.FileIO({_SOURCE}).readall()"),
    _source("source-by-linecache", "linecache", "import linecache", f"linecache.getline({_SOURCE}, 1)"),
    _source(
        "source-by-get-data", "pkgutil.get_data", "import pkgutil", "pkgutil.get_data('$pkg', $split + '.py')"
    ),
    _source(
        "source-by-inspect", "inspect", "import inspect\n\nimport $pkg.$mod", "inspect.getsource($pkg.$mod)"
    ),
    Kind("source-executed", "A module is read, and given to exec", plain_behind=True).using(
        "$own = {}\nexec(open('$pkg/$mod.py').read(), $own)", "$own['$f']()"
    ),
    Kind("source-compared", "filecmp compares a module with its copy")
    .using("import filecmp", f"int(filecmp.cmp({_SOURCE}, '$pkg/$own.txt', shallow=False))")
    .given_file("$pkg/$own.txt", ONE)
    .when({MODULE: MORE}),
    Kind("source-size", "A test looks at a module's size")
    .using("import os", f"int(os.path.getsize({_SOURCE}) < 60)")
    .when({MODULE: ONE + "\n" * 60}),
    Kind("source-line-endings", "Only a module's line endings change")
    .using(_PATH, f"int(b'\\r' not in Path({_SOURCE}).read_bytes())")
    .when({MODULE: ONE.replace("\n", "\r\n")}),
    Kind("source-exec-bit", "A module is no longer executable, and its text is the same")
    .using("import os", f"int(os.access({_SOURCE}, os.X_OK))")
    .editing(MODULE, Script(ONE), ONE),
)

LINKS = (
    Kind("linked-folder", "The import passes through a link to a package", outermost=True)
    .using("from $own.$mod import $f", PLAIN.value)
    .given_file("$own", Symlink("$pkg")),
    Kind("linked-helper", "A link beside the test gives the module another name", test="tests/$test")
    .using("from $own import $f", PLAIN.value)
    .given_file("tests/$own.py", Symlink("../$pkg/$mod.py")),
    Kind("linked-conftest", "A conftest.py is a link to a module", test="tests/$own/$test")
    .using(BY_FIXTURE)
    .given({"tests/$own/conftest.py": Symlink("../../$pkg/$own.py"), "$pkg/$own.py": FIXTURE_CALLS}),
    Kind("linked-data", "A file is read through a link")
    .using("", "int(open('tests/link_$own').read())")
    .given_file("tests/link_$own", Symlink("../$pkg/$own.txt"))
    .raising("$pkg/$own.txt", decoy=_opens("$pkg/$own.txt")),
)
