"""What an agent is doing, in terms that no runtime owns."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal, TypeAlias

    Span: TypeAlias = tuple[int, int]
    Action: TypeAlias = Literal["read", "search", "mention", "edit", "delete"]
    Moment: TypeAlias = Literal["start", "prompt", "tool", "subagent", "before_compaction", "after_compaction", "stop"]


class Target:
    """A file or directory that the agent is touching. It need not exist.

    `path` is absolute. `spans` are inclusive line ranges from 1, in the file as it now is; none means all of it.
    A new file is an `edit`; so is a rename, with the old absolute path in `moved_from`.
    """

    __slots__ = ("action", "moved_from", "path", "spans")

    def __init__(
        self, path: str, spans: Sequence[Span] = (), action: Action = "read", moved_from: str | None = None
    ) -> None:
        self.path = path
        self.spans = tuple(spans)
        self.action = action
        self.moved_from = moved_from

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Target) and all(getattr(self, key) == getattr(other, key) for key in self.__slots__)

    def __repr__(self) -> str:
        return f"Target({self.path!r}, {self.spans!r}, {self.action!r}, {self.moved_from!r})"


class Event:
    """One moment of one agent's conversation."""

    __slots__ = (
        "agent",
        "can_inject",
        "closing_message",
        "context",
        "conversation",
        "cwd",
        "failed",
        "failure",
        "moment",
        "name",
        "prompt",
        "role",
        "runtime",
        "targets",
    )

    def __init__(
        self,
        moment: Moment,
        *,
        runtime: str,
        name: str,
        cwd: str,
        conversation: str = "",
        agent: str = "",
        role: str = "",
        prompt: str = "",
        targets: Sequence[Target] = (),
        failed: bool = False,
        failure: str = "",
        can_inject: bool = True,
        context: str | None = None,
        closing_message: str = "",
    ) -> None:
        self.moment = moment
        self.runtime = runtime
        self.name = name  # the runtime's own name for the event
        self.cwd = cwd
        self.conversation = conversation
        self.agent = agent  # empty for the main agent
        self.role = role  # a subagent's type
        self.prompt = prompt
        self.targets = tuple(targets)
        self.failed = failed  # the tool call did not succeed
        self.failure = failure  # the output of a shell command that failed, or may have
        self.can_inject = can_inject  # if not, what is due waits for the next event that can
        self.context = context  # the text that the conversation really holds, where the runtime shows it
        self.closing_message = closing_message  # the agent's last words of a turn, at `stop`
