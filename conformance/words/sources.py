"""The source files of an implementation: those that its command names, and the local ones that they load."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from conformance import limits
from conformance.model.paths import POLICY_FILE
from conformance.transport import Target
from conformance.words.literals import CODE
from conformance.words.secrecy import is_secret_file

_DATA = (".json", ".toml", ".yml", ".yaml", ".txt", ".cfg", ".ini", ".conf")
_NOT_ITS_OWN = re.compile(r"\..*|node_modules|__pycache__|venv|site-packages|tests?|.*[.-]lock(\..*)?")
_PYTHON = re.compile(r"(python|pypy)[\d.]*")
_IMPORT = re.compile(r"^\s*(?:from +(\w+)[\w.]* +import|import +([\w., ]+))", re.MULTILINE)
_LOCATE = (
    "import importlib.util as u, json, sys; s = u.find_spec(sys.argv[1]); "
    "print(json.dumps([list(s.submodule_search_locations or [s.origin]), sys.path]))"
)


def files_of(target: Target, artifacts: Iterable[Path] = ()) -> list[Path]:
    """A target that is only an address has none but its artifacts."""
    cwd = Path(getattr(getattr(target, "launch", target), "cwd", "."))
    copied = getattr(getattr(target, "binding", None), "copy", None) or ()
    search = _Search(cwd)
    search.command(getattr(target, "argv", ()))
    for path in (*(cwd / each for each in copied), *artifacts):
        search.add(path)
    return list(search.found)


def text_of(path: Path) -> str:
    """It is empty for a compiled program or an archive, and for what cannot be read."""
    try:
        with path.open("rb") as file:
            start = file.read(1024)
            data = b"" if b"\0" in start else start + file.read(limits.WORD_SOURCE_BYTES)
    except OSError:
        return ""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


class _Search:
    def __init__(self, cwd: Path) -> None:
        self._cwd, self._import_path = cwd, list[Path]()
        self.found: dict[Path, None] = {}

    def command(self, argv: Sequence[str]) -> None:
        for position, word in enumerate(argv):
            is_python = any(_PYTHON.fullmatch(os.path.basename(each)) for each in argv[:position])
            path = self._cwd / (word.partition("=")[2] if word.startswith("-") else word)
            if word == "-m" and is_python and argv[position + 1 :]:
                self._module(argv[:position], argv[position + 1])
            elif position and argv[position - 1] in ("-c", "-lc", "-ec") and not is_python:
                with suppress(ValueError):
                    self.command(shlex.split(word))
            elif os.path.isfile(path):
                self.add(path)
            elif os.path.isdir(path) and position and not word.startswith("-"):
                # After a flag, a folder is more likely a workspace or a cache than the program.
                if argv[position - 1] == "run" or (position == 1 and _has_entry_point(path)):
                    self.add(path)
            elif (
                position == 0
                or argv[position - 1] in ("npx", "run", "exec", "env")
                or "=" in argv[position - 1]
            ):
                places = (self._cwd / "node_modules/.bin", self._cwd / ".venv/bin", *os.get_exec_path())
                program = shutil.which(word, path=os.pathsep.join(map(str, places[2 * (position == 0) :])))
                if program and not re.fullmatch(rf"npx|npm|pnpm|yarn|poetry|node|{_PYTHON.pattern}", word):
                    self.add(Path(program))

    def _module(self, python: Sequence[str], name: str) -> None:
        """Asks the implementation's own interpreter where it is, which imports nothing of it."""
        with suppress(OSError, ValueError, TypeError, subprocess.SubprocessError):
            argv = [*python, "-c", _LOCATE, name.partition(".")[0]]
            done = subprocess.run(argv, cwd=self._cwd, input=b"", capture_output=True, timeout=20)
            places, path = json.loads(done.stdout)
            # What is installed beside it is a library, and what a checkout has beside it is its own.
            self._import_path += [self._cwd / each for each in path if not re.search(r"/lib(64)?/py", each)]
            for place in places:
                self.add(self._cwd / place)

    def add(self, path: Path) -> None:
        waiting = [path]
        while waiting and len(self.found) < limits.WORD_SOURCE_FILES:
            path = Path(os.path.realpath(waiting.pop(0)))
            if path in self.found or is_secret_file(path.name) or path.match(POLICY_FILE):
                continue
            if os.path.isdir(path):
                waiting += _sources_in(path)
            elif os.path.isfile(path) and (text := text_of(path)):
                self.found[path] = None
                waiting += self._loaded_by(path, text)

    def _loaded_by(self, path: Path, text: str) -> Iterator[Path]:
        modules = [
            name.split()[0]
            for pair in _IMPORT.findall(text)
            for name in "".join(pair).split(",")
            if name.strip()
        ]
        if (
            re.match(r"#!.*python", text) and "sys.exit(" in text and text.count("\n") < 20
        ):  # A console script.
            for name in (each for each in modules if each not in ("re", "sys")):
                self._module(text.partition("\n")[0][2:].split(), name)
        beside = [] if (path.parent / "__init__.py").exists() else [path.parent]
        for name in dict.fromkeys(each.partition(".")[0] for each in modules):
            for folder in (*beside, *self._import_path):
                if os.path.isfile(folder / name / "__init__.py") or os.path.isfile(folder / f"{name}.py"):
                    yield from (folder / name, folder / f"{name}.py")
        # Such as `require("./rules")`, `source "$here/skip.sh"`, or a list of patterns beside the script.
        for name in dict.fromkeys(
            re.findall(r"(?<![\w.])\.\.?/[\w./-]+|\b[\w-][\w./-]*\.[a-z]{2,4}\b", text)
        ):
            options = (
                name,
                *(name + end for end in (".js", ".ts", ".rb", "/index.js")),
                name.partition("/")[2],
            )
            for option in options if name.startswith(".") else options[:: len(options) - 1]:
                near = path.parent / option
                if near.suffix in (*CODE, *_DATA) and os.path.isfile(near) and _is_its_own(near, text, name):
                    yield near


def _is_its_own(near: Path, text: str, name: str) -> bool:
    """A planner names `setup.py` as a file that may change, and may happen to lie beside one."""
    loading = r"import|require|source|^\s*\. |exec|__file__|dirname|__dir__|\bnode |python3? "
    lines = (line for line in text.split("\n") if name in line)
    return any(re.search(loading, line[:500]) for line in lines) and not _NOT_ITS_OWN.fullmatch(near.name)


def _has_entry_point(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in ("__main__.py", "package.json", "index.js"))


def _sources_in(top: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(
            name for name in inner if not (_NOT_ITS_OWN.fullmatch(name) or name.startswith("conformance"))
        )
        paths = (Path(folder, name) for name in sorted(names) if not _NOT_ITS_OWN.fullmatch(name))
        yield from (path for path in paths if path.suffix in (*CODE, *_DATA, "") and not path.is_symlink())
