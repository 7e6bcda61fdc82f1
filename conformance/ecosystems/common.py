"""The kinds that are the same in every ecosystem, and those that scripting languages share."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from conformance.ecosystems.kind import NO_DECOY, Kind, Symlink
from conformance.ecosystems.language import Language, ScriptLanguage


def basic_families(language: Language) -> dict[str, Iterable[Kind]]:
    """Plain imports, and the ways to deliver a change to a module or a test."""
    plain, path = language.plain(), language.test_path("${own}")
    edited = _edited_test(language, "edited-test", "The test itself changes", path)
    return {
        "imports": (
            Kind("direct", "The test imports the changed module", plain, hops=0),
            Kind("transitive", "The import passes through other modules", plain),
            Kind("long-chain", "The import passes through 25 modules", plain, hops=24),
        ),
        "changes": (
            Kind("staged-source", "The change is staged", plain, delivery="staged"),
            Kind("committed-source", "The change is committed on a branch", plain, delivery="committed"),
            edited,
            replace(edited, id="staged-test", title="A change to the test is staged", delivery="staged"),
            replace(
                edited, id="committed-test", title="A change to the test is committed", delivery="committed"
            ),
            replace(edited, id="untracked-test", title="A failing test is added", files={path: None}),
        ),
    }


def families(language: ScriptLanguage) -> dict[str, Iterable[Kind]]:
    return {
        "imports": _imports(language),
        "changes": _changes(language),
        "names": _names(language),
        "deletion": _deletion(language),
        "links": _links(language),
    }


def _imports(language: ScriptLanguage) -> Iterator[Kind]:
    plain = language.plain()
    yield from (
        Kind("reexport", "A module offers the function of another", language.plain("$own")).given_file(
            f"$pkg/$own{language.suffix}", language.offering()
        ),
        Kind("test-beside-source", "The test is in the package, and not in tests/", plain, test="$pkg/$test"),
    )


def _changes(language: ScriptLanguage) -> Iterator[Kind]:
    plain, target = language.plain(), language.target
    others = [f"{initial}{number}_$own" for initial in "az" for number in range(6)]
    paths = [f"$pkg/{name}{language.suffix}" for name in others]
    tests = {
        f"tests/{language.test_name(name)}": language.test(language.plain(name), None) for name in others
    }
    yield from (
        Kind("syntax-error", "The changed module can no longer be parsed", plain).when(
            {target: "this is (not code\n"}, decoy=language.tolerant()
        ),
        Kind("emptied-module", "The module is emptied", plain).when({target: ""}, decoy=language.tolerant()),
        Kind("untracked-module", "The changed module now imports one that git does not track yet")
        .using(plain)
        .when(
            {
                f"$pkg/$own{language.suffix}": language.giving(22),
                target: language.offering().replace("$mod", "$own"),
            }
        ),
        Kind("among-many-changes", "Twelve harmless changes surround the one that breaks", plain)
        .given(dict.fromkeys(paths, language.giving(1)) | tests)
        .when(dict.fromkeys([*paths, target], language.giving(22))),
    )


def _edited_test(language: Language, kind_id: str, title: str, path: str) -> Kind:
    plain = language.plain()
    change = {path: language.test(plain, 33), **language.manifest(path, plain)}
    return Kind(kind_id, title, plain, test=path).when(change, decoy=NO_DECOY)


def _names(language: ScriptLanguage) -> Iterator[Kind]:
    yield named_module(language, "non-ascii-module", "The module's name is not ASCII", "caf\u00e9_$own")
    for kind_id, title, stem in (
        ("non-ascii-test", "A changed test's name is not ASCII", "caf\u00e9_$own"),
        ("spaced-test", "A changed test's name holds a space", "the $own"),
    ):
        yield _edited_test(language, kind_id, title, f"tests/{language.test_name(stem)}")
    for kind_id, title, folder in (
        ("spaced-test-folder", "The test's folder has a space in its name", "$own checks"),
        ("non-ascii-test-folder", "The name of the test's folder is not ASCII", "pr\u00fcfung_$own"),
    ):
        yield Kind(kind_id, title, language.plain(), test=f"{folder}/$test")


def named_module(language: Language, kind_id: str, title: str, module: str) -> Kind:
    path, probe = f"$pkg/{module}{language.suffix}", language.plain(module)
    return Kind(kind_id, title, probe).editing(path, language.giving(1), language.giving(22), decoy=probe)


def _deletion(language: ScriptLanguage) -> Iterator[Kind]:
    plain, target, tolerant = language.plain(), language.target, language.tolerant()
    yield from (
        Kind("deleted-module", "An imported module is deleted", plain).when({target: None}, decoy=tolerant),
        Kind(
            "renamed-module",
            "An imported module is renamed, and only one of its importers follows",
            delivery="staged",
        )
        .using(plain)
        .given_file(f"tests/{language.test_name('$own')}", language.test(plain))
        .when(
            {
                target: None,
                f"$pkg/renamed_$mod{language.suffix}": language.giving(1),
                f"tests/{language.test_name('$own')}": language.test(language.plain("renamed_$mod")),
            },
            decoy=tolerant,
        ),
    )


def _links(language: ScriptLanguage) -> Iterator[Kind]:
    suffix, through_link = language.suffix, language.plain("$own")
    link, other = f"$pkg/$own{suffix}", f"other_$own{suffix}"
    to_module = {link: Symlink(f"$mod{suffix}")}
    yield from (
        Kind("linked-module", "The imported file is a symbolic link", through_link).given(to_module),
        Kind("link-to-link", "The imported file is a link to a link", through_link).given(
            {link: Symlink(other), f"$pkg/{other}": Symlink(f"$mod{suffix}")}
        ),
        Kind("link-retargeted", "An imported link is pointed at another module", through_link)
        .given(to_module | {f"$pkg/{other}": language.giving(22)})
        .when({link: Symlink(other)}, decoy=through_link),
        Kind("module-becomes-link", "An imported module is replaced by a link to another", language.plain())
        .given_file(f"$pkg/{other}", language.giving(22))
        .when({language.target: Symlink(other)}),
        Kind("link-target-deleted", "The module behind an imported link is deleted", through_link)
        .given(to_module)
        .when({language.target: None}, decoy=language.tolerant()),
    )
