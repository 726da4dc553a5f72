"""The checks behind `memhooks doctor`. They only read."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from memhooks.core import expiry
from memhooks.core.config import LOCAL, Settings, config_path, identity_of, main_checkout
from memhooks.core.errors import MemHooksError
from memhooks.core.repo import Repo, foreign_file
from memhooks.core.state import is_mine
from memhooks.fold import archive
from memhooks.install import claude, folding, launcher, prerequisites
from memhooks.install.changes import settings_text, shown
from memhooks.install.documents.tree import DocumentError
from memhooks.install.parts import NAME
from memhooks.install.table import INSTALLERS, found_runtimes
from memhooks.install.wiring import active_hook_files
from memhooks.local.health import index_health, unreadable_files
from memhooks.recall.mutes import Mutes
from memhooks.remote.inspection import check_backends
from memhooks.routing.display import count
from memhooks.routing.validation import check
from memhooks.store import usage
from memhooks.store.summaries import health as summaries

_THIN_HISTORY = 0.1  # the share of commits that say something, below which the user should expect little
_MAX_HOOK_FILE_ERRORS = 10
_MEND_KEPT = "what cannot be read is not recalled; import it again, mend it or delete it"


@dataclass(frozen=True)
class Check:
    """A `problem` keeps memories from the agent; a `note` may be as the user wants it. Both come with a fix."""

    topic: str
    status: Literal["ok", "note", "problem"]
    message: str
    fix: str = ""


def check_all(repo: Repo, settings: Settings, hooks: list[dict[str, Any]]) -> list[Check]:
    """`hooks` is the log of recent hooks, newest first."""
    lacking = [Check("machine", "problem", cause, fix) for cause, fix in prerequisites.missing(repo)]
    return [
        *lacking,
        *_project(repo, settings),
        *_places(repo),
        *_runtimes(repo, {hook.get("runtime") for hook in hooks}),
        *(_index(repo) if LOCAL in settings.backends and not lacking else ()),
        *(_meaning(repo, settings) if LOCAL in settings.backends and settings.values.get("embeddings") else ()),
        *_backends(repo, settings),
        *(Check("kept", "problem", fault, _MEND_KEPT) for fault in unreadable_files(repo)),
        *(Check("summaries", *finding) for finding in summaries.findings(repo, settings)),
        *_budget(repo, settings),
        *(_folding(repo, settings) if settings.values.get("fold") else ()),
        *(Check("mutes", "problem", fault, "until then, what it lists still comes") for fault in Mutes(repo).faults),
        *_last_hook(hooks),
    ]


def _project(repo: Repo, settings: Settings) -> Iterator[Check]:
    config = shown(Path(config_path()))
    for warning in settings.warnings:
        yield Check("config", "problem", warning, f"correct it in {config}")
    sources = active_hook_files(repo)
    if settings.is_paused:
        yield Check("project", "note", "hooks stay silent until the config can be read", f"correct {config}")
    elif settings.enabled is False:
        yield Check("project", "problem", "hooks are turned off here", f"remove `enabled = false` from {config}")
    elif not (sources or settings.enabled):
        yield Check("project", "problem", "not opted in, so hooks stay silent", "run `memhooks init`")
    else:
        yield Check("project", "ok", f"{settings.project}, with {count(len(sources), 'hook file')}")
    found = [(source, problem) for source in sources for problem in check(repo, source)[1]]
    errors = [(source, problem) for source, problem in found if problem.severity == "error"]
    for source, problem in errors[:_MAX_HOOK_FILE_ERRORS]:
        yield Check("hook files", "problem", f"{source}:{problem.line}: {problem.cause}", problem.fix)
    if rest := len(found) - len(errors[:_MAX_HOOK_FILE_ERRORS]):
        kind = "other finding" if errors else "warning"
        yield Check("hook files", "note", count(rest, kind), "run `memhooks validate --all`")


def _places(repo: Repo) -> Iterator[Check]:
    """Where the user's data and state are, if that is not where they would look."""
    identity, folder = identity_of(repo), main_checkout(repo)
    if identity.folder != folder:
        message = f"another repository was in this folder, so nothing kept for {folder} applies"
        yield Check("project", "note", message, f'write settings under [projects."{identity.names[0]}"]')
    if earlier := [name for name in identity.names[1:] if name != identity.folder]:
        yield Check("project", "ok", f"also has what was kept for {', '.join(earlier)}")
    place = Path(repo.state())
    nearest = next(path for path in (place, *place.parents) if os.path.exists(path))
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    if blocked := nearest if not os.access(nearest, os.W_OK) else not is_root and foreign_file(str(place)):
        fix = "make it yours with `chown -R`" + (f", or delete {shown(place)}" if nearest == place else "")
        yield Check("state", "problem", f"hooks cannot write to {shown(Path(blocked))}", fix)
    elif repo.common_dir and not place.is_relative_to(repo.common_dir):
        yield Check("state", "ok", f"in {shown(place)}, since the git directory is not yours alone to write in")


def _runtimes(repo: Repo, heard_from: set[Any]) -> Iterator[Check]:
    by_runtime = {name: list(_wiring(repo, name, name in heard_from)) for name in INSTALLERS}
    unwired = [name for name in found_runtimes(repo) if not by_runtime[name]]
    if not any(by_runtime.values()):
        choices = "|".join(unwired or INSTALLERS)
        yield Check("runtimes", "problem", "none is wired", f"run `memhooks install {choices}`")
        return
    for checks in by_runtime.values():
        yield from checks
    for name in unwired:
        yield Check(name, "note", "present, but not wired", f"run `memhooks install {name}`")
    if not launcher.works():
        name = next(name for name, checks in by_runtime.items() if checks)
        yield Check("command", "problem", "hooks cannot find `memhooks`", f"run `memhooks install {name}`")


def _wiring(repo: Repo, name: str, has_called: bool) -> Iterator[Check]:
    """Nothing if the runtime is not wired at any level."""
    installer = INSTALLERS[name]
    levels = {"": installer.wiring(Path(repo.root)), " --user": installer.wiring(None)}
    if levels[""].path == levels[" --user"].path:
        del levels[" --user"]
    for flag, wiring in levels.items():
        path, install = wiring.path, f"`memhooks install {name}{flag}`"
        try:
            state = wiring.state(repo)
            obstacles = list(wiring.obstacles(repo)) if state != "absent" else []
            servers = settings_text(wiring.mcp.path, repo) if state != "absent" else ""
            lacks_variables = NAME in servers and wiring.mcp.removed(servers) != servers != wiring.mcp.added(servers)
        except (MemHooksError, DocumentError) as error:
            yield Check(name, "problem", str(error), f"correct that, then run {install}")
            continue
        if lacks_variables:
            cause = f"{shown(wiring.mcp.path)} does not pass `memhooks mcp` all the variables that it needs"
            yield Check(name, "problem", cause, f"run `memhooks install {name}{flag} --mcp`")
        if obstacles:
            yield from (Check(name, "problem", cause, fix) for cause, fix in obstacles)
        elif state == "altered":
            yield Check(name, "note", f"wired in {shown(path)}, but not as this version would", f"run {install}")
        elif state == "wired" and wiring.gate and not has_called:
            yield Check(name, "note", f"wired in {shown(path)}, but it has not called yet", wiring.gate)
        elif state == "wired":
            yield Check(name, "ok", f"wired in {shown(path)}")
    if name == "claude" and (place := claude.wired_elsewhere(repo)):
        yield Check(name, "ok", f"wired in {shown(place)}")


def _index(repo: Repo) -> Iterator[Check]:
    health = index_health(repo)
    records = "" if health.records is None else f", {count(health.records, 'Markdown record')}"
    if health.state == "no history":
        yield Check("index", "note", f"no commits to recall{records}", "commit, or use `memhooks remember`")
    elif health.state == "fresh":
        yield Check("index", "ok", f"fresh: {count(health.commits, 'commit')}{records}")
    elif health.state == "behind":
        yield Check("index", "note", "behind HEAD until the next hook", "run `memhooks index`")
    else:
        yield Check("index", "problem", health.state, "run `memhooks index`")
    if health.commits:
        share = health.telling / health.commits
        message = f"{share:.0%} of commits ({health.telling:,}) say enough to be worth recalling"
        if share < _THIN_HISTORY:
            yield Check("history", "note", message, "say why in commit messages, or use `memhooks remember`")
        else:
            yield Check("history", "ok", message)


def _meaning(repo: Repo, settings: Settings) -> Iterator[Check]:
    from memhooks.local.embeddings.health import meaning_health

    message, fix = meaning_health(repo, settings)
    yield Check("embeddings", "problem" if fix else "ok", message, fix)


def _backends(repo: Repo, settings: Settings) -> Iterator[Check]:
    for health in check_backends(repo, settings):
        table = f"[backends.{health.name}] in {shown(Path(config_path()))}"
        if health.state == "failed":
            yield Check(health.name, "problem", health.detail, f"start the server, set its key, or correct {table}")
        elif health.state == "empty":
            yield Check(health.name, "note", health.detail, "check the bank's name, and `memhooks connect` again")
        else:
            yield Check(health.name, "ok", health.detail)


def _budget(repo: Repo, settings: Settings) -> Iterator[Check]:
    if spent := {entry.conversation for entry in usage.entries(repo) if entry.what == usage.RAN_OUT}:
        message = f"{count(len(spent), 'conversation')} ran out of budget in the last {usage.DAYS} days"
        fix = (
            f"see `memhooks stats` for what to mute, or raise `conversation_tokens` from {settings.conversation_tokens}"
        )
        yield Check("budget", "note", message, fix)


def _folding(repo: Repo, settings: Settings) -> Iterator[Check]:
    for is_able, sentence in folding.abilities(repo):
        yield Check("fold", "ok" if is_able else "note", sentence, "" if is_able else "none; it gets whole outputs")
    folder = Path(expiry.outputs_folder())
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    if nearest.is_dir() and os.access(nearest, os.W_OK) and (nearest != folder or is_mine(folder.stat())):
        kept = count(len(archive.files(project=settings.project)), "whole output")
        yield Check("fold", "ok", f"{kept} of this project in {shown(folder)}")
    else:
        cause = f"nothing is folded, since hooks cannot keep outputs in {shown(folder)}"
        yield Check("fold", "problem", cause, f"make {shown(nearest)} a folder of your own")


def _last_hook(hooks: list[dict[str, Any]]) -> Iterator[Check]:
    if hooks and hooks[0].get("error"):
        fix = "run `MEMHOOKS_DEBUG=1 memhooks recall` to see more; deleting .git/memhooks resets all state safely"
        yield Check("hooks", "problem", f"the last one failed: {hooks[0]['error']}", fix)
