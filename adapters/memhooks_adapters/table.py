"""The built-in kinds of backend. Hooks read this table, so it imports no adapter."""

from __future__ import annotations

# Each kind's class, and the bank that it reads where the user named none. `{name}` is the project's folder name.
KINDS: dict[str, tuple[str, str | None]] = {
    "claude-mem": ("memhooks_adapters.claude_mem:ClaudeMem", "{name}"),
    "generic": ("memhooks_adapters.generic:Generic", None),
    "hindsight": ("memhooks_adapters.hindsight:Hindsight", "coding-agent::{name}"),
    "honcho": ("memhooks_adapters.honcho:Honcho", "claude_code"),
    "mem0": ("memhooks_adapters.mem0:Mem0", "{name}"),
    "openviking": ("memhooks_adapters.openviking:OpenViking", None),
}
# The kinds that answer a cue without regard to the prompt or the touched paths, unless a template sends those.
BY_WORDS_ALONE = ("generic", "hindsight", "honcho", "mem0", "openviking")


def kind_named(name: str) -> str:
    """A built-in kind however it was spelt, such as `claude_mem` or `OpenViking`. Any other name stays as it is."""
    spelt = name.lower().replace("_", "-")
    return spelt if spelt in KINDS else name
