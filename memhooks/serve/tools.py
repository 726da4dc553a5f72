"""The MCP tools. A method's docstring and signature are what the model reads, so each word costs it on every turn."""

import os
import threading
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from memhooks import __version__
from memhooks.core.config import load_settings
from memhooks.core.errors import MemHooksError
from memhooks.core.quoting import inline
from memhooks.core.repo import HOOK_FILE, Repo, find_repo
from memhooks.guard import changes
from memhooks.local.health import index_health
from memhooks.maintain.notes import add_note
from memhooks.queries import graph, listing, lookup, outputs, packs
from memhooks.queries.scenes import scene_at, scene_for
from memhooks.queries.verdict import in_git, verdict_on
from memhooks.queries.why import story_of
from memhooks.recall.render import MAX_BYTES, PREAMBLE
from memhooks.remote.inspection import check_backends
from memhooks.routing.tree import hook_files
from memhooks.serve import desktop, replies
from memhooks.store import consolidation
from memhooks.store import memories as store

# Models often send one string where a list belongs.
Strings = Annotated[Sequence[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
MemoryType = Literal["decision", "architecture", "code_change", "error_fix", "pattern", "context", "preference"]
Importance = Literal["critical", "high", "medium", "low"]

_NEIGHBOURS = 12


class Tools:
    """Only the viewer is kept between calls, so each one sees the files and the config as they are then."""

    def __init__(self, directory: str) -> None:
        self._root = find_repo(directory).root
        self._viewer = ""
        self._starting = threading.Lock()

    def recall(self, paths: Strings = (), prompt: str = "") -> str:
        """Why this code is as it is: past decisions, incidents and reverts. Call it before changing files, with their
        paths (PATH or PATH:START-END, from the project root) and the task."""
        store.paths_within(self._repo(), paths, self._root)
        pack = _unless_failed(packs.recall(scene_for(prompt, paths, self._root)))
        return pack.text or replies.with_notes("Nothing to recall.", pack.warnings)

    def why(self, path: str) -> str:
        """The story of PATH:START-END, oldest first."""
        store.paths_within(self._repo(), [path], self._root)
        return f"{PREAMBLE}\n{story_of(path, self._root).text(MAX_BYTES - 2 * len(PREAMBLE))}"

    def check(self, range: str = "") -> str:
        """Does the uncommitted change, or range A..B, repeat a reverted one or undo a fix?"""
        repo = in_git(self._repo())
        return verdict_on(
            repo, changes.of_range(repo, range) if range else changes.uncommitted(repo, staged=False)
        ).text()

    def search(
        self,
        query: str = "",
        type: str = "",
        paths: Strings = (),
        since: str = "",
        until: str = "",
        detail: listing.Detail = "summary",
        limit: int = 20,
    ) -> str:
        """List matching memories with their ids; with no query, the newest. Follow up with timeline or get.
        type: commit, conversation, summary, review or one of remember's. Dates: YYYY-MM-DD or an age like 7d."""
        scene = scene_at(self._root, paths)
        found = _unless_failed(lookup.search(scene, query, type=type, since=since, until=until, limit=limit))
        return replies.index(found, listing.rows(found.memories, detail))

    def timeline(self, id: str, count: Annotated[int, Field(le=20)] = 5) -> str:
        """List what came before and after a memory, count on each side."""
        centre, found = lookup.timeline(scene_at(self._root), id, count)
        return replies.index(found, listing.rows(found.memories, centre=centre))

    def get(
        self, ids: Annotated[Strings, Field(min_length=1, max_length=5)], offset: Annotated[int, Field(ge=0)] = 0
    ) -> str:
        """Read memories or folded outputs in full, by id."""
        return replies.full_texts(_unless_failed(outputs.show(scene_at(self._root), ids)), offset)

    def graph(self, entity: str = "") -> str:
        """What memories name together with a file, symbol or technology."""
        found = graph.graph(scene_at(self._root), entity, _NEIGHBOURS)
        entries = [*filter(None, [found["message"]]), *graph.lines(found)]
        return replies.index(packs.Pack("ok", [], found["warnings"]), entries)

    def view(self) -> str:
        """Open the viewer, a local page for the user."""
        from memhooks.serve import viewer

        with self._starting:
            if not self._viewer:
                listener = viewer.listen(0)
                self._viewer = f"http://{viewer.LOOPBACK}:{listener.getsockname()[1]}/"
                threading.Thread(target=viewer.serve, args=[self._root, listener], daemon=True).start()
        desktop.browse(self._viewer)
        return f"Tell the user: the viewer is at {self._viewer} until this MCP server ends."

    def status(self) -> str:
        """The state of hook files, index, capture and backends."""
        repo = self._repo()
        settings, index = load_settings(repo), index_health(repo)
        records = "" if index.records is None else f", {index.records} Markdown records"
        lines = [
            f"MemHooks {__version__} in {repo.root}",
            f"Hook files: {len(hook_files(repo))}",
            f"Local index: {index.state}, {index.commits} commits{records}",
            f"Capture: {'on' if settings.capture else 'off'}",
            f"Backends: {', '.join(settings.backends)}",
            *(f"{server.name}: {server.state}, {server.detail}" for server in check_backends(repo, settings)),
        ]
        return replies.with_notes("\n".join(inline(line, 400) for line in lines), settings.warnings)

    def note(self, question: str, path: str = ".") -> str:
        """Add a question (never its answer) to the MEMHOOKS.md nearest to path, to be asked during work there."""
        repo = self._project()
        noted = add_note(repo, "".join(store.paths_within(repo, [path], self._root)), question)
        return inline(str(noted), 400)

    def remember(
        self,
        text: str,
        type: MemoryType = "context",
        importance: Importance = "medium",
        paths: Strings = (),
        tags: Strings = (),
        supersedes: Strings = (),
        personal: bool = False,
    ) -> str:
        """Store a lasting decision or lesson, with its reason, as a file for the team to commit. It comes back when its
        paths are touched. supersedes: ids that it replaces. personal: for this user only."""
        repo = self._project()
        memory = store.remember(
            repo,
            text,
            type=type,
            importance=importance,
            paths=store.paths_within(repo, paths, self._root),
            tags=tags,
            supersedes=supersedes,
            personal=personal,
        )
        return replies.with_notes(f"Remembered {memory.id} in {memory.source}", memory.notes)

    def forget(self, id: str) -> str:
        """Delete a stored memory or conversation. To correct a memory, remember with supersedes."""
        return "\n".join(inline(line, 400) for line in store.forget(self._repo(), id))

    def consolidate(self, confirm: bool = False) -> str:
        """List duplicate memories. If the user agrees, confirm merges them."""
        repo = self._project()
        plan = consolidation.plan(repo)
        if not plan.merges:
            outcome = "Nothing to merge."
        elif confirm:
            consolidation.apply(repo, plan.merges)
            outcome = f"Merged {plan.counted()}. `memhooks consolidate --undo` takes that back."
        else:
            outcome = f"Nothing was changed. confirm=true merges {plan.counted()}."
        return replies.consolidation(plan, outcome)

    def _repo(self) -> Repo:
        return find_repo(self._root)

    def _project(self) -> Repo:
        """Some editors start their servers in the home directory, where nothing of ours should be written."""
        repo = self._repo()
        is_opted_in = os.path.exists(repo.absolute(HOOK_FILE)) or load_settings(repo).enabled
        if not (repo.git_dir or is_opted_in):
            raise MemHooksError(f"{repo.root} is no project; start the server as `memhooks mcp PROJECT_DIRECTORY`")
        return repo


def _unless_failed(found: packs.Pack) -> packs.Pack:
    if found.status == "failed":
        raise MemHooksError("; ".join(found.warnings))
    return found
