"""Where an agent is working: the paths in play and the route of each, and what it was told to do."""

from __future__ import annotations

import os

from memhooks.core import prompts
from memhooks.core.words import unique
from memhooks.routing.chain import route_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from memhooks.core.config import Settings
    from memhooks.core.event import Span, Target
    from memhooks.core.repo import Repo
    from memhooks.recall.mutes import Mutes
    from memhooks.routing.route import Route

# An edit bears on the lines around it, as a diff shows them.
_CONTEXT_LINES = 3
MAX_ANCHORS = 12


class Scene:
    """Paths are root-relative; targets outside the repository are left out."""

    def __init__(
        self, repo: Repo, settings: Settings, cwd: str, targets: Iterable[Target] = (), roles: Sequence[str] = ()
    ) -> None:
        self.repo = repo
        self.settings = settings
        self.roles = roles
        self.paths: dict[str, list[Span]] = {}
        self.routes: dict[str, Route] = {}
        self.edited_lately: list[str] = []  # this work tree's anchors, newest first
        self.task = ""  # the last prompt that had a subject
        self.prompt = ""  # the one just given, which may only say "carry on"
        self.failure = ""  # what a command that has just failed printed
        self.anchors: list[str] = []  # those that steer this prompt
        self.unseen_anchors: list[str] = []  # of these, the ones that the conversation has not been over
        self._mutes: Mutes | None = None
        for target in targets:
            if (path := repo.relative(target.path)) is not None:
                margin = _CONTEXT_LINES if target.action == "edit" else 0
                spans = [(max(start - margin, 1), end + margin) for start, end in target.spans]
                self.paths.setdefault(path, []).extend(spans)
        here = repo.relative(cwd)
        # A target below the working directory has that directory's chain in its own, with its cut-offs applied.
        if here is not None and not any(is_within(path, here) for path in self.paths):
            self.add_route(here)
        for path in self.paths:
            self.add_route(path)

    def add_route(self, path: str) -> None:
        if path not in self.routes:
            allowed = self.settings.sensitivities
            self.routes[path] = route_for(self.repo, path, roles=self.roles, sensitivities=allowed)

    def files(self) -> dict[str, list[Span]]:
        """The paths that are not directories."""
        return {path: spans for path, spans in self.paths.items() if not os.path.isdir(self.repo.absolute(path))}

    def named_paths(self) -> dict[str, list[Span]]:
        """The paths but for the root, which says nothing."""
        return {path: spans for path, spans in self.paths.items() if path}

    def take_up(
        self, prompt: str, in_mind: Sequence[str] = (), is_seen: Callable[[str], bool] = lambda path: False
    ) -> None:
        """Bring in the anchors: the work tree's own, then those that the hook files in play list, most local first.

        What the hook files of the work in hand exclude holds for the prompt too.
        """
        listed = [item.text for route in self.routes.values() for item in reversed(route.anchors)]
        self.prompt = prompt
        self.anchors = unique([*self.edited_lately, *listed])[:MAX_ANCHORS]
        self.unseen_anchors = [anchor for anchor in self.anchors if not is_seen(anchor)]
        for path in [*self.anchors, *in_mind] if prompts.has_subject(prompt) else self.unseen_anchors:
            self.add_route(path)

    def mutes(self) -> Mutes:
        """Read once, and never by an idle hook."""
        from memhooks.recall.mutes import Mutes

        self._mutes = self._mutes or Mutes(self.repo)
        return self._mutes

    def warnings(self) -> list[str]:
        found = [warning for route in self.routes.values() for warning in route.warnings]
        return unique([*self.settings.warnings, *found])


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")
