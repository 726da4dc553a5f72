"""Importing our own modules for a hook, which loads up to ninety of them and lives for some 30 ms.

Python's importer lists each folder and makes a dozen system calls for each module. This one goes straight to the
bytecode that Python has cached, holds it against the source in the same way, and leaves all else to Python.
"""

from __future__ import annotations

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec  # importlib's own, which takes long to import under that name
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

_OURS = ("memhooks.", "memhooks_adapters.")
_ENDING = f".{sys.implementation.cache_tag}.pyc"
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_HEADER_BYTES = 16
_MAX_BYTES = 1 << 16


def install() -> None:
    if not (sys.flags.optimize or sys.pycache_prefix):  # with these, bytecode lies elsewhere
        sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not (path and name.startswith(_OURS)):
            return None
        parent, stem = path[0], name.rpartition(".")[2]
        for folder, file in ((parent, stem), (f"{parent}{os.sep}{stem}", "__init__")):
            source, cached = f"{folder}{os.sep}{file}.py", f"{folder}{os.sep}__pycache__{os.sep}{file}{_ENDING}"
            if bytecode := _current(cached, source):
                spec = ModuleSpec(name, _Loader(name, source), origin=source, loader_state=bytecode)
                spec.submodule_search_locations = None if folder is parent else [folder]
                spec.has_location, spec.cached = True, cached
                return spec
        return None


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        spec = module.__spec__
        assert spec
        code, spec.loader_state = marshal.loads(spec.loader_state), None
        exec(code, module.__dict__)


def _current(cached: str, source: str) -> bytes | None:
    """The bytecode, if its header names this Python and the source's time and size."""
    try:
        status, descriptor = os.stat(source), os.open(cached, _READ)
    except OSError:
        return None
    data = os.read(descriptor, _MAX_BYTES)
    os.close(descriptor)
    stamp = (status.st_size << 64 | (int(status.st_mtime) & 0xFFFFFFFF) << 32).to_bytes(12, "little")
    return data[_HEADER_BYTES:] if data.startswith(MAGIC_NUMBER + stamp) and len(data) < _MAX_BYTES else None
