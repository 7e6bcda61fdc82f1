"""The scenarios that are weights for the walk. `walk/machine.py` has the groups of actions."""

from conformance.generate.draw import Strategy
from conformance.generate.walk.machine import Stage, walk

SURFACE = "http-surface"
"""The scenario, and the strategy, whose good requests Schemathesis's bodies borrow from."""
EDITS = """edit ignore edit/edit*2 edit/add edit/delete edit/add-lookalikes*2 edit/chmod edit/link
    edit/retarget"""
ANY_STEP = f"{EDITS} git*3 policy obscure remote/add*3"
_ANYTHING = f"{ANY_STEP} neutral/twin neutral/display neutral/touch neutral/other-layout"
_STATE = (Stage("in-state"), Stage("obscure", chance=5))
_CHANGES = (*_STATE, Stage(_ANYTHING, 1, 3, chance=12))
_ASK, _BASE, _EVERY_ROLE = "plan/ask", "choose/base", "execute/every-role"
_LIFE = f"""{_ANYTHING} code/module*30 code/test*15 code/remove-test*8 code/policy*12 codebase/replaced*8
    move-on*2 git/commit*12 git/move-branch*6 time/restart time/visit*2"""
_ANY_REQUEST = f"""{_EVERY_ROLE}*240 execute/look-back*120 plan/revision*20 accept/flawed*10 offer-after*3
    list*2 no-commit refused"""
_BRANCHING = "git/revert*4 git/work-unrelated*3 git/orphan git/file-named-as-ref*2 git/shallow policy/edit*2"
_LISTS = "list list/behind-link*2 list/known*2 plan/empty-list"

WIRE: dict[str, Strategy] = {
    "local-changes": walk(
        *("start/project", Stage(EDITS, 3, 5), *_CHANGES, _BASE, _ASK, Stage("plan/exact-list", chance=25)),
        Stage(f"{EDITS} git/commit*9 plan/no-longer-ignored*9", 1, 2, then=_ASK, chance=25),
    ),
    "conventional-names": walk("conventions/planner"),
    "conventional-tests": walk("conventions/executor"),
    "bases": walk(
        *("start/project", "git/tag", "git/new-branch", Stage("git/work", 1, 2)),
        *(Stage("git/work-on-main", chance=70), Stage("git/merge", then="git/work", chance=25), _BRANCHING),
        *(Stage(EDITS, 0, 2), Stage("plan/revision", 2), "no-commit", "base"),
    ),
    "escalation": walk(
        *("start/around-changes", Stage("policy policy/commit*2", chance=40), Stage("obscure", chance=14)),
        *(Stage("git/stage", chance=15), _BASE, f"{_ASK} plan/release"),
        "plan/part-list*5 plan/empty-list plan/policy-listed*2 plan/release-of-nothing list/absent",
    ),
    "listed-changes": walk(
        *("start/project", Stage(EDITS, 1, 3), *_CHANGES, _BASE),
        *(Stage(_LISTS, 3), "allowed", Stage("refused", 2)),
    ),
    "valid-policies": walk(
        *("start/project", Stage("valid", 2, then="plan/edit-and-ask")),
        Stage("no-policy", then="plan/edit-and-ask"),
    ),
    "invalid-policies": walk(
        "start/project", Stage("invalid", 8, then=f"{_ASK}*3 plan/empty-list"), Stage("valid", then=_ASK)
    ),
    "same-plan": walk(
        *("start/any-policy", Stage(EDITS, 2, 4), Stage("edit/add-lookalikes", 2), *_STATE, _BASE),
        *(Stage("choose/list", chance=30), _ASK),
        Stage("neutral*2 neutral/display*2 neutral/other-repository locale*2 time", 3, then=_ASK),
    ),
    "different-plans": walk(
        *("start/for-hashes", _ASK, Stage("small", 2), "moved", "differ differ-on-wire/mode*3"),
        *("plan/release", "differ-on-wire/settings", "differ-on-wire/base differ-on-wire/clean-trees"),
    ),
    "core-patterns": walk("pattern/planner"),
    "executor-patterns": walk("pattern/executor"),
    "consumer-patterns": walk("pattern/consumer"),
    "selection": walk("codebase/varied", "code/several", "execute/plan", Stage("execute/select", 3)),
    "accounting": walk(
        *("codebase/varied", "code/several", Stage("code/seemingly-harmless", chance=60), "execute/plan"),
        *(Stage("execute/account", 3), "execute/one-defect"),
    ),
    "stale-plans": walk(
        *("codebase/either-mode", "code/several", Stage("code/many code/delete*3", chance=40)),
        *("execute/prepare", Stage("execute/again", chance=50), "move-on move-on/undelete*2"),
        *(Stage("code/spoil", chance=20), "execute/again", "execute/amended"),
    ),
    "unscoped-plans": walk("execute/unscoped"),
    "tampered-plans": walk(
        "tamper/start", Stage("forged", 4), "tamper/path", "tamper/command", "unsealed", "tamper/policy"
    ),
    "test-runs": walk("run/tests"),
    "fallback-commands": walk("run/command"),
    "evidence": walk(
        *("start/for-evidence", Stage(EDITS, 1, 2, then="accept/change-tests", chance=88), *_STATE),
        *("accept/plan", Stage("accept/flawed", 3), "accept/one-flaw", "accept/misshapen"),
        "accept/each-left-out*4 offer-after",
        Stage(f"{EDITS} obscure*2 git/stage*8 policy/chmod*8", then="accept/as-it-is", chance=70),
    ),
    "listed-evidence": walk("accept/partial-lists"),
    "handshake": walk("protocol/enter", "protocol/handshake"),
    "bad-requests": walk("protocol/start", "protocol/bad-requests"),
    SURFACE: walk("protocol/start", "protocol/handshake", "protocol/each-role"),
    "overlap": walk("protocol/overlap"),
    "one-difference": walk("start/unmixed", "codebase/for-life", "cached"),
    "replacement": walk(
        *("codebase/for-life", "code/module", _EVERY_ROLE, "codebase/replaced*3 move-on/in-twin"),
        *("execute/look-back", _EVERY_ROLE),
    ),
    "histories": walk(
        "codebase/for-life", "code/module", _EVERY_ROLE, Stage(_LIFE, 5, 10, then=_ANY_REQUEST)
    ),
}
# A script starts afresh for each plan, so these are few and dense.
CORE: dict[str, Strategy] = {
    # One sort of change and at most a plain edit, since another might rightly give `full` and hide it.
    "core-changes": walk(
        *("start/project", Stage("git/new-branch*3 git/tag", chance=35), "in-state/submodule"),
        Stage("edit ignore unfinished", then=_ASK),
        Stage("core/edit-on-branch*50 edit ignore", then=_ASK, chance=8),
    ),
    "core-bases": walk(
        *("start/project", "core/since-base", Stage("git/work", 2, 3), _ASK, "core/plan-without-base"),
        *("core/edit", "edit/add", _ASK),
    ),
    "core-policies": walk("core/policy"),
    "core-escalation": walk(
        *("core/with-limits", Stage("core-path", 3), Stage("too-many", 3), "release"),
        Stage("code-alone", 6),
    ),
    "core-lists": walk("core/listing"),
    "core-same-hash": walk(
        *("core/with-lists", "core/edit", "core/for-locales", _ASK),
        *(Stage("time/wait neutral/touch*2", then=_ASK), Stage("locale", 2, then=_ASK)),
        *(Stage("neutral/far-twin", then=_ASK), "anywhere"),
    ),
    "core-other-hash": walk(
        *("start/for-hashes", _ASK, Stage("small", 9), Stage("moved", 2)),
        *("sorts/others", Stage("differ differ/large", 3)),
    ),
    "core-remotes": walk(
        *("start/project", "remote/usual", "core/edit", Stage("edit/add", chance=50)),
        "plan/ask*2 core/plan-since-main",
    ),
}
