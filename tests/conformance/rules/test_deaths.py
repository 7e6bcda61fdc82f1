import pytest

from conformance.model.expected.request import Expected
from conformance.model.world import World
from conformance.rules import judge
from conformance.rules.history import Call, History
from conformance.transport import Death, Message
from tests.conformance.drawing import EVERYTHING


@pytest.mark.parametrize(
    ("method", "due", "rule"),
    [
        ("plan", "unknown_workspace", "protocol.refusals"),
        ("plan", "unknown_base", "protocol.refusals"),
        ("accept", "unknown_base", "protocol.refusals"),
        ("plan", "invalid_policy", "policy.validation"),
        ("execute", "invalid_plan", "execute.plan-integrity"),
    ],
)
def test_a_crash_in_place_of_a_refusal_breaks_the_rule_of_that_refusal(method, due, rule):
    call = Call(0, Message(method, {}), World(), Expected({due: "it is due"}), Death("it exited"), 0.0, "")
    assert judge(History(EVERYTHING, [call])).broken_rules == {rule}
