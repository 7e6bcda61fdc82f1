"""The ecosystem `cargo`, as a plug-in: it imports only what `conformance.ecosystems` exports."""

from collections.abc import Iterable, Mapping

from conformance.ecosystems import Kind, basic_families
from conformance_cargo import kinds
from conformance_cargo.language import Cargo

_FAMILIES = {
    "members": kinds.MEMBERS,
    "features": kinds.FEATURES,
    "build scripts": kinds.BUILD_SCRIPTS,
    "inclusion": kinds.INCLUSION,
    "reading": kinds.READING,
    "macros": kinds.MACROS,
}


class CargoTest(Cargo):
    def tables(self) -> Iterable[Mapping[str, Iterable[Kind]]]:
        return [basic_families(self), _FAMILIES]


CARGO = CargoTest()
