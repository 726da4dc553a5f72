"""Working out a backend's table from what the user typed, has saved and has set up elsewhere, and saving it."""

import itertools
from dataclasses import dataclass
from typing import Any

from memhooks.core import config_file
from memhooks.core.config import Settings, config_path, project_ids
from memhooks.core.errors import UsageError
from memhooks.core.repo import Repo
from memhooks.core.words import unique
from memhooks.remote import plugins
from memhooks.remote.connection import usual_bank
from memhooks.remote.discovery import KEY_SETTINGS, discover, is_same_address
from memhooks_adapters.base import BackendError
from memhooks_adapters.table import KINDS, kind_named


@dataclass(frozen=True)
class Proposal:
    name: str
    table: dict[str, Any]  # its `[backends.NAME]`
    bank: str | None
    origins: list[str]  # where settings were found

    def project_table(self, settings: Settings) -> dict[str, Any]:
        """The project's keys with this backend added. `local` and the others stay."""
        return {
            "backends": unique([*settings.backends, self.name]),
            "banks": unique(filter(None, [*settings.banks, self.bank])),
            "default_banks": settings.values.get("default_banks", {}) | {self.name: self.bank or ""},
        }

    def applied_to(self, settings: Settings) -> Settings:
        """The settings as they would be after `save`."""
        values = settings.values | self.project_table(settings)
        return Settings(settings.project, values, settings.servers | {self.name: self.table}, [])


def propose(
    repo: Repo, settings: Settings, name: str, url: str | None, bank: str | None, key_env: str | None
) -> Proposal:
    """What was typed wins over what is saved, and that over what is found."""
    name = name if name in settings.servers else kind_named(name)
    saved = settings.servers.get(name, {})
    kind = kind_named(saved.get("kind", name))
    try:
        plugins.reference_of(kind)
    except BackendError as error:
        raise UsageError(str(error)) from None
    is_moved = bool(url and "url" in saved and not is_same_address(url, saved["url"]))
    # A saved key never follows the table to a new address.
    table = {key: value for key, value in saved.items() if not (key in KEY_SETTINGS and (is_moved or key_env))}
    table |= {key: value for key, value in (("url", url), ("key_env", key_env)) if value}
    bank = bank or settings.values.get("default_banks", {}).get(name) or saved.get("bank")
    found, origins = discover(kind, repo, table.get("url"), bank)
    bank = bank or found.get("bank") or usual_bank(kind, repo)
    skipped = ("bank", *(KEY_SETTINGS if table.keys() & KEY_SETTINGS else ()))
    table = {"kind": kind} | {key: value for key, value in found.items() if key not in skipped} | table
    if kind in KINDS and "url" not in table and "command" not in table:
        raise UsageError(f"found no address for {kind}; give it with --url")
    changes_others = is_moved or (key_env and saved.keys() & KEY_SETTINGS and key_env != saved.get("key_env"))
    if changes_others and _is_used_elsewhere(repo, name):
        names = (f"{name}-{number}" for number in itertools.count(2))
        name = next(new for new in names if settings.servers.get(new, table) == table)
    return Proposal(name, table, bank, origins)


def save(settings: Settings, proposal: Proposal) -> None:
    with config_file.editing(config_path()) as document:
        table = config_file.table_in(document, "backends", proposal.name)
        for key in KEY_SETTINGS:
            if key in table and key not in proposal.table:
                del table[key]
        table.update({key: value for key, value in proposal.table.items() if table.get(key) != value})
        config_file.table_in(document, "projects", settings.project).update(proposal.project_table(settings))


def _is_used_elsewhere(repo: Repo, name: str) -> bool:
    """Whether another project names this backend. One that `[defaults]` names is meant to change for all."""
    projects, ours = config_file.read(config_path()).get("projects", {}), project_ids(repo)
    return any(name in table.get("backends", ()) for project, table in projects.items() if project not in ours)
