"""What a scripted, non-interactive client cannot be made to write: refusals, rewinds and older formats."""

import json
import sqlite3
from contextlib import closing

from memhooks.local.conversations.kept import REFUSED, Edit, Run
from tests.transcripts import START, edits, imported, only, runs, spoken, stamp, write_rows

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n same\n-old\n+new\n*** End Patch"


def codex(project, *rows):
    rows = [("session_meta", {"id": "talk", "cwd": str(project.root)}), *rows]
    timed = [{"timestamp": stamp(at), "type": kind, "payload": payload} for at, (kind, payload) in enumerate(rows)]
    write_rows(".codex/sessions/2026/05/28/rollout-talk.jsonl", timed)


def event(type, **fields):
    return "event_msg", {"type": type, **fields}


def item(type, **fields):
    return "response_item", {"type": type, **fields}


def database(path, schema, **tables):
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(schema)
        for table, rows in tables.items():
            db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def test_codex_before_it_had_items(project):
    codex(
        project,
        item("message", role="user", content=[{"text": "Injected instructions"}]),
        event("user_message", message="Speed it up"),
        item("custom_tool_call", name="apply_patch", call_id="1", input=PATCH),
        item("custom_tool_call_output", call_id="1", output="patch rejected by user"),
        event("user_message", message="Not like that"),
        item("function_call", name="shell", call_id="2", arguments=json.dumps({"command": ["bash", "-lc", "make"]})),
        item("function_call_output", call_id="2", output="Exit code: 2\nWall time: 1\nOutput:\nNo rule"),
        event("agent_message", message="It fails."),
        item("message", role="assistant", content=[{"text": "It fails."}]),
        event("user_message", message="Delete it all"),
        event("agent_message", message="Deleted."),
        event("thread_rolled_back", num_turns=1),
    )
    conversation = only(project)
    assert spoken(conversation) == ["user: Speed it up", "user!: Not like that", "agent: It fails."]
    assert (edits(conversation), runs(conversation)) == (
        [Edit("a.py", ["new"], ["old"], REFUSED)],
        [Run("make", "No rule")],
    )


def test_a_codex_call_that_is_recorded_twice_counts_once(project):
    change = {"type": "FileChange", "id": "1", "status": "completed", "changes": {"a.py": {"unified_diff": "+new"}}}
    codex(
        project,
        item("custom_tool_call", name="apply_patch", call_id="1", input=PATCH),
        event("item_completed", item=change),
        item("custom_tool_call_output", call_id="1", output="Success."),
    )
    assert edits(only(project)) == [Edit("a.py", ["new"])]


def test_a_format_that_gives_no_turns_is_named(project):
    codex(project, event("utterance", words="Speed it up"))
    conversations, [problem] = imported(project)
    assert not conversations
    assert "rollout-talk.jsonl: no turn could be read" in problem


def test_gemini_writes_again_and_rewinds(project, home):
    denied = [{"functionResponse": {"response": {"error": "[Operation Cancelled] Reason: User denied execution."}}}]
    call = {"name": "write_file", "args": {"file_path": "a.py", "content": "new"}, "status": "cancelled"}
    rows = [
        {"sessionId": "talk"},
        {"id": "1", "type": "user", "content": [{"text": "Speed it up"}, {"text": "<hook_context>a</hook_context>"}]},
        {"id": "2", "type": "gemini", "content": "Wri"},
        {"id": "2", "type": "gemini", "content": "Writing.", "toolCalls": [{**call, "result": denied}]},
        {"id": "3", "type": "user", "content": "Delete it all"},
        {"$rewindTo": "3"},
        {"id": "4", "type": "user", "content": "Not there"},
    ]
    write_rows(".gemini/tmp/shop/chats/session-1.jsonl", rows)
    (home / ".gemini/projects.json").write_text(json.dumps({"projects": {str(project.root): "shop"}}))
    conversation = only(project)
    assert spoken(conversation) == ["user: Speed it up", "agent: Writing.", "user!: Not there"]
    assert edits(conversation) == [Edit("a.py", ["new"], fate=REFUSED)]


def test_opencode_refuses_summarises_and_undoes(project, home):
    error = "The user rejected permission to use this specific tool call with the following feedback: Not there"
    said = [
        ({"role": "user"}, {"type": "text", "text": "Speed it up"}),
        ({"role": "assistant"}, {"type": "tool", "tool": "apply_patch", "state": {"input": {"patchText": PATCH}}}),
        ({"role": "assistant", "summary": True}, {"type": "text", "text": "What went before"}),
        ({"role": "user"}, {"type": "text", "text": "Delete it all"}),
    ]
    said[1][1]["state"]["error"] = error
    database(
        home / ".local/share/opencode/opencode.db",
        """CREATE TABLE session (id, parent_id, directory, revert, time_updated);
        CREATE TABLE message (id, session_id, time_created, data);
        CREATE TABLE part (id, message_id, session_id, time_updated, data)""",
        session=[("talk", None, str(project.root), '{"messageID": "3"}', START * 1000)],
        message=[(str(at), "talk", START * 1000, json.dumps(message)) for at, (message, _) in enumerate(said)],
        part=[(at, str(at), "talk", START * 1000, json.dumps(part)) for at, (_, part) in enumerate(said)],
    )
    conversation = only(project)
    assert spoken(conversation) == ["user: Speed it up", "user!: Not there"]
    assert edits(conversation) == [Edit("a.py", ["new"], ["old"], REFUSED)]


def test_hermes_compacts_undoes_and_is_steered(project, home):
    calls = json.dumps([{"id": "1", "function": {"name": "terminal", "arguments": '{"command": "make"}'}}])
    result = (
        '{"output": "No rule", "exit_code": 2}\n\n[OUT-OF-BAND USER MESSAGE]\nUse just\n[/OUT-OF-BAND USER MESSAGE]'
    )
    turn = [("user", "Speed it up", None, None), ("assistant", "", calls, None), ("tool", result, None, "1")]
    rows = [
        *((*row, 0, 1) for row in turn),
        ("assistant", "[CONTEXT COMPACTION] What went before", None, None, 1, 0),
        *((*row, 1, 0) for row in turn),
        ("user", "Speed it up", None, None, 1, 0),
        ("user", "Delete it all", None, None, 0, 0),
    ]
    database(
        home / ".hermes/state.db",
        """CREATE TABLE sessions (id, source, parent_session_id, cwd, git_branch);
        CREATE TABLE messages
        (id, session_id, timestamp, role, content, tool_calls, tool_call_id, active, compacted)""",
        sessions=[("talk", "cli", None, str(project.root), "main")],
        messages=[(at, "talk", START + (0, 1, 2, 3, 0, 1, 2, 4, 5)[at], *row) for at, row in enumerate(rows)],
    )
    conversation = only(project)
    assert (spoken(conversation), runs(conversation)) == (
        ["user: Speed it up", "user!: Use just", "user: Speed it up"],
        [Run("make", "No rule")],
    )


def test_copilot_has_its_subagents_in_the_same_file(project):
    rows = [
        {"type": "session.start", "data": {"context": {"cwd": str(project.root)}}},
        {"type": "user.message", "data": {"content": "Speed it up"}},
        {"type": "user.message", "data": {"content": "A skill's text", "source": "skill-lint"}},
        {"type": "user.message", "data": {"content": "Never use threads"}, "agentId": "a1"},
        {"type": "abort"},
        {"type": "user.message", "data": {"content": "Not like that"}},
    ]
    write_rows(".copilot/session-state/talk/events.jsonl", rows)
    assert spoken(only(project)) == ["user: Speed it up", "parent: Never use threads", "user!: Not like that"]


def test_a_damaged_database_is_named(project, home):
    (home / ".hermes").mkdir()
    (home / ".hermes/state.db").write_text("not a database" * 99)
    assert imported(project)[1] == [f"{home}/.hermes/state.db: file is not a database; passed over"]
