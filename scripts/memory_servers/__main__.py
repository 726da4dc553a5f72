"""Start real memory servers with sample memories in the bank `shop`, and keep them up until Ctrl-C."""

import argparse
import contextlib
import signal

from scripts.memory_servers import SERVERS
from scripts.memory_servers.sample import SHOP

parser = argparse.ArgumentParser(prog="python -m scripts.memory_servers", description=__doc__)
parser.add_argument("kinds", nargs="+", choices=SERVERS)
kinds = parser.parse_args().kinds
signal.signal(signal.SIGTERM, signal.default_int_handler)
with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as running:
    for kind in kinds:
        server = running.enter_context(SERVERS[kind]())
        server.seed("shop", SHOP)
        line = f"memhooks connect {kind} --url {server.url} --bank shop"
        if server.key:
            line = f"export MEMORY_SERVER_KEY={server.key}; {line} --key-env MEMORY_SERVER_KEY"
        print(line, flush=True)
    signal.pause()
