"""`prd-test-scope serve`"""

import argparse
from contextlib import suppress

from reference_planner.service import Service
from reference_planner.stdio import serve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Workspaces are the subfolders of the folder that PRD_WORKSPACES names."


def run(_: argparse.Namespace) -> int:
    with suppress(BrokenPipeError):  # A caller that has stopped listening is done.
        serve(Service())
    return 0
