"""Showing an address in the user's browser."""

import os
import subprocess
import sys
import threading


def browse(address: str) -> None:
    """Only on a desktop, or `webbrowser` would start a text browser. What it prints must not reach an MCP client."""
    if sys.platform in ("darwin", "win32") or not {"DISPLAY", "WAYLAND_DISPLAY"}.isdisjoint(os.environ):
        command = [sys.executable, "-I", "-m", "webbrowser", address]
        silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        threading.Thread(target=subprocess.run, args=[command], kwargs=silent, daemon=True).start()
