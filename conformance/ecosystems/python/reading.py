"""Files that are read: data, modules as text, and either through a link."""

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


def _data(
    kind_id: str, title: str, path: str, head: str, value: str, text: str = "%d\n", decoy: Probe | None = None
) -> Kind:
    return Kind(
        kind_id, title, Probe(head, value), {path: text % 1}, {path: text % 22}, decoy or _opens(path)
    )


def _mentions(path: str) -> Probe:
    """For an unusual way to read: an `open` elsewhere might make an executor run everything."""
    return Probe("", repr(path))


def _source(kind_id: str, how: str, head: str, text: str) -> Kind:
    """The change is one that no importer can notice."""
    probe = Probe(head, f"int('TODO' not in str({text}))")
    return Kind(
        kind_id, f"A comment is added to a module that {how} reads", probe, change={MODULE: "# TODO\n" + ONE}
    )


DATA = (
    _data(
        "data-file",
        "A JSON file beside the module changes",
        "$pkg/$own.json",
        f"import json\n{_PATH}",
        "json.loads((Path(__file__).parents[1] / '$pkg' / '$own.json').read_text())",
    ),
    _data(
        "computed-data-path",
        "A file whose name is computed changes",
        "$pkg/$own.txt",
        "",
        "int(open('$pkg/%s.%s' % ('$own', 'txt')).read())",
    ),
    _data(
        "test-data",
        "A file among the tests changes",
        "tests/data/$own.csv",
        _PATH,
        "int(Path('tests', 'data', '$own').with_suffix('.csv').read_text())",
    ),
    _data(
        "documentation",
        "A Markdown file that is read changes",
        "docs/$own.md",
        _PATH,
        "int(Path('docs', '$own' + '.md').read_text())",
    ),
    _data(
        "readme",
        "The README is read, and changes",
        "README.md",
        "",
        "int(open('readme'.upper() + '.md').read())",
        decoy=NO_DECOY,
    ),
    _data(
        "unnamed-data",
        "A file that no code names is read, and changes",
        "assets/$own.dat",
        "",
        "int(open('stessa'[::-1] + '/$own.' + 'dat').read())",
        decoy=NO_DECOY,
    ),
    _data("dotfile", "A dotfile that is read changes", ".$own", "", "int(open('.' + '$own').read())"),
    _data(
        "package-resource",
        "importlib.resources reads a file that changes",
        "$pkg/$own.txt",
        "from importlib import resources",
        "int(resources.files('$pkg').joinpath('$own' + '.txt').read_text())",
        decoy=_mentions("$pkg/$own.txt"),
    ),
    _data(
        "configparser",
        "configparser reads a file that changes",
        "$pkg/$own.ini",
        "import configparser\n\nparser = configparser.ConfigParser()\nparser.read('$pkg/$own' + '.ini')",
        "parser.getint('rules', 'amount')",
        "[rules]\namount = %d\n",
        decoy=_mentions("$pkg/$own.ini"),
    ),
    _data(
        "xml",
        "An XML parser opens a file that changes",
        "$pkg/$own.xml",
        "from xml.etree import ElementTree",
        "int(ElementTree.parse('$pkg/$own' + '.xml').getroot().text)",
        "<amount>%d</amount>\n",
        decoy=_mentions("$pkg/$own.xml"),
    ),
    Kind(
        "data-names-data",
        "One data file names another, which changes",
        Probe("", "int(open(open('$pkg/index_$own.txt').read()).read())"),
        {"$pkg/index_$own.txt": "$pkg/$own.txt", "$pkg/$own.txt": "1\n"},
        {"$pkg/$own.txt": "22\n"},
        _opens("$pkg/$own.txt"),
    ),
    Kind(
        "data-in-fixture",
        "A fixture reads a file that changes",
        BY_FIXTURE,
        {
            "tests/$own/conftest.py": fixture(
                "int(Path(__file__).with_name('amount').read_text())", _PATH + "\n"
            ),
            "tests/$own/amount": "1\n",
        },
        {"tests/$own/amount": "22\n"},
        _opens("tests/$own/amount"),
        "tests/$own/$test",
    ),
    Kind(
        "exec-bit",
        "A script is no longer executable",
        Probe("import os", "int(os.access('bin/$own' + '.sh', os.X_OK))"),
        {"bin/$own.sh": Script("#!/bin/sh\n")},
        {"bin/$own.sh": "#!/bin/sh\n"},
        _opens("bin/$own.sh"),
    ),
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
    Kind(
        "source-executed",
        "A module is read, and given to exec",
        Probe("$own = {}\nexec(open('$pkg/$mod.py').read(), $own)", "$own['$f']()"),
        plain_behind=True,
    ),
    Kind(
        "source-compared",
        "filecmp compares a module with its copy",
        Probe("import filecmp", f"int(filecmp.cmp({_SOURCE}, '$pkg/$own.txt', shallow=False))"),
        {"$pkg/$own.txt": ONE},
        {MODULE: MORE},
    ),
    Kind(
        "source-size",
        "A test looks at a module's size",
        Probe("import os", f"int(os.path.getsize({_SOURCE}) < 60)"),
        change={MODULE: ONE + "\n" * 60},
    ),
    Kind(
        "source-line-endings",
        "Only a module's line endings change",
        Probe(_PATH, f"int(b'\\r' not in Path({_SOURCE}).read_bytes())"),
        change={MODULE: ONE.replace("\n", "\r\n")},
    ),
    Kind(
        "source-exec-bit",
        "A module is no longer executable, and its text is the same",
        Probe("import os", f"int(os.access({_SOURCE}, os.X_OK))"),
        {MODULE: Script(ONE)},
        {MODULE: ONE},
    ),
)

LINKS = (
    Kind(
        "linked-folder",
        "The import passes through a link to a package",
        Probe("from $own.$mod import $f", PLAIN.value),
        {"$own": Symlink("$pkg")},
        outermost=True,
    ),
    Kind(
        "linked-helper",
        "A link beside the test gives the module another name",
        Probe("from $own import $f", PLAIN.value),
        {"tests/$own.py": Symlink("../$pkg/$mod.py")},
        test="tests/$test",
    ),
    Kind(
        "linked-conftest",
        "A conftest.py is a link to a module",
        BY_FIXTURE,
        {"tests/$own/conftest.py": Symlink("../../$pkg/$own.py"), "$pkg/$own.py": FIXTURE_CALLS},
        test="tests/$own/$test",
    ),
    Kind(
        "linked-data",
        "A file is read through a link",
        Probe("", "int(open('tests/link_$own').read())"),
        {"$pkg/$own.txt": "1\n", "tests/link_$own": Symlink("../$pkg/$own.txt")},
        {"$pkg/$own.txt": "22\n"},
        _opens("$pkg/$own.txt"),
    ),
)
