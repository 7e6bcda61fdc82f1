"""What the values of dimensions are written with."""

from conformance.generate.draw import Draw, Strategy
from conformance.model import steps as s


def does(*steps: s.Step) -> Strategy:
    return lambda draw: draw.do(*steps)


def commit(draw: Draw, *files: s.Write | s.WriteTest, repeats: int = 0) -> None:
    """Commits these alone, and leaves what else the state has changed."""
    draw.do(*files, *(s.Stage(file.path) for file in files), s.Commit(stage_all=False, repeats=repeats))


def size_of(draw: Draw, dimension: str) -> int:
    return draw.values[dimension].size if dimension in draw.values else 0


def name_of_value(draw: Draw, dimension: str) -> str | None:
    return draw.values[dimension].name if dimension in draw.values else None
