"""Core paths that are given as folders and suffixes, in the forms that the planner was seen to honour."""

from conformance.generate.draw import Draw
from conformance.model import steps as s
from conformance.model.core_paths import Form, sort_of

_FOLDERS = ("kernel", "services/billing/core", ".github/workflows", "docs", "Shared-Lib", "tests/support")
_SUFFIXES = ("sql", "proto", "md", "toml", "ts", "h")
_NAMES = ("schema", "v2.users", "read me", "größe", "UPPER", "index")


def core_path_forms(draw: Draw) -> None:
    """Each form has several entries. Each plan has one core path, since another would hide its miss."""
    forms: list[Form] = [form for form in draw.context.capabilities.transport.core_forms if form != "exact"]
    form: Form = draw.in_order(forms) if forms else "folder/"
    names = draw.shuffled(_NAMES)
    depths = draw.shuffled(["", "inner/", "a/b/c/"] * 2) if form != "top-level *.suffix" else [""] * 6
    stems = [depth + name for depth, name in zip(depths, names, strict=True)]
    if sort_of(form) == "folder":
        entries = [folder + form.removeprefix("folder") for folder in _FOLDERS]
        ends = draw.shuffled([".py", ".py", ".py", ".md", ".json", ""])
        paths = [f"{folder}/{stem}{end}" for folder, stem, end in zip(_FOLDERS, stems, ends, strict=True)]
    else:
        entries = [f"*.{suffix}" for suffix in _SUFFIXES]
        paths = [f"{stem}.{suffix}" for stem, suffix in zip(stems, _SUFFIXES, strict=True)]
    paths = draw.shuffled(paths)
    draw.do(*(s.Write(path, f"# {path}\n") for path in ("app.py", "zoo.py", *paths[1:])))
    draw.do(s.WritePolicy({"enabled": True, "max_changed_files": 20, "core_paths": draw.shuffled(entries)}))
    draw.do(s.Commit())
    draw.enter_state()
    # The first is new, the second is deleted, and the next two have an ordinary file on one side.
    for position, path in enumerate(paths):
        beside = [s.Write(("app.py", "zoo.py")[position - 2], "edited = 1\n")] if position in (2, 3) else []
        draw.do(s.Delete(path) if position == 1 else s.Write(path, "# edited\n"), *beside, s.Plan())
        draw.do(s.Reset(mode="hard") if position else s.Delete(path))
