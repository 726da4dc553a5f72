"""Importing our own modules for a hook, which loads up to a hundred of them and lives for some 50 ms.

For each, Python's importer makes a dozen system calls, a lock and a spec, which take as long as loading the code. This
one goes straight to the bytecode that Python has cached, holds it against the source in the same way, and leaves all
else to Python.
"""

from __future__ import annotations

import _thread
import builtins
import marshal
import os
import sys
from _frozen_importlib_external import MAGIC_NUMBER  # importlib's own, which takes long to import under that name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from types import ModuleType

_OURS = ("memhooks", "memhooks_adapters")
_ENDING = f".{sys.implementation.cache_tag}.pyc"
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_HEADER_BYTES = 16
_MAX_BYTES = 1 << 16

_pythons_import = builtins.__import__
_importing = _thread.RLock()  # no thread may see a module that another is still running


def install() -> None:
    if not (sys.flags.optimize or sys.pycache_prefix):  # with these, bytecode lies elsewhere
        builtins.__import__ = _import


def _import(
    name: str,
    globals: Mapping[str, object] | None = None,
    locals: Mapping[str, object] | None = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> ModuleType:
    if level or not fromlist or name.partition(".")[0] not in _OURS:
        return _pythons_import(name, globals, locals, fromlist, level)
    with _importing:
        module = _module(name)
        for part in fromlist if "__path__" in vars(module) else ():
            if part != "*" and part not in vars(module):
                _module(f"{name}.{part}")
        return module


def _module(name: str) -> ModuleType:
    if name not in sys.modules:
        package, _, stem = name.rpartition(".")
        parent = _module(package) if package else None
        if parent and name not in sys.modules and (module := _loaded(name, parent.__path__[0], stem)):
            setattr(parent, stem, module)
        else:
            _pythons_import(name)
    return sys.modules[name]


def _loaded(name: str, parent: str, stem: str) -> ModuleType | None:
    """None unless its bytecode is current."""
    for folder, file in ((parent, stem), (f"{parent}{os.sep}{stem}", "__init__")):
        source = f"{folder}{os.sep}{file}.py"
        if bytecode := _current(f"{folder}{os.sep}__pycache__{os.sep}{file}{_ENDING}", source):
            module = sys.modules[name] = type(sys)(name)
            module.__file__, module.__package__ = source, name.rpartition(".")[0]
            if folder is not parent:
                module.__path__, module.__package__ = [folder], name
            try:
                exec(marshal.loads(bytecode), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
            return module
    return None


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
