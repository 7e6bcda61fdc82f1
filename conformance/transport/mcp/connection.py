"""One MCP session, with the contract's requests as its tool calls and their results as answers."""

import contextlib
import logging
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import anyio
import msgspec
from anyio.from_thread import BlockingPortal, start_blocking_portal
from jsonschema_rs import Draft202012Validator
from mcp import ClientSession, types
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from pydantic import ValidationError

from conformance.contract import ROLE_OF_METHOD, VERSION
from conformance.errors import Blocked, NotCovered
from conformance.model.expected.common import Doubt
from conformance.transport import OWN_CALL, Answer, Message, Refusal, Reply, Result
from conformance.transport.concealment import Secrets
from conformance.transport.decoding import Misframed, Unreadable, decode, document_in, encode
from conformance.transport.mcp import Binding, StandIn
from conformance.transport.mcp.links import Link

# The SDK's own logs would put tracebacks, and parts of answers, on the user's terminal.
for _name in ("mcp", "client"):
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)

_CLIENT = types.Implementation(name="test-scope-conformance", version=VERSION)
_FORM = 'a result with isError whose content is {"reason": …, "message": …}'


class McpConnection:
    """The session lives in a thread of its own, so that it answers the server's pings between calls."""

    def __init__(self, link: Link, binding: Binding, timeout: float, secrets: Secrets) -> None:
        self._link, self._binding, self._timeout, self._secrets = link, binding, timeout, secrets
        self._stack = contextlib.ExitStack()
        self._portal = self._stack.enter_context(_event_loop())
        self._alive = True
        self._open()

    def _open(self) -> None:
        self._link.trouble, self._opened = None, Future[_Session]()
        self._holder = self._portal.start_task_soon(self._hold, self._opened)

    async def _hold(self, opened: "Future[_Session]") -> None:
        async with (
            self._link.open() as streams,
            ClientSession(*streams, client_info=_CLIENT, validate_tool_results=False) as client,
        ):
            session = _Session(client, self._link, self._binding, self._secrets)
            try:
                await session.open()
                opened.set_result(session)
            except Exception as error:
                opened.set_exception(error)
            await anyio.sleep_forever()

    def ask(self, message: Message) -> Answer:
        return self.ask_together([message])[0]

    def ask_together(self, messages: Sequence[Message]) -> list[Answer]:
        seconds = self._timeout * len(messages)
        deadline = time.monotonic() + seconds
        try:
            try:
                return self._exchange(messages, deadline)
            except SessionNotFoundError:
                # MCP lets a server end a session at any time, and has the client open another.
                self._holder.cancel()
                self._open()
                return self._exchange(messages, deadline)
        except TimeoutError:
            self._stack.close()
            cause: Exception = self._link.overdue(seconds)
        except (MCPError, ValidationError, RuntimeError, Unreadable) as error:
            cause = self._link.trouble or self._explained(error)
        if isinstance(cause, Blocked | NotCovered):
            self._link.trouble = None
            raise cause
        assert isinstance(cause, Unreadable)
        self._alive = False
        return [cause.death()] * len(messages)

    def _exchange(self, messages: Sequence[Message], deadline: float) -> list[Answer]:
        either: list[Future[Any]] = [self._opened, self._holder]
        wait(either, deadline - time.monotonic(), FIRST_COMPLETED)
        if self._holder.done():
            self._holder.result()  # It ends only by an error of the suite's own, which is no hang.
        session = self._opened.result(0)
        calls = [self._portal.start_task_soon(session.ask, message) for message in messages]
        return [call.result(deadline - time.monotonic()) for call in calls]

    def _explained(self, error: Exception) -> Unreadable:
        if isinstance(error, Unreadable):
            return error
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            return Misframed(f"the answer is not in MCP's form at `{place}`: {first['msg']}")
        said = self._secrets.beginning(str(error).encode(errors="replace"), 200)
        if isinstance(error, ConnectionClosedError):
            return Unreadable(f"the connection to the server failed ({said})")
        return Misframed(f"it does not follow MCP: {said}")

    def stderr_tail(self) -> str:
        return self._link.stderr_tail()

    def close(self) -> None:
        try:
            self._stack.close()
        finally:
            self._link.close(is_sound=self._alive)


@contextlib.contextmanager
def _event_loop() -> Iterator[BlockingPortal]:
    with start_blocking_portal() as portal:
        yield portal
        portal.call(portal.stop, True)  # Cancels what is under way, where the default waits for it.


class _Session:
    def __init__(self, client: ClientSession, link: Link, binding: Binding, secrets: Secrets) -> None:
        self._client, self._link, self._binding, self._secrets = client, link, binding, secrets
        self._tools: dict[str, types.Tool] = {}

    async def open(self) -> None:
        # The older opening comes first, since some servers end, or stay silent, at any other first request.
        try:
            await self._client.initialize()
        except MCPError as error:
            if isinstance(error, ConnectionClosedError):
                raise
            self._link.trouble = None
            await self._client.discover()
        await self._list_tools()

    async def _list_tools(self) -> None:
        page, followed = await self._client.list_tools(), set[str]()
        while True:
            self._tools |= {tool.name: tool for tool in page.tools}
            # A cursor is opaque, so an empty one leads on. A server that ends with one gives it again.
            if page.next_cursor is None or page.next_cursor in followed:
                return
            followed.add(page.next_cursor)
            page = await self._client.list_tools(params=types.PaginatedRequestParams(cursor=page.next_cursor))

    async def ask(self, message: Message) -> Result | Refusal:
        if message.method == OWN_CALL:
            return Result(await self._own_call(**message.params) if message.params else self._about())
        stand_in = self._binding.handshake
        if stand_in and message.method == "handshake":
            await self._list_tools()  # A handshake also shows that the server is still there.
            return Result(self._handshake(stand_in))
        _require_carried(message, stand_in)
        name = getattr(self._binding.tools, message.method)
        try:
            result = await self._call(name, message.params)
        except MCPError as error:
            if self._link.trouble or type(error) is not MCPError or error.code == types.PARSE_ERROR:
                raise
            is_validation = error.code == types.INVALID_PARAMS
            return self._without_reason(message, name, error.message, "a JSON-RPC error", is_validation)
        texts = [block.text for block in result.content if isinstance(block, types.TextContent)]
        if not result.is_error:
            return Result(self._content(result, texts))
        with contextlib.suppress(Unreadable):
            if isinstance(content := self._content(result, texts), dict):
                return Refusal(content.get("reason"), content.get("message"))
        return self._without_reason(message, name, " ".join(texts), "plain text", may_be_validation=True)

    def _about(self) -> dict[str, Any]:
        about = self._client.server_info
        tools = {
            name: tool.model_dump(by_alias=True, exclude_none=True) for name, tool in self._tools.items()
        }
        return {"name": about and about.name, "version": about and about.version, "tools": tools}

    async def _own_call(self, tool: str, arguments: dict[str, Any]) -> Reply:
        try:
            result = await self._call(tool, arguments)
        except MCPError as error:
            if self._link.trouble or type(error) is not MCPError or error.code == types.PARSE_ERROR:
                raise
            return Reply(error.data, f"{tool} gave the JSON-RPC error {error.code}: {error.message[:600]}")
        texts = [block.text for block in result.content if isinstance(block, types.TextContent)]
        blocks = [document_in(text.encode(errors="backslashreplace")) for text in texts]
        document = decode(encode(result.structured_content))
        # An SDK wraps a tool that returns text as {"result": text}, though the text may be JSON.
        if document is None or (len(texts) == 1 and document == {"result": texts[0]}):
            documents = [block for block in blocks if isinstance(block, dict)]
            document = blocks[0] if len(blocks) == 1 else documents[0] if len(documents) == 1 else blocks
        said = " ".join(texts) or encode(document).decode()
        return Reply(document, f"{tool} gave an error: {said[:600]}" if result.is_error else None)

    async def _call(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        """A server may answer `input_required` with its state, and is then called again with that state."""
        state, pause = None, 0.01
        while True:  # Until the call's time runs out.
            result = await self._client.call_tool(
                name, arguments, request_state=state, allow_input_required=True
            )
            if isinstance(result, types.CallToolResult):
                return result
            if result.input_requests:
                asked = ", ".join(sorted({each.method for each in result.input_requests.values()}))
                raise Misframed(f"it asks for {asked}, which the client has not declared that it can answer")
            await anyio.sleep(pause)
            state, pause = result.request_state, min(2 * pause, 0.25)

    def _handshake(self, stand_in: StandIn) -> dict[str, Any]:
        about = self._client.server_info or types.Implementation(name="unnamed", version="")
        declared = msgspec.json.decode(msgspec.json.encode(stand_in))
        return {"name": about.name, "version": about.version, **declared, "declared_in": "conformance.toml"}

    def _content(self, result: types.CallToolResult, texts: list[str]) -> Any:
        if result.structured_content is not None:
            return decode(encode(result.structured_content), self._secrets)  # The SDK lets NaN through.
        if len(texts) != 1:
            raise Misframed(f"the result has no structured content, and {len(texts)} text blocks, not one")
        return decode(texts[0].encode(errors="backslashreplace"), self._secrets)

    def _without_reason(
        self, message: Message, name: str, said: str, form: str, may_be_validation: bool
    ) -> Refusal:
        """An SDK turns some calls away in words of its own, before any code of the server's can."""
        if name not in self._tools:
            listed = ", ".join(map(repr, sorted(self._tools)[:20])) or "none"
            remedy = f"name its tool for {message.method} under [mcp.tools] in conformance.toml"
            remedy += ", or declare [mcp.handshake] there" * (message.method == "handshake")
            return Refusal("unsupported", f"the server has no tool {name!r} (it lists {listed}): {remedy}")
        if may_be_validation and _breaks(self._tools[name].input_schema, message.params):
            return Refusal("invalid_request", said)
        return Refusal(None, said, f"it is {form}, not {_FORM}")


def _breaks(schema: dict[str, Any], arguments: Any) -> bool:
    try:
        # With a retriever that knows no document, the validator fetches nothing that the schema refers to.
        return not Draft202012Validator(schema, retriever=dict[str, Any]().__getitem__).is_valid(arguments)
    except Exception:  # The schema is the server's, and may be broken in any way.
        return False


def _is_left_out(message: Message, stand_in: StandIn) -> bool:
    if ROLE_OF_METHOD[message.method] not in stand_in.roles:
        return True
    if message.method == "execute" and "analysis" in message.params:
        return "supplied" not in stand_in.analysis
    # Only a scoped plan calls for an analysis of the server's own.
    plan = message.params.get("plan")
    is_scoped = isinstance(plan, dict) and plan.get("strategy") == "impact_scoped"
    return message.method == "execute" and is_scoped and "own" not in stand_in.analysis


def _require_carried(message: Message, stand_in: StandIn | None) -> None:
    if "__proto__" in message.params:
        raise Doubt("an SDK for MCP may drop the key __proto__ before the server sees it")
    if stand_in and _is_left_out(message, stand_in):
        raise Doubt("the server cannot know what a handshake that stands in for its own leaves out")
    try:
        msgspec.json.encode(message.params)
    except UnicodeEncodeError:
        raise Doubt("MCP cannot carry a lone surrogate") from None
