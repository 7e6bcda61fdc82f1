"""`junit.xml`: a test case for each rule and one for the gate. It holds a failure or an error exactly if the
run exits with something other than 0.
"""

from collections.abc import Iterable
from itertools import groupby
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from conformance.report import text
from conformance.report.explanation import Explanation
from conformance.report.model import Report, RuleResult
from conformance.report.notices import notices

_SKIPS = {"not_applicable": "The role or mode is not declared.", "skipped": "Filtered out."}


def junit_xml(report: Report, explained: Iterable[Explanation]) -> str:
    explained, reached = list(explained), sum(rule.cases for rule in report.rules) or 1
    root = Element("testsuites", name="conformance", time=str(report.seconds.wall))
    for surface, rules in groupby(report.rules, lambda rule: rule.id.partition(".")[0]):
        suite = SubElement(root, "testsuite", name=surface)
        for rule in rules:
            case = SubElement(suite, "testcase", classname=f"conformance.{surface}", name=rule.id)
            # One case exercises many rules, so they share the run's time by their counts of cases.
            case.set("time", f"{report.seconds.wall * rule.cases / reached:.3f}")
            own = [each for each in explained if rule.id in (f.rule for f in (each.failure, *each.followers))]
            _add_rule(case, rule, own, report)
    differences = [each for each in explained if each.rule is None]
    suite = SubElement(root, "testsuite", name="against") if differences else root
    for each in differences:
        case = SubElement(
            suite, "testcase", classname="conformance.against", name=each.failure.name, time="0"
        )
        _add(case, "failure" if each.label == "FAILED" else "skipped", each.failure.fact, each.lines())
    _add_gate(SubElement(root, "testsuite", name="gate"), report)
    for group in (*root, root):
        group.set("tests", str(len(group.findall(".//testcase"))))
        if group is not root:
            group.set("time", f"{sum(float(case.get('time', 0)) for case in group.iter('testcase')):.3f}")
        for count, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            group.set(count, str(len(group.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _add_rule(case: Element, rule: RuleResult, explained: list[Explanation], report: Report) -> None:
    lines = [rule.description, *(line for each in explained for line in (each.failure.name, *each.lines()))]
    if rule.status == "known_failure":
        _add(case, "skipped", f"Known failure: {explained[0].failure.fact}", lines)
    elif explained:
        _add(case, "failure", explained[0].failure.fact, lines)
    elif rule.status == "unproven":
        tag = "failure" if rule.is_blocking and report.is_whole else "skipped"
        _add(case, tag, f"Unproven. {rule.hint}", [*lines, rule.hint or ""])
    elif rule.status == "partly_proven":
        _add(case, "skipped", f"Partly proven. {rule.hint}")
    elif rule.status in _SKIPS:
        _add(case, "skipped", _SKIPS[rule.status])


def _add_gate(suite: Element, report: Report) -> None:
    properties = SubElement(suite, "properties")
    for name, value in text.particulars(report).items():
        SubElement(properties, "property", name=name, value=text.printable(value))
    case = SubElement(suite, "testcase", classname="conformance.gate", name="verdict", time="0")
    lines = [f"{notice.label} {notice.text}" for notice in notices(report)]
    if report.exit_code:
        message = f"{report.verdict.upper()} {report.blocked or text.headline(report)}"
        _add(case, "error" if report.blocked else "failure", message, lines)
    elif lines:
        SubElement(case, "system-out").text = "\n".join(map(text.printable, lines))


def _add(case: Element, tag: str, message: str, lines: Iterable[str] = ()) -> None:
    SubElement(case, tag, message=text.printable(message)).text = "\n".join(map(text.printable, lines))
