"""One folder for each ecosystem: how its projects are written, its kinds of dependency, its witnesses.

A plug-in may rely on the names below, and on nothing else in `conformance`. See docs/executors.md.
"""

from conformance.ecosystems.common import basic_families
from conformance.ecosystems.kind import NO_DECOY, Files, Kind, Probe, Script, Symlink
from conformance.ecosystems.language import Language
from conformance.model.ecosystem import Toolchain
from conformance.model.steps import WriteTest
from conformance.model.witnesses import WITNESS_FILE, record_of

__all__ = [
    "NO_DECOY",
    "WITNESS_FILE",
    "Files",
    "Kind",
    "Language",
    "Probe",
    "Script",
    "Symlink",
    "Toolchain",
    "WriteTest",
    "basic_families",
    "record_of",
]
