"""Claude Code: a file of rows for each conversation and subagent. Its rows form a tree, by `parentUuid`."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from memhooks.local.conversations.kept import AGENT, PARENT, USER
from memhooks.runtimes.payload import object_at, objects_at, text_at
from memhooks.transcripts import storage, tools
from memhooks.transcripts.reader import HOST, Call, Fields, Interruption, Speech, Step, Transcript, answered

_INTERRUPTED = "[Request interrupted by user"
_REFUSED = ("The user doesn't want to ", "Permission for this tool use was denied")
_REASON = "the user said:\n"
_CLARIFY = "The user wants to clarify these questions"  # the host's reason, where the user chose to chat instead
_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation", "last-prompt", "custom-title")
_PLAN = "Implement the following plan:"
_PROMPT_COMMAND = re.compile(r"<command-message>.*?<command-name>(.*?)</.*?<command-args>(.+)</command-args>", re.S)


@dataclass
class _Node:
    parent: str
    moment: str  # empty unless the user or the main agent wrote the row
    is_prompt: bool
    steps: list[Step]


def find(since: float, problems: list[str]) -> Iterator[Transcript]:
    projects = storage.home("CLAUDE_CONFIG_DIR", ".claude") / "projects"
    paths = [*projects.glob("*/*.jsonl"), *projects.glob("*/*/subagents/**/agent-*.jsonl")]
    return storage.placed(paths, _place, since, problems)


def _place(transcript: Transcript) -> None:
    for row in storage.rows(transcript):
        if cwd := text_at(row, "cwd"):
            transcript.cwd = cwd
            if not os.path.exists(cwd):
                folders = (text_at(last, "cwd") for last in storage.last_rows(transcript))
                transcript.resumed_in = next(filter(None, folders), "")
            if transcript.id.startswith("agent-"):
                transcript.id, transcript.parent = transcript.id.removeprefix("agent-"), text_at(row, "sessionId")
            return
        if row.get("type") in _BOOKKEEPING and not transcript.damaged_rows:
            transcript.is_blank = True


def read(transcript: Transcript) -> Iterator[Step]:
    nodes: dict[str, _Node] = {}
    calls: dict[str, Call] = {}
    queue = _Queue()
    for number, row in enumerate(storage.rows(transcript)):
        name = text_at(row, "uuid") or str(number)
        if name in nodes:
            continue
        steps: list[Step] = []
        kind, text = row.get("type"), ""
        if kind == "assistant":
            steps += _reply(row, calls)
            transcript.branch = text_at(row, "gitBranch") or transcript.branch
        elif kind == "user":
            steps += _results(row, calls)
            if text := storage.prose(object_at(row, "message")):
                steps += _prompt(row, text)
        elif kind == "attachment":
            steps += _typed_meanwhile(row)
        elif kind == "progress":
            steps += _delegated_edits(transcript, row, calls)
        if kind == "queue-operation":
            steps += queue.follow(row)
        elif kind in ("user", "attachment"):
            queue.drop_delivered(steps)
        is_main = kind in ("user", "assistant") and bool(row.get("isSidechain")) == bool(transcript.parent)
        is_prompt = is_main and bool(text) and _is_typed(row)
        parent = text_at(row, "parentUuid", "logicalParentUuid")
        nodes[name] = _Node(parent, text_at(row, "timestamp") if is_main else "", is_prompt, steps)
    rewound = _rewound(nodes)
    return (step for name, node in nodes.items() if name not in rewound for step in node.steps)


def _rewound(nodes: dict[str, _Node]) -> set[str]:
    """The branches that leave the newest row's line with a prompt. Parallel tool calls leave it too, and count."""
    line: set[str] = set()
    name = max(reversed(nodes), key=lambda name: nodes[name].moment, default="")
    while name in nodes and name not in line:
        line.add(name)
        name = nodes[name].parent
    forks = {nodes[name].parent for name in line if nodes[name].is_prompt}
    if "" in forks and not any(node.parent for node in nodes.values()):
        return set()  # no tree at all
    rewound: set[str] = set()
    for name, node in nodes.items():
        if name not in line and (node.parent in rewound or (node.is_prompt and node.parent in forks)):
            rewound.add(name)
    return rewound


def _reply(row: Fields, calls: dict[str, Call]) -> Iterator[Step]:
    message, time = object_at(row, "message"), storage.time_of(row)
    if message.get("model") == "<synthetic>":  # the host's words, such as an API error
        return
    if text := text_at(message, "content"):
        yield Speech(AGENT, time, text)
    for block in objects_at(message, "content"):
        if block.get("type") == "text":
            yield Speech(AGENT, time, text_at(block, "text"))
        elif block.get("type") == "tool_use":
            name, given = text_at(block, "name"), object_at(block, "input")
            if name == "ExitPlanMode":
                yield Speech(AGENT, time, text_at(given, "plan"))
            call = Call(name, given, time, text_at(row, "cwd"))
            calls[text_at(block, "id")] = call
            yield call


def _results(row: Fields, calls: dict[str, Call]) -> Iterator[Step]:
    """A result settles its call. It has the user's words if they refused the call, or answered its questions."""
    for block in objects_at(object_at(row, "message"), "content"):
        if not (call := calls.get(text_at(block, "tool_use_id"))):
            continue
        if not block.get("is_error"):
            call.end("done")
        elif (output := storage.prose(block)).startswith(_REFUSED):
            call.end("refused")
            reason = output.partition(_REASON)[2].partition("\n\nNote: The user's")[0]
            yield Speech(HOST if reason.startswith(_CLARIFY) else USER, storage.time_of(row), reason)
        else:
            call.end("interrupted" if _INTERRUPTED in output[:100] else "failed", output)
        if call.name == "AskUserQuestion":
            result = object_at(row, "toolUseResult")
            for question, answer in object_at(result, "answers").items():
                notes = text_at(object_at(object_at(result, "annotations"), question), "notes")
                yield from answered(
                    call.time, question, [answer, notes * (notes not in str(answer))], storage.time_of(row)
                )


def _prompt(row: Fields, text: str) -> Iterator[Step]:
    time = storage.time_of(row)
    if text.startswith(_INTERRUPTED):
        yield Interruption()
        text = text.partition("]")[2]
    if text.startswith(_PLAN):  # the agent wrote it, in the conversation before
        yield Speech(AGENT, time, text.removeprefix(_PLAN).partition("\nIf you need specific details from before")[0])
    elif not _is_typed(row):
        yield Speech(HOST, time, text)
    elif text:
        command = _PROMPT_COMMAND.match(text)
        yield Speech(PARENT if row.get("isSidechain") else USER, time, " ".join(command.groups()) if command else text)


def _is_typed(row: Fields) -> bool:
    is_generated = row.get("isMeta") or row.get("isCompactSummary") or row.get("commandMode", "prompt") != "prompt"
    return not is_generated and object_at(row, "origin").get("kind", "human") == "human"


def _typed_meanwhile(row: Fields) -> Iterator[Step]:
    attachment = object_at(row, "attachment")
    if attachment.get("type") == "queued_command":
        speaker = USER if _is_typed(attachment) else HOST
        yield Speech(speaker, storage.time_of(row), storage.prose(attachment, "prompt"), interrupts=True)


def _delegated_edits(transcript: Transcript, row: Fields, calls: dict[str, Call]) -> Iterator[Step]:
    """Some versions echo a subagent's rows in its parent's file. They count where its own file is missing."""
    data = object_at(row, "data")
    if echo := object_at(data, "message"):
        for step in _reply({**row, **echo}, calls) if echo.get("type") == "assistant" else ():
            if isinstance(step, Call) and any(tools.changes(step)):
                own_file = transcript.path.with_suffix("") / "subagents" / f"agent-{text_at(data, 'agentId')}.jsonl"
                yield from () if os.path.exists(own_file) else (step,)
        yield from _results(echo, calls)


class _Queue:
    """Words typed while the agent works. Older versions record them nowhere else; newer ones do so once more."""

    def __init__(self) -> None:
        self._waiting: list[Speech] = []
        self._taken: list[Speech] = []

    def follow(self, row: Fields) -> Iterator[Step]:
        match row.get("operation"):
            case "enqueue":
                self._waiting.append(Speech(USER, storage.time_of(row), storage.prose(row), interrupts=True))
                yield self._waiting[-1]
            case "remove" if self._waiting:  # handed to the agent in mid-turn
                self._taken.append(self._waiting.pop(0))
            case "dequeue" if self._waiting:  # it becomes the next prompt
                self._waiting.pop(0).text = ""
            case "popAll":  # back into the editor
                while self._waiting:
                    self._waiting.pop().text = ""

    def drop_delivered(self, steps: list[Step]) -> None:
        for step in steps:
            if isinstance(step, Speech) and step.speaker != AGENT:
                for queued in (*self._taken, *self._waiting):
                    if queued.text == step.text:
                        queued.text = ""
