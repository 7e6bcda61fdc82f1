"""What a fuzz replayed, and what it reached for the first time."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from conformance.engine.features import KINDS
from conformance.engine.fuzz import Tally
from conformance.report.terminal import say
from conformance.report.text import counted, printable

_EXAMPLES = 3


def show_replayed(tally: Tally, corpus: Path, files: int) -> None:
    share = f"{tally.replayed} of the " * (tally.replayed < files)
    reach = f" The passing ones reach {_by_kind(tally.known)}." if tally.known else ""
    say(f"{share}{counted(files, 'case')} of {corpus}, {tally.failing} failing.{reach}", label="REPLAYED")


def show_explored(tally: Tally, corpus: Path, kept: int) -> None:
    if not tally.drawn:
        return
    new = f"New: {_by_kind(tally.new)}, such as:" if tally.new else "They reached nothing new."
    say(f"{tally.drawn:,} drawn and {tally.mutated:,} mutated cases. {new}", label="EXPLORED")
    for kind in KINDS:
        for feature in sorted(each for each in tally.new if each.startswith(kind))[:_EXAMPLES]:
            say(f"  {printable(feature)}")
    changes = f"{tally.added} added, and {tally.removed} removed as needless"
    say(f"{counted(kept, 'passing case')} in {corpus}: {changes}.", label="KEPT")


def _by_kind(features: Collection[str]) -> str:
    counts = Counter(feature.partition(" ")[0] for feature in features)
    return ", ".join(f"{counts[key]:,} {KINDS[key][counts[key] > 1]}" for key in KINDS if counts[key])
