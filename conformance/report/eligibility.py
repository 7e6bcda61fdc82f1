"""Which runs earn a certificate."""

from conformance.report.model import Report
from conformance.rules.against import is_difference

PROFILES = ("release", "soak")


def obstacle(report: Report) -> str | None:
    """Why the run earns no certificate."""
    setup = report.setup
    obstacles = {
        "a fuzz makes no claim to be complete": setup.is_fuzz,
        "this is one shard of a run": setup.shard[1] > 1,
        "only some kinds of dependency were played": setup.kinds,
        "the run stopped early": report.stopped,
        "an artifact changed during the run": report.changed_artifacts,
        f"the verdict is {report.verdict}": report.verdict != "pass",
        f"only the profiles {' and '.join(PROFILES)} earn one": report.profile not in PROFILES,
        "the rules were filtered": setup.rule_filter or setup.min_confidence is not None,
        "known failures were excused": not all(map(is_difference, setup.known_failures)),
    }
    return next((reason for reason, holds in obstacles.items() if holds), None)
