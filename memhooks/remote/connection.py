"""One `[backends.NAME]` as one project uses it: which bank may be read, with what key, through which adapter."""

from __future__ import annotations

import _thread
import os

from memhooks.core import state
from memhooks.core.config import main_checkout
from memhooks.core.redact import REDACTED, printable, scrub
from memhooks.remote import plugins
from memhooks.remote.keys import key_of
from memhooks.remote.outages import Outage
from memhooks_adapters.base import BackendError
from memhooks_adapters.table import KINDS, kind_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memhooks.core.config import Settings
    from memhooks.core.repo import Repo
    from memhooks_adapters.base import Request

_SHORTEST_SECRET = 4  # masking anything shorter would garble the text


class Connection:
    def __init__(self, repo: Repo, settings: Settings, name: str) -> None:
        self.name = name
        self.table = settings.servers.get(name, {})
        self.kind = kind_named(self.table.get("kind", name))
        self._settings = settings
        self._defaults: dict[str, str] = settings.values.get("default_banks", {})
        listed = [bank for bank in settings.banks if bank not in self._defaults.values()] or settings.banks
        unmapped = self.table.get("bank") or (listed[0] if listed else usual_bank(self.kind, repo))
        self.default_bank: str | None = self._defaults.get(name, unmapped) or None
        self._key = self._reference = ""
        self._backend: Any = None
        self._is_closed = False
        self._loading = _thread.allocate_lock()

    def prepare(self) -> None:
        """Raise whatever can be known to be wrong without loading the adapter."""
        if self.name not in self._settings.servers:
            raise BackendError(f"your config has no [backends.{self.name}]; `memhooks connect` adds it")
        if not self._reference:
            self._key = key_of(self.table)
            self._reference = plugins.reference_of(self.kind)

    def warm_up(self) -> None:
        """Import a built-in adapter now. In a thread it would take turns with `local`, and the server would idle."""
        if self.kind in KINDS:
            plugins.load(self._reference)

    def backend(self) -> Any:
        """The adapter. The first thread to need it loads it."""
        with self._loading:
            if self._backend is None:
                self.prepare()
                self._backend = plugins.load(self._reference)({**self.table, "name": self.name, "key": self._key})
            if self._is_closed:  # the deadline passed during the import
                raise BackendError("timed out before it could be asked")
            return self._backend

    def options_in(self, request: Request) -> dict[str, Any]:
        """What the hook files say for this backend's kind, overlaid by what they say for its name."""
        tables = [table for name, table in request.options.items() if kind_named(name) == self.kind]
        tables.append(request.options.get(self.name))
        return {key: value for table in tables if isinstance(table, dict) for key, value in table.items()}

    def bank_for(self, request: Request) -> str | None:
        """The hook files' pick if the user allows it, and the project's own bank if they pick none."""
        own_pick = self.options_in(request).get("bank")
        pick = request.bank if own_pick is None else str(own_pick)
        if not pick or pick == self.default_bank:
            return self.default_bank
        if own_pick is None and self.name in self._defaults and pick in self._defaults.values():
            return self.default_bank  # the file names this project as another backend knows it
        if pick not in self._settings.banks:
            raise BackendError(f"the bank `{pick[:80]}` is not allowed; to allow it, add it to `banks` in your config")
        return pick

    def identity(self) -> str:
        """It changes with the table or the key, and shows neither."""
        return state.digest(f"{self.name} {sorted(self.table.items())} {self._key}")

    def outage(self, bank: str | None) -> Outage:
        """A change to the table or the key makes a new subject, which is tried at once."""
        return Outage(f"{self.identity()} {bank}")

    def cleaned(self, text: str) -> str:
        """Text from the server as it may be shown. A key need not look like one, so it is sought by its value too."""
        if len(self._key) >= _SHORTEST_SECRET:
            text = printable(text).replace(self._key, REDACTED)
        return scrub(text)

    def cause_of(self, error: Exception) -> str:
        """An adapter that breaks costs its own answers and nothing else."""
        cause = (
            str(error) if isinstance(error, BackendError) else f"its adapter failed: {type(error).__name__}: {error}"
        )
        return " ".join(self.cleaned(cause).split())[:300] or "no cause was given"

    def close(self) -> None:
        self._is_closed = True
        try:
            getattr(self._backend, "close", lambda: None)()
        except Exception:  # the answers are in, and a failure to hang up must not lose them
            return


def usual_bank(kind: str, repo: Repo) -> str | None:
    """What that system's own coding plug-in calls this project. Worktrees share it."""
    template = KINDS[kind][1] if kind in KINDS else None
    return template and template.format(name=os.path.basename(main_checkout(repo)).removesuffix(".git"))
