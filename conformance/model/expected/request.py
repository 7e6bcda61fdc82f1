"""What is expected of one request, read from the params as they are sent and from the model."""

from dataclasses import dataclass, field, replace
from typing import Any

from conformance.contract import ROLE_OF_METHOD, schema_problem
from conformance.model.capabilities import Capabilities
from conformance.model.expected.acceptance import right_reasons, shape_problem
from conformance.model.expected.common import Doubt, same
from conformance.model.expected.core import Core, core_truth
from conformance.model.expected.execution import (
    Execution,
    damage_to,
    execution,
    foreign_command,
    is_out_of_step,
)
from conformance.model.expected.plan import Refused, right_plan
from conformance.model.expected.policy import InvalidPolicy, effective_policy
from conformance.model.expected.running import Running, running
from conformance.model.world import World


@dataclass(frozen=True)
class Expected:
    must_refuse: dict[str, str] = field(default_factory=dict)
    """Each reason that applies, with its cause. Any one of them is right."""
    may_refuse: frozenset[str] = frozenset()
    """Further reasons that are not wrong."""
    policy_keys: tuple[str, ...] = ()
    plan: dict[str, Any] | None = None
    """For `accept`, the fresh plan."""
    execution: Execution | None = None
    running: Running | None = None
    reasons: list[str] | None = None
    core: Core | None = None
    """In place of `plan`, at the level `core`."""


@dataclass(frozen=True)
class Planned:
    """A right plan, the world that it was made in, and the params that it was made for."""

    plan: dict[str, Any]
    world: World
    params: dict[str, Any] = field(default_factory=dict)

    def is_left_behind_in(self, world: World) -> bool:
        """Whether the workspace has moved on, so that an executor may call the plan stale.

        One that saw only the plan cannot tell that from a plan for a `base` or a list. One that
        remembers the request can see its base move, as can one that saw the same plan for another base.
        """
        keys = [(each.content_key(), each.without_remotes().refs) for each in (self.world, world)]
        if keys[0] != keys[1] or self.plan["change_fingerprint"] is None:
            return True
        try:
            plain, fresh = right_plan(world, {}), right_plan(world, self.params)
        except Doubt:
            return True
        if isinstance(plain, Refused) or isinstance(fresh, Refused):
            return True
        return bool(
            plain["change_fingerprint"] != self.plan["change_fingerprint"]
            or fresh["plan_hash"] != self.plan["plan_hash"]
        )


@dataclass(frozen=True)
class Setting:
    world: World
    capabilities: Capabilities
    workspace_id: str
    other_folders: frozenset[str] = frozenset()
    planned: Planned | None = None
    has_witnesses: bool = True
    """False for a project whose tests are not the suite's witnessing ones."""


def expect(method: str, params: Any, setting: Setting) -> Expected:
    """Raises Doubt where the contract does not settle it."""
    if method == "handshake":
        return Expected()
    if method not in ROLE_OF_METHOD:
        return Expected({"unsupported": f"there is no method {method!r}"})
    if early := _protocol_faults(method, params, setting):
        # An implementation may look in any order, so whatever else is wrong is as good a reason.
        return Expected(early, _other_faults(method, params, setting))
    if method == "execute":
        return _expect_outcome(params, setting)
    if setting.capabilities.level == "core":
        return Expected(core=core_truth(setting.world, params))
    plan = right_plan(setting.world, params)
    if isinstance(plan, Refused):
        causes = {reason: reason.replace("_", " ") for reason in sorted(plan.reasons)}
        also = frozenset({"invalid_request"} if _is_no_revision(params.get("base", "HEAD")) else ())
        return Expected(causes, also, plan.policy_keys)
    return Expected(
        plan=plan, reasons=right_reasons(setting.world, params, plan) if method == "accept" else None
    )


def _protocol_faults(method: str, params: Any, setting: Setting) -> dict[str, str]:
    capabilities, faults = setting.capabilities, {}
    problem = schema_problem(f"{method}-params", params)
    if method == "accept" and not problem:
        problem = shape_problem(params["outcome"])
    if problem:
        faults["invalid_request"] = f"its params have the wrong shape at {problem}"
    if not capabilities.has(ROLE_OF_METHOD[method]):
        faults["unsupported"] = f"the handshake does not declare {ROLE_OF_METHOD[method]}"
    if not isinstance(params, dict):
        return faults
    named = params.get("workspace_id", setting.workspace_id)
    if isinstance(named, str) and named not in (setting.workspace_id, *setting.other_folders):
        faults["unknown_workspace"] = f"there is no subfolder {named!r}"
    if method == "execute" and "analysis" in params and not capabilities.has("supplied"):
        faults["unsupported"] = "the handshake does not declare supplied mode"
    version = _version(method, params)
    if isinstance(version, str) and version != "1.0":
        if version in capabilities.contract_versions:
            raise Doubt("the implementation declares a version that the suite does not know")
        faults["unsupported"] = f"the handshake does not declare version {version!r}"
    if not faults and named != setting.workspace_id:
        raise Doubt("the request names a folder that the model knows nothing of")
    return faults


def _version(method: str, params: dict[str, Any]) -> Any:
    if method == "plan":
        return params.get("contract_version", "1.0")
    document = params.get("plan" if method == "execute" else "outcome")
    return document.get("schema_version") if isinstance(document, dict) else "1.0"


def _other_faults(method: str, params: Any, setting: Setting) -> frozenset[str]:
    fields = params if isinstance(params, dict) else {}
    reasons = set() if _version(method, fields) == "1.0" else {"unsupported"}
    if method == "execute":
        sent = fields.get("plan")
        planned = setting.planned
        is_sound = planned and same(sent, planned.plan) and not foreign_command(planned.plan, setting.world)
        reasons |= _beside_the_plan(fields, setting.world)
        return frozenset(reasons if is_sound or "plan" not in fields else {*reasons, "invalid_plan"})
    for key in ("base", "changed_files"):
        part = {key: fields[key]} if key in fields else {}
        plan = right_plan(
            setting.world, {} if schema_problem("plan-params", {"workspace_id": "any", **part}) else part
        )
        reasons |= plan.reasons if isinstance(plan, Refused) else set()
    return frozenset(
        reasons | ({"invalid_request"} if _is_no_revision(fields.get("base", "HEAD")) else set())
    )


def _is_no_revision(base: Any) -> bool:
    """A base that is empty or holds NUL names no commit, and is not a revision at all."""
    return not isinstance(base, str) or not base or "\0" in base


def _beside_the_plan(params: dict[str, Any], world: World) -> set[str]:
    """What an executor may find wrong before it reads the plan."""
    applies = {
        "invalid_request": _may_be_malformed(params),
        "invalid_policy": isinstance(effective_policy(world), InvalidPolicy),
    }
    return {reason for reason in applies if applies[reason]}


def _may_be_malformed(params: dict[str, Any]) -> bool:
    """The analysis repeats the plan's fingerprint, so damage to the plan can reach it."""
    analysis = params.get("analysis")
    if analysis is None:
        return False
    is_typed = isinstance(analysis, dict) and isinstance(analysis.get("change_fingerprint"), str)
    return not is_typed or bool(schema_problem("analysis", analysis))


def _expect_outcome(params: dict[str, Any], setting: Setting) -> Expected:
    world, plan, planned = setting.world, params["plan"], setting.planned
    assert planned, "an execute request is always built from a plan"
    policies = (planned.plan["policy"], effective_policy(world))
    has_command = any(isinstance(each, dict) and each["fallback"] != "full" for each in policies)
    if has_command and setting.capabilities.level == "core":
        raise Doubt("the core leaves the form of fallback open")
    damage = None if plan is planned.plan else damage_to(plan)
    if defect := damage or foreign_command(plan, world):
        also = {"unsupported"} if plan.get("schema_version") != "1.0" else set()
        return Expected({"invalid_plan": defect}, frozenset(also | _beside_the_plan(params, world)))
    if not same(plan, planned.plan) or is_out_of_step(plan, world):
        return Expected(may_refuse=frozenset({"invalid_plan", "invalid_policy", "invalid_request"}))
    capabilities = setting.capabilities
    moved_on = planned.is_left_behind_in(world)
    truth = execution(
        world, plan, params.get("analysis"), analyses=capabilities.has("own"), moved_on=moved_on
    )
    expected = Expected(may_refuse=frozenset({"invalid_request"} if truth.malformed else ()), execution=truth)
    if params.get("run", True) and setting.has_witnesses:
        return replace(expected, running=running(world, plan, truth.tests, capabilities.ecosystems))
    return expected
