"""Real memory servers for tests and benchmarks: installed once at pinned versions, and run on free loopback ports.

with Hindsight() as server:
    server.seed("demo", [Seed("Tokens are refreshed once, because ...", date="2026-03-01")])
    print(server.config("demo"))
"""

from scripts.memory_servers.claude_mem import ClaudeMem
from scripts.memory_servers.hindsight import Hindsight
from scripts.memory_servers.mem0 import Mem0
from scripts.memory_servers.openviking import OpenViking
from scripts.memory_servers.server import Seed

SERVERS = {server.kind: server for server in (Hindsight, Mem0, OpenViking, ClaudeMem)}

__all__ = ["SERVERS", "ClaudeMem", "Hindsight", "Mem0", "OpenViking", "Seed"]
