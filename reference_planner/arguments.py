"""The names of `cli.arguments` that other packages import from here."""

from reference_planner.cli.arguments import add_change_arguments, find_root, read_input, resolve_changes

__all__ = ["add_change_arguments", "find_root", "read_input", "resolve_changes"]
