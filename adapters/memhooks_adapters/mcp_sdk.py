"""Calling an MCP server's tool through the official SDK, whose event loop runs in a thread of its own."""

import asyncio
import logging
import os
import threading
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import AsyncExitStack, suppress
from typing import Any

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError
from mcp.types import Implementation

from memhooks_adapters.base import BackendError
from memhooks_adapters.mcp_client import CLIENT, FAREWELL_SECONDS, Program, SessionLostError
from memhooks_adapters.transport import ConnectError, is_loopback, tls_context
from memhooks_adapters.web import MAX_REPLY_BYTES, USUAL_HEADERS, Calls, too_large

logging.getLogger("mcp").addHandler(logging.NullHandler())  # or its tracebacks, unmasked, go to standard error

# With these a server may only be saying that it speaks the other revision, which is for the SDK to work out.
_NEGOTIABLE = (400, 404, 405, 406, 422)


class SdkSession:
    """With no `program`, it speaks to the server's URL."""

    def __init__(self, program: Program | None) -> None:
        self._program = program
        self._opening = threading.Lock()
        self._link: _Link | None = None

    def call(self, calls: Calls, name: str, arguments: dict[str, Any]) -> Any:
        with self._opening:
            if not self._link or self._link.is_lost:
                self.close()
                self._link = _Link(calls, self._program)
            link = self._link
        return link.call(calls, name, arguments)

    def close(self) -> None:
        if self._link:
            self._link.close()


class _Link:
    """One connection. The SDK tells little of why HTTP failed, so each reply is looked at on its way there."""

    def __init__(self, calls: Calls, program: Program | None) -> None:
        self.is_lost = False
        self._calls = calls
        self._program = program
        self._fault: BackendError | None = None
        self._client: Future[Client] = Future()
        self._loop = asyncio.new_event_loop()
        self._held = self._loop.create_task(self._hold())
        # A child must be ended before we exit; a web server need not be waited for.
        self._thread = threading.Thread(target=self._run, daemon=not program)
        self._thread.start()

    def call(self, calls: Calls, name: str, arguments: dict[str, Any]) -> Any:
        step = "initialize"
        try:
            client, step = self._client.result(calls.left()), "tools/call"
            result = asyncio.run_coroutine_threadsafe(client.call_tool(name, arguments), self._loop)
            return result.result(calls.left()).model_dump(mode="json", by_alias=True)
        except Exception as error:
            if self.is_lost:
                raise SessionLostError from None
            raise self._fault or self._named(calls, step, error) from None

    def close(self) -> None:
        with suppress(RuntimeError):  # it has ended by itself
            self._loop.call_soon_threadsafe(self._held.cancel)
        self._thread.join(FAREWELL_SECONDS)

    def _run(self) -> None:
        try:
            self._loop.run_until_complete(self._held)
        except (Exception, asyncio.CancelledError) as error:
            if not self._client.done():
                self._client.set_exception(error)
        if waiting := asyncio.all_tasks(self._loop):  # calls, which must learn of the end
            self._loop.run_until_complete(asyncio.wait(waiting, timeout=FAREWELL_SECONDS))
        self._loop.close()

    async def _hold(self) -> None:
        async with AsyncExitStack() as stack:
            if program := self._program:
                path, *arguments = program.command()
                started = StdioServerParameters(command=path, args=arguments, env=program.env, cwd=program.folder)
                transport = stdio_client(started, stack.enter_context(open(os.devnull, "w")))  # noqa: SIM115
            else:
                web = await stack.enter_async_context(self._web())
                transport = streamable_http_client(
                    self._calls.server.url, http_client=web, keep_open_on_network_error=True
                )
            client = Client(transport, client_info=Implementation(**CLIENT), validate_tool_results=False)
            self._client.set_result(await stack.enter_async_context(client))
            with suppress(asyncio.CancelledError):  # leave by the ordinary way, which ends the session
                await anyio.sleep_forever()

    def _web(self) -> httpx2.AsyncClient:
        address = self._calls.server.address
        return httpx2.AsyncClient(
            headers=USUAL_HEADERS | {name.lower(): value for name, value in self._calls.headers.items()},
            verify=tls_context(),
            trust_env=not is_loopback(address),
            timeout=None,
            event_hooks={"response": [self._inspect]},
        )

    async def _inspect(self, reply: httpx2.Response) -> None:
        assert isinstance(reply.stream, httpx2.AsyncByteStream)
        reply.stream = _Bounded(reply.stream, self)
        if reply.request.method == "POST":
            if reply.status_code == 404 and "mcp-session-id" in reply.request.headers:
                self.is_lost = True
            elif reply.is_success:
                self._fault = None if getattr(self._fault, "status", 0) in _NEGOTIABLE else self._fault
            else:
                self._fault = self._calls.refusal(reply.status_code, reply.headers, [await reply.aread()])
        reply.headers.pop("location", None)  # the SDK would follow it

    def _named(self, calls: Calls, step: str, error: BaseException) -> BackendError:
        while isinstance(error, BaseExceptionGroup) or (isinstance(error, ConnectionClosedError) and error.__cause__):
            error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error
        if isinstance(error, BackendError):
            return error
        if isinstance(error, TimeoutError):
            return calls.failure(error)
        if self._program and isinstance(error, OSError | ConnectionClosedError):
            return self._program.failure(error if isinstance(error, OSError) else None)
        if isinstance(error, httpx2.TransportError):
            return calls.failure((ConnectError if isinstance(error, httpx2.ConnectError) else OSError)(str(error)))
        cause = error.message if isinstance(error, MCPError) else str(error)
        return BackendError(f"MCP {step} failed: {calls.brief(cause)}")

    def overflow(self) -> BackendError:
        self._fault = too_large()
        return self._fault


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, link: _Link) -> None:
        self._stream = stream
        self._link = link

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                raise httpx2.ReadError(str(self._link.overflow()))
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
