"""A runtime that is a service: one with calls of its own, or one that takes the contract's `execute`."""

import contextlib
import json
import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conformance.errors import Blocked
from conformance.transport import (
    OWN_CALL,
    Answer,
    Connection,
    Death,
    Message,
    Refusal,
    Reply,
    Result,
    Target,
    runtime,
)
from conformance.transport.attachment import Attachment
from conformance.transport.one_shot import anchored, handshake_of
from conformance.transport.runtime import Job, RuntimeTarget, calls
from conformance.transport.runtime.calls import Calls, Unfilled
from conformance.transport.runtime.resident import Residents, is_resident, started_in
from conformance.transport.script.binding import search

_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.5


def attach(given: Attachment, server: Target) -> RuntimeTarget:
    """`server` is the target that the option names by itself."""
    if not given.has_calls:
        return runtime.attach(given, WireService(server))
    own = calls.parse(given.tables["calls"], over_http=not given.option.startswith("--mcp"))
    name = {"name": given.arguments()[given.shown.index(given.option) + 1], "version": "unknown"}
    named = (
        name
        if given.option.endswith("url")
        else handshake_of(anchored(given.argv(), given.cwd, with_folders=False))
    )
    return runtime.attach(given, Service(server, own, given.timeout, named))


@dataclass(frozen=True)
class _Served:
    server: Target
    has_exit_code = False

    @property
    def starts_process(self) -> bool:
        return self.server.abilities.starts_process

    def _greeting(self, environment: dict[str, str], message: Message) -> Any:
        with contextlib.closing(self.server.connect(environment)) as connection:
            answer, log = connection.ask(message), connection.stderr_tail()
        if isinstance(answer, Result):
            return answer.value
        cause = answer.cause if isinstance(answer, Death) else f"the handshake was refused: {answer.message}"
        last_words = "".join(f" ({line.strip()[:300]})" for line in log.strip().splitlines()[-1:])
        advice = ". A service with calls of its own needs [calls.execute] in conformance.toml"
        raise Blocked(
            f"the runtime cannot be reached: {cause}{last_words}{advice * (message.method != OWN_CALL)}"
        )


@dataclass(frozen=True)
class Service(_Served):
    calls: Calls
    timeout: float
    named: dict[str, Any]
    runs_tests = None

    def lines(self) -> tuple[str, ...]:
        return calls.lines(self.calls)

    def identity(self, environment: dict[str, str]) -> dict[str, Any]:
        """An MCP server gives its name, and its tools."""
        about = self._greeting(environment, Message(OWN_CALL, {}))
        for name, call in self.calls.items():
            if call.tool and call.tool not in about["tools"]:
                listed = ", ".join(map(repr, sorted(about["tools"])[:20])) or "none"
                raise Blocked(f"[calls.{name}]: the server has no tool {call.tool!r}. It lists {listed}")
        return self.named | {key: about[key] for key in ("name", "version") if about.get(key)}

    def request(self) -> tuple[str, ...]:
        call = self.calls["execute"]
        return (call.tool,) if call.tool else call.verb_and_path()

    def hands_over(self, plan: Any) -> bool:
        def flat(value: Any) -> str:
            return re.sub(r"[\\\s]", "", json.dumps(value))[1:-1]

        # A planner may print its plan inside an envelope.
        parts = plan.values() if isinstance(plan, dict) else ()
        wholes = [flat(each) for each in (plan, *parts) if isinstance(each, dict)]
        wholes = [text for text in wholes if 2 * len(text) > len(flat(plan))]
        sent = flat([search(call.arguments, {"plan": plan}) for call in self.calls.values()])
        return any(text in sent for text in wholes)

    def open(self, environment: dict[str, str]) -> runtime.Line:
        if is_resident(self.server, self.calls.values()):
            return Residents(lambda top: _OwnCalls(self, started_in(top, self.server, environment)))
        return _OwnCalls(self, self.server.connect(environment))


class _OwnCalls:
    def __init__(self, service: Service, connection: Connection) -> None:
        self._calls, self._timeout, self._connection = service.calls, service.timeout, connection
        self.stderr_tail = connection.stderr_tail
        self._contexts: dict[Path, dict[str, Any]] = {}
        """For each workspace that the service knows, what expressions are searched in."""

    def execute(self, job: Job) -> Reply | Death:
        is_new = job.top not in self._contexts
        context = self._contexts.setdefault(
            job.top, {"workspace": {"id": job.top.name, "path": str(job.top)}}
        )
        context |= {"plan": json.loads(job.plan), "changed": list(job.changed)}
        stage = "setup" if is_new and "setup" in self._calls else "refresh"
        reply = self._call(stage, context) if stage in self._calls else Reply(None)
        if isinstance(reply, Death) or reply.error:
            if stage == "setup":
                del self._contexts[job.top]
            return (
                reply if isinstance(reply, Death) else Reply(None, reply.error, reply.is_crash, is_early=True)
            )
        return self._call("execute", context)

    def forget(self, top: Path) -> Reply | Death | None:
        if "teardown" not in self._calls:
            # It still knows the workspace, and might refuse to be told of it again.
            self._contexts = {top: self._contexts[top]} if top in self._contexts else self._contexts
            return None
        context = self._contexts.pop(top, None)
        return self._call("teardown", context) if context else None

    def _call(self, name: str, context: dict[str, Any]) -> Reply | Death:
        """With all the calls that follow it, within one time limit."""
        deadline = time.monotonic() + self._timeout
        for link, until in calls.chain(self._calls, name):
            reply = self._repeated(link, until, context, deadline)
            if isinstance(reply, Death) or reply.error:
                break
        return reply

    def _repeated(
        self, name: str, until: str | None, context: dict[str, Any], deadline: float
    ) -> Reply | Death:
        pause = _FIRST_PAUSE
        while True:
            reply = self._once(name, context)
            if isinstance(reply, Death) or reply.error or not until or _holds(search(until, reply.document)):
                return reply
            if time.monotonic() + pause > deadline:
                last = json.dumps(reply.document, ensure_ascii=False)[:600]
                cause = (
                    f"{until} did not come to hold of [calls.{name}] within {self._timeout:g} s (--timeout)"
                )
                return Death(f"{cause}. Its last result was {last}", is_hang=True)
            time.sleep(pause)
            pause = min(1.2 * pause, _LONGEST_PAUSE)

    def _once(self, name: str, context: dict[str, Any]) -> Reply | Death:
        try:
            answer = self._connection.ask(Message(OWN_CALL, self._calls[name].request(context)))
        except Unfilled as error:
            # As when a service turns a plan down, and so gives no job to poll.
            return Reply(None, f"[calls.{name}]: {error}")
        if isinstance(answer, Death):
            self._contexts.clear()
            return answer
        assert isinstance(answer, Result)
        reply: Reply = answer.value
        context[name] = reply.document
        return Reply(reply.document, reply.error and f"[calls.{name}]: {reply.error}", reply.is_crash)

    def close(self) -> None:
        try:
            while self._contexts and "teardown" in self._calls:
                self.forget(next(iter(self._contexts)))
        finally:
            self._connection.close()


def _holds(value: Any) -> bool:
    """As JMESPath has it, where the number 0 is true."""
    return value is not False and value not in (None, "", [], {})


@dataclass(frozen=True)
class WireService(_Served):
    """An executor of the contract's protocol, which is handed the plans of a planner script."""

    runs_tests = True

    def lines(self) -> tuple[str, ...]:
        return self.server.abilities.binding

    def identity(self, environment: dict[str, str]) -> dict[str, Any]:
        handshake = self._greeting(environment, Message("handshake", {}))
        if not isinstance(handshake, dict) or "own" not in str(handshake.get("analysis")):
            raise Blocked(
                "a planner can be paired only with an executor whose handshake declares the mode `own`"
            )
        return handshake

    def request(self) -> tuple[str, ...]:
        return ("execute",)

    def hands_over(self, plan: Any) -> bool:
        return True

    def open(self, environment: dict[str, str]) -> "_WireCalls":
        return _WireCalls(self.server.connect(environment))


class _WireCalls:
    def __init__(self, connection: Connection) -> None:
        self._connection, self.stderr_tail, self.close = connection, connection.stderr_tail, connection.close
        self._greeting: Answer | None = None

    def execute(self, job: Job) -> Reply | Death:
        self._greeting = answer = self._greeting or self._connection.ask(Message("handshake", {}))
        if not isinstance(answer, Death):
            params = {"workspace_id": job.top.name, "plan": json.loads(job.plan), "run": True}
            answer = self._connection.ask(Message("execute", params))
        if isinstance(answer, Refusal):
            return Reply(None, f"it refused the plan as {answer.reason}: {answer.message}")
        return answer if isinstance(answer, Death) else Reply(answer.value)

    def forget(self, top: Path) -> None:
        """The protocol has no such call."""
