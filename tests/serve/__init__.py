"""The real MCP server and the real viewer, started for a test."""

import asyncio
import os
import signal
import subprocess
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer

from mcp import Client, StdioServerParameters

from tests.support import MEMHOOKS


def with_client(directory, talk, *arguments):
    """What `await talk(client)` returns, with the official client on `memhooks mcp`."""

    async def connected():
        server = StdioServerParameters(command=MEMHOOKS, args=["mcp", *arguments], cwd=directory, env={**os.environ})
        async with Client(server) as client:
            return await talk(client)

    return asyncio.run(connected())


@contextmanager
def serving(handler):
    """The address of a web server beside the viewer."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def viewer(project, *options):
    """Its address. Ctrl-C must end it quietly."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([MEMHOOKS, "view", *options], cwd=project.root, text=True, **pipes) as process:
        try:
            yield process.stdout.readline().split()[1]
        finally:
            process.send_signal(signal.SIGINT)
            try:
                errors = process.communicate(timeout=20)[1]
            finally:
                process.kill()
    assert (process.returncode, errors) == (0, "")
