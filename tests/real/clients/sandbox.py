"""Runs one client and the fake model together, as a process of its own so that it can have a network of its own.

It reads the plan as JSON on standard input and prints what happened.
"""

import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading

from tests.real.clients.fake_model import Model

SECONDS_PER_RUN = 240
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def main():
    plan = json.load(sys.stdin)
    if plan["isolated"]:
        with socket.socket() as control:
            fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    with Model(plan["steps"]) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        launches = json.dumps(plan["launches"]).replace("$MODEL", f"http://127.0.0.1:{model.server_port}")
        runs = [run(argv, env, plan["cwd"]) for argv, env in json.loads(launches)]
        model.shutdown()
    json.dump({"runs": runs, "unused_steps": list(model.steps), "requests": model.requests}, sys.stdout)


def run(argv, env, cwd):
    with tempfile.TemporaryFile() as log:
        client = subprocess.Popen(
            argv, cwd=cwd, env=env, start_new_session=True, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        try:
            client.wait(SECONDS_PER_RUN)
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            os.killpg(client.pid, signal.SIGKILL)
        log.seek(0)
        return {"exit": client.wait(), "output": log.read().decode(errors="replace")}


if __name__ == "__main__":
    main()
