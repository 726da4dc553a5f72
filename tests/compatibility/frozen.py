"""Putting the files in release/ back on disk. The formats are spelled out here, since the package's may change."""

import ast
import inspect
import marshal
import re
import sqlite3
import subprocess
import zlib
from contextlib import closing
from pathlib import Path

from tests.support import MEMHOOKS

RELEASE = Path(__file__).parent / "release"


def read(name):
    return (RELEASE / name).read_text(encoding="utf-8")


def surface():
    return ast.literal_eval(read("surface.txt"))


def digest(text):
    data = text.encode()
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def stamp(path):
    status = Path(path).stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def mapped(value, change):
    """`value` with `change` applied to everything in it, outermost first."""
    if (changed := change(value)) is not value:
        return changed
    if isinstance(value, dict):
        return {mapped(key, change): mapped(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(mapped(item, change) for item in value)
    return value


def placeholders(root, home, server):
    return {"<PROJECT>": str(root), "<HOME>": str(home), "<MEMHOOKS>": MEMHOOKS, "<SERVER>": server}


def thaw(root, home, server):
    """Caches get the names and stamps of the new files, so that they count as current and are really read."""
    places = placeholders(root, home, server)

    def filled(text):
        for placeholder, place in places.items():
            text = text.replace(placeholder, place)
        return re.sub(r"<digest (.*?)>", lambda match: digest(match[1]), text)

    def live(value):
        match value:
            case ("<stamp>", path):
                return stamp(filled(path))
            case ("<marshal>", inner):
                return marshal.dumps(mapped(inner, live))
            case ("<bytes>", text):
                return filled(text).encode()
        return filled(value) if isinstance(value, str) else value

    def made(name):
        path = Path(filled(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    subprocess.run(["git", "init", "-q", "-b", "main", root], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=read("history.txt").encode(), check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=root, check=True)
    for section in re.split(r"(?m)^==> ", read("files.txt"))[1:]:
        header, _, text = section.partition("\n")
        mode, name = header.split(" ", 1)
        made(name).write_text(filled(text), encoding="utf-8")
        made(name).chmod(int(mode, 8))
    state = ast.literal_eval(read("state.txt"))
    for name, database in state["sqlite"].items():
        _restore(made(name), mapped(database, live))
    writer = zlib.crc32(f"{state['version']}/{marshal.version}".encode())
    for name, value in state["marshal"].items():
        data = marshal.dumps(mapped(value, live))
        made(name).write_bytes(zlib.crc32(data, writer).to_bytes(4) + data)


def _restore(path, database):
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;" + ";".join(database["schema"]))
        db.execute(f"PRAGMA user_version = {database['version']}")
        for table, rows in database["rows"].items():
            db.execute(f"DELETE FROM {table}")  # a new full-text table starts with rows of its own
            for row in rows:
                db.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)


def key_paths(value, prefix=""):
    """Each key in a JSON value, as in `memories[].id`."""
    if isinstance(value, dict):
        return {path for key, item in value.items() for path in (prefix + key, *key_paths(item, f"{prefix}{key}."))}
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, prefix.removesuffix(".") + "[].")}
    return set()


def parameters(function):
    return [[one.name, one.kind.name, repr(one.default)] for one in inspect.signature(function).parameters.values()]
