"""A stored report or certificate, in the one shape that `compare` and `matrix` read."""

from dataclasses import dataclass
from pathlib import Path

from conformance.report.eligibility import obstacle
from conformance.report.model import Report


@dataclass(frozen=True)
class Result:
    path: Path
    report: Report
    is_expired: bool = False
    is_intact: bool = True

    @property
    def is_certified(self) -> bool:
        return self.is_intact and not obstacle(self.report)
