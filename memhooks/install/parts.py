"""The kinds of thing that wiring a runtime puts on disk. Each turns a file's text into the text with or without it."""

import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import tomlkit

from memhooks.core.words import unique
from memhooks.install import edits, launcher
from memhooks.install.documents import jsonc
from memhooks.install.documents.document import Document, Parser
from memhooks.install.documents.tree import DocumentError, Place, newline_of

NAME = "memhooks"
TIMEOUT_SECONDS = 10


class Part(Protocol):
    @property
    def path(self) -> Path: ...

    def added(self, text: str) -> str:
        """The text with this part as it should be; unchanged if it is so already. A missing file is empty."""

    def removed(self, text: str) -> str:
        """The text without this part, whichever version wrote it."""


@dataclass
class Hooks:
    """One entry for each event, in the lists under `hooks`. What the user changed in them stays."""

    path: Path
    entries: Mapping[str, dict[str, Any]]
    parse: Parser = jsonc.parse

    def added(self, text: str) -> str:
        document = Document(text, self.parse)
        present = _our_entries(document)
        wanted = self._wanted(present)
        current = {
            next((place for place, entry in present.items() if (place[1], entry) == pair), None): pair
            for pair in wanted
        }
        current.pop(None, None)
        self._remove(document, lambda place: place not in current)
        for event, entry in wanted:
            if (event, entry) not in current.values():
                document.add(("hooks", event), None, entry)
        return document.text

    def edits(self, text: str) -> list[str]:
        """The events whose entries are not as we would write them."""
        present = _our_entries(Document(text, self.parse))
        return unique(str(place[1]) for place, entry in present.items() if entry != self.entries.get(str(place[1])))

    def _wanted(self, present: Mapping[Place, dict[str, Any]]) -> list[tuple[str, dict[str, Any]]]:
        commands = {_handler(entry)["command"] for entry in present.values()}
        wanted = []
        for event, new in self.entries.items():
            olds = [entry for place, entry in present.items() if place[1] == event]
            if not olds and len(commands) == 1:  # a new event gets the command that all the others have
                handler = {**_handler(new), "command": min(commands)}
                olds = [{**new, "hooks": [handler]} if "hooks" in new else handler]
            wanted += [(event, edits.upgraded_entry(old, new)) for old in olds or [new]]
        ours = _handler(next(iter(self.entries.values())))["command"]
        for place, entry in present.items():
            if place[1] not in self.entries and edits.is_edited_command(_handler(entry)["command"], ours):
                wanted.append((str(place[1]), entry))
        return [pair for position, pair in enumerate(wanted) if pair not in wanted[:position]]

    def removed(self, text: str) -> str:
        document = Document(text, self.parse)
        self._remove(document, lambda _: True)
        return document.text

    def _remove(self, document: Document, is_unwanted: Callable[[Place], bool]) -> None:
        for place in reversed(list(filter(is_unwanted, _our_hooks(document.get("hooks"))))):
            document.remove(place)


class VersionedHooks(Hooks):
    """As `Hooks`, in a file that Copilot CLI and Cursor read only if it has a `version`."""

    def added(self, text: str) -> str:
        document = Document(text, self.parse)
        if document.get("version") is None:
            document.add((), "version", 1)
        return super().added(document.text)

    def removed(self, text: str) -> str:
        document = Document(super().removed(text), self.parse)
        if document.text != text and document.get() == {"version": 1}:
            document.remove(("version",))
        return document.text


def _our_entries(document: Document) -> dict[Place, dict[str, Any]]:
    """A handler in a shared group comes as that group would be without the other tool."""
    return {
        place: document.get(*place)
        if len(place) == 3
        else {**document.get(*place[:3]), "hooks": [document.get(*place)]}
        for place in _our_hooks(document.get("hooks"))
    }


def _handler(entry: dict[str, Any]) -> dict[str, Any]:
    return entry["hooks"][0] if isinstance(entry.get("hooks"), list) else entry


def _our_hooks(events: Any) -> Iterator[Place]:
    """A whole entry if it is all ours, or else our handlers in a group that is shared with another tool."""
    for event, entries in events.items() if isinstance(events, dict) else ():
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            group = entry.get("hooks") if isinstance(entry, dict) else None
            handlers = group if isinstance(group, list) else [entry]
            ours = [number for number, handler in enumerate(handlers) if launcher.is_our_hook(handler)]
            if ours and len(ours) == len(handlers):
                yield ("hooks", event, index)
            else:
                yield from (("hooks", event, index, "hooks", number) for number in ours)


def hook_groups(runtime: str, matchers: Mapping[str, str], timeout: int = TIMEOUT_SECONDS) -> dict[str, dict[str, Any]]:
    """Entries in the shape that Claude Code, Codex and Gemini CLI share. An empty matcher matches everything."""
    handlers = [{"type": "command", "command": launcher.hook_command(runtime), "timeout": timeout}]
    return {
        event: {"matcher": tools, "hooks": handlers} if tools else {"hooks": handlers}
        for event, tools in matchers.items()
    }


@dataclass
class Server:
    """Our MCP server under `section`. One that is there may have been tuned, so it only gains what `env` it lacks."""

    path: Path
    section: str
    server: dict[str, Any]
    parse: Parser = jsonc.parse
    env: Mapping[str, str] = field(default_factory=dict)

    def added(self, text: str) -> str:
        document = Document(text, self.parse)
        if document.get(self.section, NAME) is None:
            document.add((self.section,), NAME, self.server)
        for name, reference in self.env.items():
            if document.get(self.section, NAME, "env", name) is None:
                document.add((self.section, NAME, "env"), name, reference)
        return document.text

    def removed(self, text: str) -> str:
        document = Document(text, self.parse)
        if document.get(self.section, NAME) is not None:
            document.remove((self.section, NAME))
        return document.text


@dataclass
class TomlServer:
    """As `Server`, in TOML."""

    path: Path
    section: str
    server: dict[str, Any]
    env_vars: Sequence[str] = ()

    def added(self, text: str) -> str:
        if self._is_in(text):
            return self._with_variables(text)
        server = {**self.server, "env_vars": [*self.env_vars]} if self.env_vars else self.server
        table = tomlkit.dumps({self.section: {NAME: server}})
        wired = text + (f"\n{table}" if text else table).replace("\n", newline_of(text))
        self._is_in(wired)  # an inline table takes no further keys
        return wired

    def removed(self, text: str) -> str:
        if not self._is_in(text):
            return text
        settings: Any = tomlkit.parse(text)
        del settings[self.section][NAME]
        return tomlkit.dumps(settings)

    def _with_variables(self, text: str) -> str:
        settings: Any = tomlkit.parse(text)
        server = settings[self.section][NAME]
        if not isinstance(server, dict) or not isinstance(listed := server.get("env_vars", []), list):
            raise DocumentError(f"expected `{self.section}.{NAME}` to be a table, and its `env_vars` a list")
        if not (missing := [name for name in self.env_vars if name not in listed]):
            return text
        server["env_vars"] = [*listed, *missing]
        return tomlkit.dumps(settings).replace("\r\n", "\n").replace("\n", newline_of(text))

    def _is_in(self, text: str) -> bool:
        try:
            servers = tomllib.loads(text).get(self.section)
        except tomllib.TOMLDecodeError as error:
            cause, _, place = str(error).partition(" (at ")
            line = int(place[5:].partition(",")[0]) if place.startswith("line ") else text.rstrip().count("\n") + 1
            raise DocumentError(cause, line) from None
        return isinstance(servers, dict) and NAME in servers


@dataclass
class Listed:
    """Our name in the list at `place`."""

    path: Path
    place: Place
    parse: Parser

    def added(self, text: str) -> str:
        document = Document(text, self.parse)
        if NAME not in self._names(document):
            document.add(self.place, None, NAME)
        return document.text

    def removed(self, text: str) -> str:
        document = Document(text, self.parse)
        while NAME in (names := self._names(document)):
            document.remove((*self.place, names.index(NAME)))
        return document.text

    def _names(self, document: Document) -> list[Any]:
        names = document.get(*self.place)
        return names if isinstance(names, list) else []


@dataclass
class OwnFile:
    """A file that is wholly ours, known by the mark near its top. Once the user has edited it, it stays as it is."""

    path: Path
    content: str

    def added(self, text: str) -> str:
        if self.removed(text).strip():
            raise DocumentError("MemHooks did not write this file; move it away first")
        return text if self.is_edited(text) else edits.signed(self.content).replace("\n", newline_of(text))

    def is_edited(self, text: str) -> bool:
        return launcher.MARK in text[:200] and edits.is_edited_file(text, self.content)

    def removed(self, text: str) -> str:
        return "" if launcher.MARK in text[:200] else text


def shipped(name: str) -> str:
    """A file of the `hooks` folder, which a wheel carries inside the package."""
    in_wheel = Path(__file__).parent / "shipped" / name
    return (in_wheel if in_wheel.exists() else Path(__file__).parents[2] / "hooks" / name).read_text("utf-8")
