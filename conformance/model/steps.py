"""The steps that a case is made of. They are also its stored form, so a released field keeps its meaning.

Every step applies to every workspace: one that makes no sense where it stands does nothing. That is what
lets the shrinker drop any step, and a state's steps be spliced into any scenario.
"""

import re
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from conformance import limits
from conformance.model import settings
from conformance.model.paths import is_path, is_utf8, to_bytes

# No part is empty or starts with a dot, so a name stays inside `refs/`.
_REF = r"^(?![-/])(?!.*\.\.)(?!.*@\{)((^|/)[^./\x00-\x20\x7f~^:?*\[\\][^/\x00-\x20\x7f~^:?*\[\\]*)+$"
_REMOTE = r"^[A-Za-z0-9][A-Za-z0-9_-]*(\.[A-Za-z0-9_-]+)*$"
RefName = Annotated[str, Meta(pattern=_REF, max_length=100)]
Behaviour = Literal[
    "passes", "noisy", "fails", "fails-late", "errors", "uncollectable", "killed",
    "flaky", "floods", "floods-and-fails", "errors-in-teardown", "interrupted", "empty",
]  # fmt: skip
Count = Annotated[int, Meta(ge=0, le=limits.CASE_COUNT)]
Bytes = Annotated[int, Meta(ge=0, le=limits.CASE_PADDING_BYTES)]
IndexForm = Literal["index-by-git", "index-v4", "split-index", "untracked-cache", "sparse-index"]
Operation = Literal["merge", "rebase", "cherry-pick"]
Place = Literal["home", "elsewhere", "in-repository"]

_GIT_FOLDER = re.compile(r"(\A|/)\.git(/|\Z)", re.IGNORECASE)


def is_in_work_tree(path: str) -> bool:
    return is_path(path) and not _GIT_FOLDER.search(path)


def is_ref_name(text: str) -> bool:
    """Whether git would make a branch or a tag of this name, and then read the name as nothing else."""
    is_special = re.search(r"\.lock(/|\Z)|\.\Z|HEAD\Z|\A(@\Z|(refs|heads|tags|remotes|stash)(/|\Z))", text)
    return len(to_bytes(text)) <= 100 and is_utf8(text) and bool(re.fullmatch(_REF, text)) and not is_special


def is_remote_name(text: str) -> bool:
    return is_ref_name(text) and bool(re.fullmatch(_REMOTE, text))


class Value(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


def _kebab_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "-", name).lower()


class BaseStep(Value, frozen=True, kw_only=True, tag_field="step", tag=_kebab_case):
    part: str | None = None
    """Steps of one part are only ever dropped together, and those of the part `fixed` never."""

    def __post_init__(self) -> None:
        for field in ("path", "destination"):
            path = getattr(self, field, None)
            if path is not None and not is_in_work_tree(path):
                raise ValueError(f"`{field}` must stay inside the workspace and outside .git: {path!r}")


# Files


class Write(BaseStep, frozen=True):
    path: str
    text: str = ""
    permissions: Annotated[int, Meta(ge=0o400, le=0o777)] = 0o644
    padding: Bytes = 0
    """Bytes of filler before the text, for a large file in a small case."""
    trailing: Bytes = 0
    """And after it."""
    filler: Literal[".", "\n"] = "."
    age: Annotated[int, Meta(ge=-(10**8), le=10**9)] = 0
    """Seconds since it was modified, as for a file that was unpacked. Below 0, it is in the future."""


class Fill(BaseStep, frozen=True):
    """Many files in the folder at `path`. If they have one text, git stores it once."""

    path: str
    count: Count
    text: str = ""
    name: Annotated[str, Meta(pattern=r"^[\w.-]*\{\}[\w.-]*$")] = "f{}.txt"
    """`{}` is the file's number, here and in the text."""
    ecosystem: str | None = None
    """They are tests of this runner, and pass."""
    staged: bool = False
    per_folder: Count = 0
    """They are spread over numbered subfolders. Given many files of one folder, pytest is quadratic."""

    def paths(self) -> list[str]:
        def folder(number: int) -> str:
            return f"{self.path}/{number // self.per_folder:04}" if self.per_folder else self.path

        return [f"{folder(number)}/{self.name.format(f'{number:06}')}" for number in range(self.count)]


class WriteTest(BaseStep, frozen=True):
    """A test file that really runs, and leaves a witness when it does."""

    path: str
    ecosystem: str = "pytest"
    behaviour: Behaviour = "passes"
    revision: Annotated[int, Meta(ge=0, le=1000)] = 0
    imports: tuple[str, ...] = ()


class WritePolicy(BaseStep, frozen=True):
    section: dict[str, Any]
    padding: Bytes = 0
    """Bytes under another key, before the section."""
    patterns: Count = 0
    """Patterns that match nothing, and sort before the others in each list that the section has."""


class Link(BaseStep, frozen=True):
    path: str
    target: Annotated[str, Meta(min_length=1)]


class Chmod(BaseStep, frozen=True):
    path: str
    permissions: Annotated[int, Meta(ge=0o400, le=0o777)]


class Touch(BaseStep, frozen=True):
    """Saves a file again, unchanged, or each file in a folder."""

    path: str


class Delete(BaseStep, frozen=True):
    path: str


class Move(BaseStep, frozen=True):
    path: str
    destination: str


class MakeFolder(BaseStep, frozen=True):
    path: str


class Restore(BaseStep, frozen=True):
    """Puts the file on disk back as a commit has it, and leaves the index alone."""

    path: str
    source: str = "HEAD"


# Git


class Import(BaseStep, frozen=True):
    """Checks out and stages the first `count` files of a commit in a repository on this machine."""

    repository: str
    commit: Annotated[str, Meta(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")]
    count: Count
    plain: bool = False
    """Without links, submodules and names that are not UTF-8."""


class Stage(BaseStep, frozen=True):
    """`git add --all`, or `git add --force PATH`."""

    path: str | None = None
    intent_only: bool = False


class Untrack(BaseStep, frozen=True):
    """`git rm --cached`."""

    path: str


class Commit(BaseStep, frozen=True):
    stage_all: bool = True
    repeats: Count = 0
    """Further commits of the same tree."""
    message: Annotated[str, Meta(pattern=r"^[^\x00]*$")] = ""
    days: Annotated[int, Meta(ge=-10_000, le=10_000)] = 0
    """Added to its date, so that it may seem older than its parent."""
    author: Annotated[str, Meta(pattern=r"^([^<>\x00-\x1f]+ <[^<>\x00-\x1f]+>)?\Z")] = ""


class Reset(BaseStep, frozen=True):
    """`git reset`."""

    to: str = "HEAD"
    mode: Literal["soft", "mixed", "hard"] = "mixed"


class Stash(BaseStep, frozen=True):
    """`git stash`, which leaves untracked files where they are."""


class SetRef(BaseStep, frozen=True):
    """Makes or moves a branch or a tag, without touching the index or the disk."""

    name: RefName
    at: str = "HEAD"
    kind: Literal["branch", "tag", "annotated-tag"] = "branch"


class Switch(BaseStep, frozen=True):
    """A branch that does not exist is made at `HEAD`, or with no history if `orphan`."""

    branch: RefName
    orphan: bool = False


class Detach(BaseStep, frozen=True):
    pass


class Merge(BaseStep, frozen=True):
    branch: RefName


class Conflict(BaseStep, frozen=True):
    """Stops in the middle of a merge, with this path unmerged."""

    path: str
    during: Operation = "merge"
    other: RefName | None = None
    """The branch that is being brought in. Its other changes are staged."""


class Exclude(BaseStep, frozen=True):
    """Adds a line to .git/info/exclude."""

    pattern: str


class Configure(BaseStep, frozen=True):
    settings: dict[str, str]

    def __post_init__(self) -> None:
        settings.check_git_settings(self.settings)


class Nest(BaseStep, frozen=True):
    """Puts a repository of its own at the path, checked out at its commit number `commit`."""

    path: str
    commit: Annotated[int, Meta(ge=1, le=9)] = 1
    submodule: bool = False
    checked_out: bool = True
    recursive: bool = False
    """It has a submodule `inner` of its own, and in each `.git` is a file."""


class Sparse(BaseStep, frozen=True):
    """Leaves a folder out of the checkout."""

    path: str
    cone: bool = False
    """The patterns name the folders that are kept, as those of `git sparse-checkout set` do."""


class Reshape(BaseStep, frozen=True):
    """Changes how the repository is stored, or takes its history or the repository itself away."""

    into: Literal[
        "not-git", "unborn", "sha256", "linked-worktree", "shallow", "deepened", "packed",
        "separate-git-dir", "borrowed-objects", IndexForm,
    ]  # fmt: skip
    depth: Annotated[int, Meta(ge=1)] = 1


class AddRemote(BaseStep, frozen=True):
    name: Annotated[str, Meta(pattern=_REMOTE)] = "origin"
    via: Literal["path", "listener"] = "listener"
    reachable: bool = True
    tracking: Literal["none", "same", "behind", "ahead", "diverged"] = "same"
    """Where the remote's branches stand against the local ones."""
    blobless: bool = False
    url_end: Annotated[str, Meta(pattern=r"^(?!.*\.\.)[\w@:./+-]*\Z")] = ""
    """The end of the local path that is its URL, if it is not reachable."""


# Surroundings


class SetEnvironment(BaseStep, frozen=True):
    """Later calls go to a process with these variables. `{decoy}` is another repository's top."""

    variables: dict[str, str]

    def __post_init__(self) -> None:
        settings.check_environment(self.variables)


class SetCi(BaseStep, frozen=True):
    variables: dict[str, str]

    def __post_init__(self) -> None:
        settings.check_ci_variables(self.variables)


class Restart(BaseStep, frozen=True):
    """The next call goes to a fresh process."""


class Twin(BaseStep, frozen=True):
    """Goes on in a copy of the workspace under another id. The original stays where it is."""

    place: Place = "home"
    id_style: Literal["plain", "longest", "digits"] = "plain"


class Replace(BaseStep, frozen=True):
    """Starts again with an empty repository under the same id."""


class SkipRefresh(BaseStep, frozen=True):
    """The refresh hook is not run before the next call, so an index is as the last call found it."""


class Wait(BaseStep, frozen=True):
    seconds: Annotated[float, Meta(ge=0, le=limits.CASE_WAIT_SECONDS)]


class Visit(BaseStep, frozen=True):
    """Asks the same process about this many other workspaces, and comes back."""

    count: Annotated[int, Meta(ge=0, le=limits.CASE_WORKSPACES)]


class Flake(BaseStep, frozen=True):
    """From here on, a flaky test or command fails the first time that it runs in a call, or else never."""

    fails: bool = True


class Check(BaseStep, frozen=True):
    """Has real git confirm that the workspace is in the state that the case claims."""

    facts: tuple[str, ...]


class Edit(Value, frozen=True):
    """Sets the value at a place in a JSON document or, without a value, removes it."""

    at: Annotated[tuple[str | int, ...], Meta(min_length=1)]
    value: Any | UnsetType = UNSET


class SpoilAnalysis(BaseStep, frozen=True):
    """From here on, supplied analyses have these defects and no others."""

    status: Literal["ok", "degraded", "unavailable"] = "ok"
    miscount: int = 0
    fingerprint: Literal["current", "other", "null", "plan-hash", "last-digit"] = "current"
    withheld: bool = False
    edits: tuple[Edit, ...] = ()


# Calls


class Edge(Value, frozen=True, rename={"source": "from", "target": "to"}):
    id: str
    source: str
    target: str
    type: Literal["imports", "reads", "owns", "related"] = "imports"
    basis: Literal["direct_syntax", "resolved_static", "framework_semantic", "name_heuristic"] = (
        "direct_syntax"
    )
    runtime_status: Literal["not_applicable", "runtime_unknown"] = "not_applicable"
    lines: tuple[int, int] | None = None


class Limitation(Value, frozen=True):
    path: str
    kind: str


class Neighbour(Value, frozen=True):
    path: str
    neighbour: str
    axis: Literal["causal", "semantic"]
    score: Annotated[float, Meta(ge=0, le=1)]


class Bulk(Value, frozen=True):
    """Many entries of an analysis. model/bulk.py says what each kind stands for."""

    kind: Literal[
        "edges", "chain", "importers", "imports", "diamonds",
        "limitations", "covered", "tests", "uncertain", "neighbours",
    ]  # fmt: skip
    count: Count
    source: str = ""
    target: str = ""
    first: bool = True
    """Whether they come before the entries that are spelled out, or after."""
    omit: str | None = None
    """A file that is left out of those in the folder."""


class Analysis(Value, frozen=True):
    edges: tuple[Edge, ...] = ()
    limitations: tuple[Limitation, ...] = ()
    neighbours: tuple[Neighbour, ...] = ()
    snapshot_id: str = "snap-1"
    further_keys: bool = False
    bulk: tuple[Bulk, ...] = ()


class Changes(Value, frozen=True):
    """The params that `plan` and `accept` share."""

    base: str | None = None
    base_as: Literal["name", "id", "short-id", "tree-id"] = "name"
    files: tuple[str, ...] | None = None
    release: bool | None = None
    folders: tuple[str, ...] = ()
    """Each file under these, on disk or in `HEAD`, is listed before `files`."""
    omit: str | None = None
    """Except this one."""


class Request(BaseStep, frozen=True, kw_only=True):
    edits: tuple[Edit, ...] = ()
    """Applied to the finished params. In a `workspace_id`, `{id}` is the workspace's own."""
    undeclared: bool = False
    """Send it even to an implementation that does not declare the role or mode."""
    request_id: int | str | None = None


class Handshake(BaseStep, frozen=True):
    pass


class Plan(Request, frozen=True):
    changes: Changes = Changes()
    name: str | None = None
    """Later steps use the right plan for this request under this name."""
    ask: bool = True
    is_judged: bool = True
    """If not, the answer is only compared with the previous build's, so the contract need not settle it."""


class Baseline(BaseStep, frozen=True):
    """The run that an executor with `needs_baseline` gets before a workspace is changed."""


class Execute(Request, frozen=True):
    plan: str
    run: bool | None = False
    analysis: Analysis | None = None
    forgery: tuple[Edit, ...] = ()
    """Applied to the plan, which is then hashed again."""
    breaks: tuple[str, ...] | None = None
    """The test files that the changes turn from passing to failing, known by construction."""


class Accept(Request, frozen=True):
    """Offers a passing outcome of the named plan, with whatever flaws the other fields give it."""

    plan: str
    changes: Changes = Changes()
    strategy: Literal["none", "impact_scoped", "full"] | None = None
    unselected: tuple[str, ...] = ()
    unaccounted: tuple[str, ...] = ()
    widened: Count = 0
    """Further selected tests, each with a command that passed. They come first."""


class Send(BaseStep, frozen=True):
    """A request that no role offers: a method of this name, or else these very bytes."""

    method: str | None = None
    line: Annotated[str, Meta(pattern=r"^[^\n]*$")] | None = None
    posted_to: Literal["plan", "execute", "accept"] | None = None
    """The bytes are the body for this method's path, and are sent only over HTTP."""
    by_position: tuple[str, ...] | None = None
    """The method's params, as the array that JSON-RPC allows and the contract does not."""


class Overlap(BaseStep, frozen=True):
    """Over HTTP, asks again what each twin was last asked, of all the twins at once."""

    rounds: Annotated[int, Meta(ge=1, le=1000)] = 16


class Plant(BaseStep, frozen=True):
    """Puts a folder or a file beside the workspace, named like it with a suffix."""

    suffix: Annotated[str, Meta(pattern=r"^[^/\x00]+$")]
    kind: Literal["folder", "file"] = "folder"


Step = (
    Write | WriteTest | WritePolicy | Link | Chmod | Touch | Delete | Move | MakeFolder | Restore
    | Stage | Untrack | Commit | SetRef | Switch | Detach | Merge | Conflict | Exclude | Configure
    | Nest | Sparse | Reshape | AddRemote
    | SetEnvironment | SetCi | Restart | Twin | Replace | Wait | Check | SpoilAnalysis
    | Handshake | Plan | Baseline | Execute | Accept | Send | Plant | Overlap
    | Fill | Reset | Stash | Visit | Flake | SkipRefresh | Import
)  # fmt: skip
