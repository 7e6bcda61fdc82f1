"""The ways of breaking one file."""

import ast
import copy
import io
import random
import re
import tokenize
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass

JAVASCRIPT = (".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts")
_RAISE = 'raise RuntimeError("broken by the audit")'
_THROW = "throw new Error('broken by the audit');"
_JAVASCRIPT_BODY = re.compile(rb"(?:\bfunction\b[^(){}\n]*\([^(){}\n]*\)[^(){}\n]*|=>\s*)\{")
# For code that is not parsed. The spaces keep these off most strings, arrows and type arguments.
_JAVASCRIPT_SLIPS = {
    " === ": " !== ",
    " !== ": " === ",
    " < ": " <= ",
    " <= ": " < ",
    " > ": " >= ",
    " >= ": " > ",
    " && ": " || ",
    " || ": " && ",
    " + ": " - ",
    " - ": " + ",
    " * ": " / ",
    " true": " false",
    " false": " true",
    "if (": "if (false && ",
    "return ": "return void ",
}
_OPERATORS: list[tuple[type, type]] = [
    *((ast.Eq, ast.NotEq), (ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Is, ast.IsNot), (ast.In, ast.NotIn)),
    *((ast.Add, ast.Sub), (ast.Mult, ast.FloorDiv), (ast.And, ast.Or)),
]
_CONFUSED_WITH = {**dict(_OPERATORS), **{second: first for first, second in _OPERATORS}}
_MOST_FAULTS = 20
_FUNCTIONS_FOR_A_FAULT = 3
Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Mutation:
    path: str
    way: str
    description: str
    content: bytes | None
    """None deletes the file."""


def mutations_of(path: str, content: bytes, rng: random.Random) -> list[Mutation]:
    """One for each way that the file allows, and more in a file with many functions."""
    breaker = _python if path.endswith(".py") else _javascript if path.endswith(JAVASCRIPT) else _data
    found = [Mutation(path, *each) for each in breaker(content, rng)]
    return [*found, Mutation(path, "delete", "it is deleted", None)]


def faults_in_lines(path: str, content: bytes, lines: Collection[int], rng: random.Random) -> list[Mutation]:
    """Slips that the author of these lines might have made, at most one in each, in a random order."""
    if path.endswith(".py"):
        source = _Source.parse(content)
        slips = source.slips([source.module], lines, rng, _MOST_FAULTS) if source else []
    else:
        slips = _text_slips(content, lines, rng, is_code=path.endswith(JAVASCRIPT))
    return [Mutation(path, "line", description, broken) for description, broken in slips]


def _text_slips(
    content: bytes, numbers: Collection[int], rng: random.Random, *, is_code: bool
) -> list[tuple[str, bytes]]:
    lines, found = content.splitlines(keepends=True), list[tuple[str, bytes]]()
    for number in rng.sample(sorted(numbers), len(numbers)):
        line = lines[number - 1] if 0 < number <= len(lines) else b""
        if not line.strip() or (is_code and line.lstrip().startswith((b"//", b"/*", b"*"))):
            continue
        slips = [("a number gains a digit", re.sub(rb"\b([0-9]+)\b", rb"\g<1>7", line, count=1))]
        for old, new in _JAVASCRIPT_SLIPS.items() if is_code else ():
            slips.append(
                (f"`{old.strip()}` becomes `{new.strip()}`", line.replace(old.encode(), new.encode(), 1))
            )
        body = _JAVASCRIPT_BODY.sub(lambda opening: opening[0] + _THROW.encode(), line, count=1)
        slips.append(("the function throws", body) if is_code else ("everything is removed", b""))
        if len(found) < _MOST_FAULTS and (slips := [slip for slip in slips if slip[1] != line]):
            what, edited = rng.choice(slips)
            broken = b"".join([*lines[: number - 1], edited, *lines[number:]])
            found.append((f"in line {number}, {what}", _resized(broken, content)))
    return found


def _resized(broken: bytes, content: bytes) -> bytes:
    """Every fault changes its file's size, so that no cache can mistake it."""
    return broken + b"\n" if len(broken) == len(content) else broken


def throwing(content: bytes) -> bytes:
    return content + f"\n;{_THROW}\n".encode()


def _data(content: bytes, rng: random.Random) -> Iterator[tuple[str, str, bytes]]:
    if content:
        yield "empty", "it is emptied", b""
    yield "garble", "a line of nonsense is put first", b"}{ broken by the audit\n" + content
    if digits := list(re.finditer(rb"[0-9]+", content)):
        end = rng.choice(digits).end()
        where = f"the number in line {_line_at(content, end)} gains a digit"
        yield "value", where, content[:end] + b"7" + content[end:]


def _javascript(content: bytes, rng: random.Random) -> Iterator[tuple[str, str, bytes]]:
    yield "import", "it throws when it is loaded", throwing(content)
    if bodies := list(_JAVASCRIPT_BODY.finditer(content)):
        end = rng.choice(bodies).end()
        where = f"the function in line {_line_at(content, end)} throws"
        yield "function", where, content[:end] + _THROW.encode() + content[end:]


def _line_at(content: bytes, offset: int) -> int:
    return content.count(b"\n", 0, offset) + 1


def _python(content: bytes, rng: random.Random) -> Iterator[tuple[str, str, bytes]]:
    on_import, at_the_end = "it raises when it is imported", content + f"\n{_RAISE}\n".encode()
    if not (source := _Source.parse(content)):
        yield "import", on_import, at_the_end  # Perhaps it is written for a later Python.
        return
    # Early, since what a module has imported before it fails stays loaded, and hides the failure.
    first = _first_action(source.module)
    yield "import", on_import, source.raising_before(first) if first else at_the_end
    if functions := [node for node in ast.walk(source.module) if isinstance(node, Function)]:
        function = rng.choice(functions)
        where = f"{function.name}() in line {function.lineno} raises"
        yield "function", where, source.raising_before(_first_action(function) or function.body[0])
    if constants := list(_constants(source.module.body)):
        constant = rng.choice(constants)
        where = f"the constant in line {constant.lineno} has another value"
        yield "value", where, source.replaced(constant, _other_value(constant))
    count = min(len(functions) // _FUNCTIONS_FOR_A_FAULT, _MOST_FAULTS)
    for function in rng.sample(functions, count):
        for description, broken in source.slips(function.body, None, rng, 1):
            yield "function", f"{description}, in {function.name}()", broken


@dataclass(frozen=True)
class _Source:
    content: bytes
    encoding: str
    module: ast.Module
    lines: list[bytes]
    """In UTF-8, in whose bytes the parser counts columns."""

    @classmethod
    def parse(cls, content: bytes) -> "_Source | None":
        try:
            encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0]
            text = content.decode(encoding)
            with warnings.catch_warnings(action="ignore"):
                return cls(content, encoding, ast.parse(text), text.encode().splitlines(keepends=True))
        except (SyntaxError, ValueError, RecursionError):
            return None

    def _spliced(self, start: tuple[int, int], end: tuple[int, int], new: str) -> bytes:
        before = b"".join([*self.lines[: start[0] - 1], self.lines[start[0] - 1][: start[1]]])
        after = b"".join([self.lines[end[0] - 1][end[1] :], *self.lines[end[0] :]])
        text = before.decode() + new + after.decode()
        return _resized(text.encode(self.encoding, "backslashreplace"), self.content)

    def replaced(self, node: ast.expr | ast.stmt, new: str) -> bytes:
        assert node.end_lineno and node.end_col_offset
        return self._spliced((node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset), new)

    def raising_before(self, statement: ast.stmt) -> bytes:
        line = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        before = self.lines[line - 1][: statement.col_offset].decode()
        new = f"{_RAISE}; " if before.strip() else f"{_RAISE}\n{before}"
        return self._spliced((line, statement.col_offset), (line, statement.col_offset), new)

    def slips(
        self, roots: Collection[ast.AST], lines: Collection[int] | None, rng: random.Random, most: int
    ) -> list[tuple[str, bytes]]:
        by_line: dict[int, list[tuple[ast.expr | ast.stmt, str, str]]] = {}
        for slip in (slip for node in _code_in(roots) for slip in _slips_in(node)):
            if lines is None or slip[0].lineno in lines:
                by_line.setdefault(slip[0].lineno, []).append(slip)
        drawn = [rng.choice(by_line[line]) for line in rng.sample(list(by_line), min(most, len(by_line)))]
        return [(f"in line {node.lineno}, {what}", self.replaced(node, new)) for node, what, new in drawn]


def _code_in(roots: Collection[ast.AST]) -> Iterator[ast.AST]:
    """Without docstrings and annotations, which do nothing, or f-strings and patterns, which are delicate."""
    nodes = list(roots)
    for node in nodes:
        is_idle = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not (is_idle or isinstance(node, ast.JoinedStr | ast.pattern)):
            yield node
            notes = (getattr(node, "annotation", None), getattr(node, "returns", None))
            nodes += [child for child in ast.iter_child_nodes(node) if child not in notes]


def _slips_in(node: ast.AST) -> Iterator[tuple[ast.expr | ast.stmt, str, str]]:
    """Each is what to replace, the slip in words, and the new text."""
    match node:
        case ast.If(test=test) | ast.IfExp(test=test) | ast.Assert(test=test):
            yield test, "a condition is turned around", f"(not ({ast.unparse(test)}))"
        case ast.Return(value=value) if value and ast.unparse(value) != "None":
            yield node, "None is returned", "return None"
        case ast.Expr() | ast.Raise() | ast.AugAssign() | ast.Assign() | ast.Break() | ast.Continue():
            yield node, "a statement is lost", "pass"
        case ast.Constant(value=int() | float() | str()):
            yield node, "a constant has another value", _other_value(node)
        case ast.Compare(ops=[first, *others]) if type(first) in _CONFUSED_WITH:
            comparison = copy.copy(node)
            comparison.ops = [_CONFUSED_WITH[type(first)](), *others]
            yield node, "a comparison is mistaken for another", f"({ast.unparse(comparison)})"
        case ast.BinOp(op=operator) | ast.BoolOp(op=operator) if type(operator) in _CONFUSED_WITH:
            operation = copy.copy(node)
            operation.op = _CONFUSED_WITH[type(operator)]()
            yield node, "an operator is mistaken for another", f"({ast.unparse(operation)})"


def _other_value(constant: ast.Constant) -> str:
    value = constant.value
    assert isinstance(value, int | float | str)
    other = not value if isinstance(value, bool) else value + "?" if isinstance(value, str) else value + 1
    return f"({ast.unparse(ast.Constant(other))})"


def _first_action(holder: ast.Module | Function) -> ast.stmt | None:
    """The first statement after the docstring and any imports from `__future__`."""
    body = holder.body[ast.get_docstring(holder) is not None :]
    return next((each for each in body if getattr(each, "module", None) != "__future__"), None)


def _constants(body: list[ast.stmt]) -> Iterator[ast.Constant]:
    """Those that a module or a class assigns, which are read without any line of the file running."""
    for statement in body:
        if isinstance(statement, ast.ClassDef):
            yield from _constants(statement.body)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            value = statement.value
            if isinstance(value, ast.Constant) and type(value.value) in (int, float, str):
                yield value
