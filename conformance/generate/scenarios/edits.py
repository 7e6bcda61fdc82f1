"""The things that people do to a work tree, most of which fool one git command or another."""

from collections.abc import Callable

from conformance.generate.draw import Draw
from conformance.generate.scenarios import names
from conformance.generate.scenarios.names import any_text, new_name, new_text
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE, folders_above, is_utf8, name_of

_RULE_FILES = (".gitignore", ".gitattributes", ".gitmodules")
_LINE_ENDINGS = ("one\r\ntwo\r\n", "one\ntwo\n", "one\r\ntwo\n", "one\r\nthree\r\n")


def victim(draw: Draw) -> str:
    """A file to do something to, tracked if possible. Makes one if there is none."""
    world = draw.world
    files = [
        path
        for path in world.disk
        if path != POLICY_FILE
        and name_of(path) not in _RULE_FILES
        and not world.is_nested(path)
        and is_utf8(path)
    ]
    return draw.pick([path for path in files if path in world.head_tree] or files) if files else add(draw)


def text_of(draw: Draw, path: str) -> str:
    return draw.world.disk[path].content.decode("utf-8", "surrogateescape")


def add(draw: Draw) -> str:
    draw.do(s.Write(path := new_name(draw), any_text(draw), draw.pick([0o644] * 5 + [0o755])))
    return path


def edit(draw: Draw) -> str:
    draw.do(s.Write(path := victim(draw), new_text(draw), draw.world.disk[path].permissions or 0o644))
    return path


def delete(draw: Draw) -> str:
    draw.do(s.Delete(path := victim(draw)))
    return path


def _edit_slightly(draw: Draw) -> None:
    text = text_of(draw, path := victim(draw))[-99:]
    edited = draw.pick(
        [text + "\n", text.replace("\n", "\r\n"), text.rstrip(), "\ufeff" + text, text.upper(), ""]
    )
    draw.do(s.Write(path, edited))


def _add_group(draw: Draw) -> None:
    draw.do(*(s.Write(name, new_text(draw)) for name in draw.shuffled(draw.pick(names.GROUPS))))


def _add_folder(draw: Draw) -> None:
    folder = f"fresh{draw.fresh_number()}"
    draw.do(s.Write(f"{folder}/one.py", new_text(draw)), s.Write(f"{folder}/inner/two.py", ""))


def _add_large(draw: Draw) -> None:
    draw.do(s.Write(new_name(draw), new_text(draw), padding=draw.pick([8_200, 70_000, 1_100_000])))


def _rename(draw: Draw) -> None:
    path = victim(draw)
    folder, slash, name = path.rpartition("/")
    draw.do(s.Move(path, to := draw.pick([new_name(draw), new_name(draw), folder + slash + name.swapcase()])))
    if draw.chance(60):
        draw.do(s.Stage(path), s.Stage(to))


def _chmod(draw: Draw) -> None:
    draw.do(s.Chmod(victim(draw), draw.pick([0o755, 0o755, 0o744, 0o700, 0o654, 0o645, 0o655, 0o600, 0o644])))


def _add_with_odd_permissions(draw: Draw) -> None:
    draw.do(s.Write(new_name(draw), new_text(draw), draw.pick([0o744, 0o500, 0o654, 0o645, 0o611, 0o444])))


def _touch(draw: Draw) -> None:
    draw.do(s.Touch(victim(draw)))


def _stage_then_undo(draw: Draw) -> None:
    path = victim(draw)
    draw.do_one_of(s.Write(path, new_text(draw)), s.Delete(path), s.Chmod(path, 0o755))
    draw.do(s.Stage(path), s.Restore(path))


def _stage_then_go_on(draw: Draw) -> None:
    draw.do(s.Stage(path := draw.pick([edit, add])(draw)))
    draw.do_one_of(s.Write(path, new_text(draw)), s.Delete(path), s.Chmod(path, 0o755))


def _stage_change(draw: Draw) -> None:
    draw.do(s.Stage(draw.pick([edit, add, delete])(draw)))


def _untrack(draw: Draw) -> None:
    draw.do(s.Untrack(path := victim(draw)))
    if draw.chance(40):
        draw.do(s.Write(path, new_text(draw)))
    if draw.chance(50):
        _ignore(draw, path)


def _intend_to_add(draw: Draw) -> None:
    draw.do(s.Stage(path := add(draw), intent_only=True))
    if draw.chance(25):
        draw.do(s.Delete(path))


def _ignore(draw: Draw, path: str) -> None:
    if path in names.PLAIN or path.startswith("scratch"):
        folder, _, name = path.rpartition("/")
        # Rules that were there stay: an executor's workspace must go on ignoring its caches.
        kept = "".join(line + "\n" for line in draw.world.lines_of(".gitignore"))
        in_folder = s.Write(f"{folder}/.gitignore", f"{name}\n") if folder else s.Exclude(name)
        draw.do(draw.pick([s.Exclude("/" + path), s.Write(".gitignore", f"{kept}/{path}\n"), in_folder]))


def _add_ignored(draw: Draw) -> None:
    draw.do(s.Write(path := f"scratch{draw.fresh_number()}/notes.tmp", new_text(draw)))
    _ignore(draw, path)
    if draw.chance(35):
        draw.do(s.Stage(path))


def _ignore_then_edit(draw: Draw) -> None:
    _ignore(draw, edit(draw))


def _add_logs(draw: Draw) -> None:
    """The usual project ignores *.log but for keep.log."""
    logs = draw.some(
        ["debug.log", "keep.log", "logs/old.log", "logs/keep.log", "DEBUG.LOG", "out/keep.log"], 1, 3
    )
    draw.do(*(s.Write(name, new_text(draw)) for name in logs))


def _add_link(draw: Draw) -> None:
    near = victim(draw)
    target = draw.pick(
        [near, "nowhere", near.partition("/")[0], "./" + near, "caf\u00e9", "a//b/", "\udcff", "."]
    )
    draw.do(s.Link(f"link{draw.fresh_number()}", target))


def _swap_file_and_link(draw: Draw) -> None:
    text = text_of(draw, path := victim(draw))
    if draw.world.disk[path].mode == "symlink":
        draw.do_one_of(s.Write(path, text), s.Link(path, "elsewhere"))
    else:
        draw.do(s.Link(path, text if 0 < len(text) < 99 and "\0" not in text else "elsewhere"))


def _file_to_folder(draw: Draw) -> None:
    path = victim(draw)
    draw.do(draw.pick([s.Write(f"{path}/inside.py", new_text(draw))] * 2 + [s.MakeFolder(path)]))


def _folder_to_file_or_link(draw: Draw) -> None:
    path = victim(draw)
    folder = next(folders_above(path), None)
    if folder is None or folder == ".prd_plugin" or any(top.startswith(folder) for top in draw.world.nested):
        draw.do(s.MakeFolder(f"empty{draw.fresh_number()}/inner"))
    elif draw.chance(40):
        draw.do(s.Write(folder, new_text(draw)))
    else:
        # Followed, the link shows the old file as if nothing had happened.
        moved = f"moved{draw.fresh_number()}"
        draw.do(s.Move(path, moved + path[len(folder) :]), s.Link(folder, moved))


def _commit(draw: Draw) -> None:
    draw.do(s.Commit(stage_all=draw.chance(50)))


EDITS: list[Callable[[Draw], object]] = [
    *(
        edit,
        edit,
        edit,
        add,
        add,
        delete,
        delete,
        _edit_slightly,
        _add_group,
        _add_group,
        _add_folder,
        _add_large,
    ),
    *(_rename, _rename, _chmod, _chmod, _add_with_odd_permissions, _touch, _stage_change, _stage_change),
    *(_stage_then_undo, _stage_then_undo, _stage_then_go_on, _stage_then_go_on, _untrack, _untrack),
    *(_intend_to_add, _add_ignored, _add_ignored, _ignore_then_edit, _add_logs, _add_link, _add_link),
    *(_swap_file_and_link, _file_to_folder, _folder_to_file_or_link, _folder_to_file_or_link, _commit),
]


def make_edits(draw: Draw, least: int, most: int) -> None:
    count = draw.between(least, most)
    # The first is dealt, so that each state meets as many kinds of edit as it has cases.
    for make in draw.shuffled([draw.rotate("edit", EDITS), *draw.some(EDITS, most, most)][:count]):
        make(draw)


def obscure(draw: Draw) -> None:
    """Something that makes the changes unknown, or only looks as if it did."""
    number, odd = draw.fresh_number(), draw.pick(names.NOT_UTF8)
    committed: list[s.Step] = [s.Write(odd, "old\n"), s.Stage(odd), s.Commit(stage_all=False)]
    options: list[list[s.Step]] = [
        [s.Write(odd, "new\n")],
        committed,
        [*committed, s.Delete(odd)],
        [*committed, s.Touch(odd)],
        [s.Write(f"hidden{number}/{odd}", "new\n"), s.Exclude(f"hidden{number}/")],
        [s.Nest(f"clones{number}/tool")],
        [s.Nest(f"clone{number}")],
        [s.Nest(f"clone{number}"), s.Exclude(f"/clone{number}/")],
        [s.Nest(f"vendor{number}", submodule=True)],
    ]
    draw.do(*draw.pick(options))


def disturb_submodule(draw: Draw) -> None:
    paths = [path for path, entry in draw.world.index.items() if entry.mode == "submodule"] or ["sub"]
    path = draw.pick([path for path in paths if path in draw.world.nested] * 3 + paths)
    options: list[list[s.Step]] = [
        [s.Delete(path), s.Untrack(path)],
        [s.Nest(path, commit=3)],
        [s.Nest(path)],
    ]
    if path in draw.world.nested:
        options += [
            [s.Nest(path, commit=2, submodule=True)],
            [s.Nest(path, commit=2, submodule=True), s.Commit()],
            [s.Write(f"{path}/lib.txt", "patched\n")],
            [s.Delete(f"{path}/lib.txt")],
            [s.Write(f"{path}/untracked.txt", "new\n")],
            [s.Write(f"{path}/untracked.txt", "new\n")],
            [s.Write(f"{path}/ignored.log", "new\n")],
        ]
    draw.do(*draw.rotate("submodule", options))
    if draw.chance(35):
        key = draw.pick(["diff.ignoreSubmodules", f"submodule.{path}.ignore"])
        draw.do(s.Configure({key: draw.pick(["all", "dirty", "untracked"])}))


def change_line_endings(draw: Draw) -> None:
    """For a state in which git converts them in *.txt."""
    path = next(
        (path for path, file in draw.world.disk.items() if file.content == b"one\r\ntwo\r\n"), "new.txt"
    )
    draw.do(s.Write(path, draw.rotate("line-endings", _LINE_ENDINGS)), s.Touch(path))
