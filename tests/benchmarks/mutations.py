"""Mechanical mutants of one Python file: cosmic-ray's, and those that drop a condition."""

import ast
import difflib
import random
from collections import defaultdict

import parso
from cosmic_ray.ast import ast_nodes
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names


def replacements(node):
    """Those that take a condition away. cosmic-ray only reverses one, which the first case catches."""
    match node:
        case ast.BoolOp(op, values):
            for left_out in values:
                kept = [value for value in values if value is not left_out]
                yield ast.BoolOp(op, kept) if kept[1:] else kept[0]
        case ast.If(_, body, orelse):
            yield ast.If(ast.Constant(False), body, orelse)
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse)
        case ast.comprehension(target, source, [_, *_], is_async):
            yield ast.comprehension(target, source, [], is_async)
        case ast.Call(ast.Name("sorted"), arguments):
            yield ast.Call(ast.Name("list"), arguments, [])
        case ast.Call(ast.Name("all" | "any" as name), arguments):
            yield ast.Call(ast.Name("any" if name == "all" else "all"), arguments, [])


class Swap(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def without_a_condition(source):
    for place, node in enumerate(ast.walk(ast.parse(source))):
        for number, _ in enumerate(replacements(node)):
            tree = ast.parse(source)
            old = list(ast.walk(tree))[place]
            yield ast.unparse(Swap(old, list(replacements(old))[number]).visit(tree))


def by_cosmic_ray(source):
    """One for each operator in the source. All 11 replacements of a `+` would pad the score with crashes."""
    sites, nodes = defaultdict(list), list(ast_nodes(parso.parse(source)))
    for name in sorted(operator_names()):
        if not get_operator(name).arguments():
            operator = get_operator(name)()
            places = (place for node in nodes for place in operator.mutation_positions(node))
            for occurrence, place in enumerate(places):
                sites[name.split("_")[0], place].append((operator, occurrence))
    for site, options in sites.items():
        yield mutate_code(source, *random.Random(str(site)).choice(options))


def _without_annotations(source):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        for field in ("annotation", "returns"):
            if getattr(node, field, None):
                setattr(node, field, ast.Name("_"))
    return ast.unparse(tree).splitlines()


def mutants_of(source, mutate):
    """By the first line that differs: its number once `ast` has unparsed the source, and the mutant.

    A mutant of an annotation is left out.
    """
    original, found = _without_annotations(source), {}
    for mutant in mutate(source):
        try:
            lines = _without_annotations(mutant)
        except SyntaxError:  # cosmic-ray takes the stars that unpack for operators.
            continue
        for kind, old, _, new, _ in difflib.SequenceMatcher(None, original, lines, False).get_opcodes():
            if kind != "equal":
                above = next((line for line in original[old::-1] if line.lstrip().startswith("def ")), "def ")
                found[f"{above.split('def ')[1].split('(')[0]}: {''.join(lines[new : new + 1]).strip()}"] = (
                    old + 1,
                    mutant,
                )
                break
    return found
