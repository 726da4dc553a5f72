"""How release/ was made: `python -m tests.compatibility.freeze`, with the release installed.

Running it on later code would freeze that code instead, and the tests would then prove nothing.
"""

import json
import marshal
import os
import pprint
import re
import socket
import sqlite3
import tempfile
import time
from pathlib import Path

import httpx
import pytest

from examples import history
from examples.agent import Agent
from memhooks import api
from tests.compatibility.frozen import RELEASE, digest, key_paths, mapped, parameters, placeholders, stamp
from tests.conftest import move_home
from tests.serve import viewer, with_client
from tests.support import Project

CUE = "Why do refunds skip the queue?"
JSON_COMMANDS = [
    "recall --prompt attempts billing/charge.py",
    "explain billing/charge.py",
    "explain --tree",
    "search refunds",
    "search refunds --detail detailed",
    "search refunds --detail ids_only",
    "timeline {shared}",
    "show {shared}",
    "suggest",
    "validate --all --recall",
    "doctor",
]
VIEWS = ["project", "preview?path=billing/charge.py&prompt=attempts&role=reviewer", "memory?ref={shared}", "hooks"]
VIEWS += ["search?query=refunds&type=decision&path=billing&since=2020-01-01&until=2999-01-01"]


def use(shop, other, server):
    """Do what a user would, and return the ids that came of it."""
    shop.git("branch", "-M", "main")
    shop.git("remote", "add", "origin", "https://example.invalid/acme/shop.git")
    other.git("remote", "add", "origin", "https://example.invalid/acme/other.git")
    other.run("init", "--local")
    other.run("connect", "hindsight", "--url", server, "--bank", "other-bank", "--key-env", "OTHER_KEY", "--no-check")
    shop.run("init")
    shop.run("capture", "on")
    settings = ["--priority", "0.9", "--role", "reviewer", "--entity", "Acquirer", "--tag", "money"]
    settings += ["--resource", "docs/runbook.md", "--backends", '{"mem0": {"top_k": 4}}']
    shop.run("note", CUE, "--path", "billing", *settings)
    shop.run("note", "Which zeppelin moored here?", "--path", "auth")
    edit = {"hook_event_name": "post_tool_call", "tool_name": "write_file", "tool_input": {"path": "auth/tokens.py"}}
    shop.run("event", stdin=json.dumps(edit))

    def remember(*arguments):
        return shop.run("remember", *arguments).stdout.split()[1]

    ids = {"superseded": remember("Refunds wait in the nightly queue.", "--path", "billing")}
    settings = ["--type", "decision", "--importance", "high", "--path", "billing", "--tag", "money"]
    text = "Refunds skip the queue: the acquirer voids them after 60 s."
    ids["shared"] = remember(text, *settings, "--supersedes", ids["superseded"])
    ids["personal"] = remember("My sandbox merchant is called Marzipan.", "--personal", "--type", "preference")
    for runtime in ("claude", "codex", "gemini", "hermes", "opencode"):
        shop.run("install", runtime, "--mcp")
        shop.run("install", runtime, "--mcp", "--user")
    shop.run("index")
    agent = Agent(shop.root)
    agent.fields["session_id"] = "before-the-upgrade"
    agent.send("SessionStart", source="startup")
    agent.prompt("Raise the charge attempts for the Zanzibar storefront")
    agent.read("billing/charge.py")
    agent.edit("billing/charge.py", 1, 0, [b"# Two attempts, on purpose.\n"])
    agent.send("Stop", last_assistant_message="I left the attempts alone and wrote down why.")
    ids["journal"] = shop.json("search", "--type", "conversation")["memories"][0]["id"]
    time.sleep(2)  # for detached processes to finish
    return ids


def freeze_files(shop, home, server):
    places = placeholders(shop.root, home, server)
    found = sorted(path for top in (shop.root, home) for path in (top, *top.rglob("*")))
    stamps = {stamp(path): str(path) for path in found}

    def blanked(text):
        for path in found:
            text = text.replace(digest(str(path)), f"<digest {path}>")
        for placeholder, place in places.items():
            text = text.replace(place, placeholder)
        return text

    def portable(value):
        if isinstance(value, tuple) and len(value) == 4 and all(isinstance(part, int) for part in value):
            return ("<stamp>", blanked(stamps[value])) if value in stamps else value
        if isinstance(value, bytes) and value.startswith(bytes(shop.root.parent)):
            return "<bytes>", blanked(value.decode())
        return blanked(value) if isinstance(value, str) else value

    changed = shop.git("ls-files", "--modified", "--others").splitlines()
    ours = {shop.root / name for name in (*changed, ".git/config", ".git/info/attributes")}
    ours |= {*(shop.root / ".git/memhooks").rglob("*"), *home.rglob("*")} - {home / ".gitconfig"}
    texts, state = [], {"version": shop.run("--version").stdout.split()[1], "sqlite": {}, "marshal": {}}
    for path in sorted(path for path in ours if path.is_file() and not path.name.endswith(("-wal", "-shm", "lock"))):
        name, data = blanked(str(path)), path.read_bytes()
        if path.suffix == ".db":
            state["sqlite"][name] = mapped(dump(path), portable)
        elif data and path.name != "hooks.log" and re.search(r"(\.git|\.cache)/memhooks/", name):
            state["marshal"][name] = mapped(marshal.loads(data[4:]), portable)
        elif data:
            texts.append(f"==> {path.stat().st_mode & 0o777:o} {name}\n{blanked(data.decode())}")
    (RELEASE / "files.txt").write_text("".join(texts), encoding="utf-8")
    write_literal("state.txt", state)
    (RELEASE / "history.txt").write_text(shop.git("fast-export", "main") + "\n", encoding="utf-8")


def write_literal(name, value):
    text = re.sub(r"\n +", "\n ", pprint.pformat(value, width=240, compact=True, sort_dicts=False))
    (RELEASE / name).write_text(re.sub(r": inf\b", ": 1e999", text) + "\n", encoding="utf-8")


def dump(path):
    db = sqlite3.connect(path)
    kinds = {name: kind for _, name, kind, *_ in db.execute("PRAGMA main.table_list") if "sqlite_" not in name}
    schema = db.execute("SELECT name, sql FROM sqlite_schema WHERE sql NOT NULL AND name NOT LIKE 'sqlite%'").fetchall()
    rows = {}
    for table in sorted(name for name, kind in kinds.items() if kind in ("table", "shadow")):
        cursor = db.execute(f"SELECT * FROM {table}")
        is_stamp = [column[0] == "stamp" for column in cursor.description]
        rows[table] = [
            [("<marshal>", marshal.loads(cell)) if flag else cell for flag, cell in zip(is_stamp, row, strict=True)]
            for row in cursor
        ]
    version = db.execute("PRAGMA user_version").fetchone()[0]
    return {"version": version, "schema": [sql for name, sql in schema if kinds.get(name) != "shadow"], "rows": rows}


def describe(shop, ids):
    commands = re.findall(r"(?m)^    ([a-z-]+)\s", shop.run("--help").stdout)
    options = {name: shop.run(name, "--help").stdout.partition("\noptions:")[2] for name in commands}
    with viewer(shop) as address, httpx.Client(base_url=address, trust_env=False, timeout=60) as web:
        views = {view: web.get("api/" + view).json() for view in (view.format(**ids) for view in VIEWS)}
    printed = {line: shop.json(*line.split(), status=None) for line in (line.format(**ids) for line in JSON_COMMANDS)}
    tools = with_client(shop.root, lambda client: client.list_tools()).tools
    return {
        "ids": ids,
        "flags": {name: re.findall(r"(?m)(?:^  |, )(--?[a-z-]+)", text)[2:] for name, text in options.items()},
        "json": {line: sorted(key_paths(value)) for line, value in printed.items()},
        "views": {view: sorted(key_paths(value)) for view, value in views.items()},
        "tools": {tool.name: [*tool.input_schema.get("properties", ())] for tool in tools},
        "api": {name: parameters(getattr(api, name)) for name in ("route", "recall", "Request", "Memory")},
    }


def main():
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch, socket.socket() as unused:
        home = Path(os.path.realpath(scratch), "home")
        home.mkdir()
        move_home(home, patch)
        unused.bind(("127.0.0.1", 0))
        server = f"http://127.0.0.1:{unused.getsockname()[1]}"
        history.build(home.parent / "shop")
        shop = Project(home.parent / "shop", init=False)
        ids = use(shop, Project(home.parent / "other"), server)
        freeze_files(shop, home, server)
        write_literal("surface.txt", describe(shop, ids))


if __name__ == "__main__":
    main()
