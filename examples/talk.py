"""Conversations written as short scripts, for tests and benchmarks.

Each line is one of these, and ` | ` parts the lines of an edit:

    U: what the user says           U!: the same, interrupting the agent
    A: what the agent says          read PATH
    edit PATH: LINE | -REMOVED      refused PATH: LINE
    fail COMMAND: OUTPUT            pass COMMAND
"""

import time

from memhooks.local.conversations import kept

_DAY = 86_400


def conversation_of(script: str, id: str, days_ago: float = 9) -> kept.Conversation:
    started = int(time.time() - days_ago * _DAY)
    turns: list[kept.Turn] = []
    for line in filter(None, map(str.strip, script.split("\n"))):
        head, _, text = line.partition(": ")
        verb, _, name = head.partition(" ")
        if verb in ("U", "U!"):
            turns.append(kept.Turn(kept.USER, started + len(turns), text, interrupts=verb == "U!"))
        elif verb == "A" or not turns or turns[-1].speaker != kept.AGENT:
            turns.append(kept.Turn(kept.AGENT, started + len(turns), text if verb == "A" else ""))
        if verb == "read":
            turns[-1].read.append(name)
        elif verb in ("edit", "refused"):
            lines = text.split(" | ")
            added, removed = [one for one in lines if one[0] != "-"], [one[1:] for one in lines if one[0] == "-"]
            turns[-1].edits.append(kept.Edit(name, added, removed, kept.APPLIED if verb == "edit" else kept.REFUSED))
        elif verb in ("fail", "pass"):
            turns[-1].runs.append(kept.Run(name, text.replace(" | ", "\n")))
        elif verb not in ("U", "U!", "A"):
            raise ValueError(f"not a line of a script: {line}")
    return kept.Conversation("claude", id, turns, started=started)
