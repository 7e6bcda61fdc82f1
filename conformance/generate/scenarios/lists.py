"""Cases about `changed_files`: how entries are spelled, which are refused, and which hide the changes."""

from conformance.generate.draw import Draw
from conformance.generate.scenarios import names
from conformance.generate.scenarios.project import any_base, changed_paths, make_changes, start_project
from conformance.model import steps as s
from conformance.model.paths import folders_above, is_utf8

REFUSED = (
    *("", ".", "./", "a/..", "a/b/../..", "/", "/pkg/a.py", "//pkg/a.py", "\\pkg\\a.py", "\\\\host\\share"),
    *(
        "/../pkg/a.py",
        "C:/pkg/a.py",
        "c:\\pkg\\a.py",
        "z:a.py",
        "C:",
        "./C:a.py",
        "x/../C:/a.py",
        "C:/../a.py",
    ),
    *("..", "../a.py", "..\\a.py", "pkg/../../a.py", "./../a.py", "../pkg/../a.py", "a/../../a/b.py"),
    *("a\0b.py", "\0/../a.py", "pkg/a.py\0", ".git", ".git/config", ".git\\HEAD", "./.git/config"),
    *("pkg/.git/config", "pkg/.git", ".git/../pkg/a.py", "pkg/../.git/HEAD", "pkg/.git/../a.py"),
)
# Each of these looks like one of the above to a check that is too eager.
ALLOWED = (
    *(
        "..a.py",
        "a..b/c.py",
        "pkg/.../a.py",
        "pkg/a..",
        ".gitignore",
        ".github/x.yml",
        "a.git/b.py",
        ".GIT/x",
    ),
    *("ab:c.py", "1:a.py", "\u00e9:a.py", "pkg/C:a.py", ":a.py", "~/a.py", " ", " pkg/a.py", "pkg/a.py "),
    *("*.py", "pkg/*", "%2e%2e/a.py", "-", "--", "a\nb.py", '"pkg/a.py"', "PKG/A.PY", "pkg/.git.txt"),
)


def respell(draw: Draw, path: str) -> str:
    folder, slash, name = path.rpartition("/")
    return draw.pick(
        [
            *(path, "./" + path, ".//" + path, path + "/", path + "/.", path + "/x/..", "x/../" + path),
            *(path.replace("/", "\\"), path.replace("/", "//"), path.replace("/", "/./"), ".\\" + path),
            *(f"{folder}{slash}x/y/../../{name}", f"x\\..\\{path}", f"x/.//../{path}"),
        ]
    )


def listed_changes(draw: Draw) -> None:
    start_project(draw)
    make_changes(draw, 1, 3)
    base = any_base(draw)
    for _ in range(draw.between(2, 3)):
        entries = [respell(draw, path) for path in _some_paths(draw, base)]
        if entries and draw.chance(30):
            entries.append(respell(draw, draw.pick(entries)))
        if draw.chance(60):
            entries.append(_odd_entry(draw))
        draw.do(s.Plan(s.Changes(base, files=tuple(draw.shuffled(entries)))))
    draw.do(s.Plan(s.Changes(files=tuple(draw.rotate_many("allowed", ALLOWED, 2)))))
    for entry in draw.rotate_many("refused", REFUSED, 2):
        draw.do(s.Plan(s.Changes(files=tuple(draw.shuffled([*draw.some(names.PLAIN, 0, 2), entry])))))


def _some_paths(draw: Draw, base: str | None) -> list[str]:
    """Changed, unchanged, ignored and deleted ones alike."""
    world = draw.world
    known = [path for path in (*world.disk, *world.head_tree) if is_utf8(path) and path not in world.left_out]
    return draw.some(changed_paths(draw, base), 0, 3) + draw.some(known, 0, 2)


def _odd_entry(draw: Draw) -> str:
    world, number = draw.world, draw.fresh_number()
    file = draw.pick([path for path in world.disk if is_utf8(path)] or ["pkg/a.py"])
    folder = next(folders_above(file), "pkg")
    kind = draw.pick(["allowed", "folder", "folder", "link", "link", "file", "ignored", "group"])
    if kind == "folder":
        draw.do(s.MakeFolder(f"empty{number}"))
        return draw.pick([folder, folder + "/", f"empty{number}", *sorted(world.nested)])
    if kind == "link":
        link = draw.pick([f"alias{number}", f"deep{number}/alias"])
        draw.do(s.Link(link, "../" * link.count("/") + draw.pick([folder, folder, "nowhere", file])))
        behind = file.removeprefix(folder + "/")
        return draw.pick(
            [link, link + "/", f"{link}/{behind}", f"{link}/{behind}", f"{link}/a/b", f"{link}/../{file}"]
        )
    if kind == "ignored":
        draw.do(s.Write(f"ignored{number}.tmp", names.new_text(draw)), s.Exclude("*.tmp"))
        return f"ignored{number}.tmp"
    if kind == "group":
        first, *rest = draw.shuffled(draw.pick(names.GROUPS))
        draw.do(*(s.Write(name, names.new_text(draw)) for name in rest))
        return first
    return f"{file}/behind-a-file.py" if kind == "file" else draw.pick(ALLOWED)
