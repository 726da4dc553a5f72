"""What a scripted, non-interactive client cannot be made to write: refusals, answers, rewinds, older formats."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from memhooks.local.conversations.kept import INTERRUPTED, REFUSED, Edit, Run
from tests.transcripts import START, edits, imported, only, runs, spoken, stamp, write_rows

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n same\n-old\n+new\n*** End Patch"
QUESTION, ANSWER = "Threads, or one connection?", "No threads: the vendor bans them"
QUESTIONS = [{"id": "skipped", "question": "How many retries?"}, {"id": "way", "question": QUESTION}]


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


def gemini(project, home, *rows):
    write_rows(".gemini/tmp/shop/chats/session-1.jsonl", [{"sessionId": "talk"}, *rows])
    (home / ".gemini/projects.json").write_text(json.dumps({"projects": {str(project.root): "shop"}}))


def opencode(project, home, said, revert=None):
    database(
        home / ".local/share/opencode/opencode.db",
        """CREATE TABLE session (id, parent_id, directory, revert, time_updated);
        CREATE TABLE message (id, session_id, time_created, data);
        CREATE TABLE part (id, message_id, session_id, time_updated, data)""",
        session=[("talk", None, str(project.root), revert, START * 1000)],
        message=[(str(at), "talk", START * 1000, json.dumps(message)) for at, (message, _) in enumerate(said)],
        part=[(at, str(at), "talk", START * 1000, json.dumps(part)) for at, (_, part) in enumerate(said)],
    )


def hermes(project, home, rows, seconds):
    database(
        home / ".hermes/state.db",
        """CREATE TABLE sessions (id, source, parent_session_id, cwd, git_branch);
        CREATE TABLE messages
        (id, session_id, timestamp, role, content, tool_calls, tool_call_id, active, compacted)""",
        sessions=[("talk", "cli", None, str(project.root), "main")],
        messages=[(at, "talk", START + seconds[at], *row) for at, row in enumerate(rows)],
    )


def copilot(project, *rows):
    start = {"type": "session.start", "data": {"context": {"cwd": str(project.root)}}}
    write_rows(".copilot/session-state/talk/events.jsonl", [start, *rows])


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


@pytest.mark.parametrize("quote", [json.dumps, repr, lambda text: "`" + re.sub(r"[`\\]", r"\\\g<0>", text) + "`"])
def test_a_patch_that_was_stopped_is_read_from_codexs_script(project, quote):
    line = r"""say("é\n", '`')"""
    literal = quote(PATCH.replace("+new", f"+{line}"))
    first = {"type": "FileChange", "id": "e1", "status": "completed", "changes": {"b.py": {"unified_diff": "+new"}}}
    script = "".join(f"await tools.apply_patch({one});" for one in (literal.replace("a.py", "b.py"), literal))
    codex(
        project,
        item("custom_tool_call", name="exec", call_id="1", input=script),
        event("item_completed", item=first),
        item("custom_tool_call_output", call_id="1", output="aborted by user after 3.0s"),
        event("turn_aborted", reason="interrupted"),
    )
    assert edits(only(project)) == [Edit("b.py", ["new"]), Edit("a.py", [line], ["old"], INTERRUPTED)]


def test_a_format_that_gives_no_turns_is_named(project):
    codex(project, event("utterance", words="Speed it up"))
    conversations, [problem] = imported(project)
    assert not conversations
    assert "rollout-talk.jsonl: no turn could be read" in problem


def test_gemini_writes_again_and_rewinds(project, home):
    denied = [{"functionResponse": {"response": {"error": "[Operation Cancelled] Reason: User denied execution."}}}]
    call = {"name": "write_file", "args": {"file_path": "a.py", "content": "new"}, "status": "cancelled"}
    rows = [
        {"id": "1", "type": "user", "content": [{"text": "Speed it up"}, {"text": "<hook_context>a</hook_context>"}]},
        {"id": "2", "type": "gemini", "content": "Wri"},
        {"id": "2", "type": "gemini", "content": "Writing.", "toolCalls": [{**call, "result": denied}]},
        {"id": "2a", "type": "gemini", "content": "[The previous response was interrupted before it completed.]"},
        {"id": "3", "type": "user", "content": "Delete it all"},
        {"$rewindTo": "3"},
        {"id": "4", "type": "user", "content": "Not there"},
    ]
    gemini(project, home, *rows)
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
    opencode(project, home, said, revert='{"messageID": "3"}')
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
    hermes(project, home, rows, seconds=(0, 1, 2, 3, 0, 1, 2, 4, 5))
    conversation = only(project)
    assert (spoken(conversation), runs(conversation)) == (
        ["user: Speed it up", "user!: Use just", "user: Speed it up"],
        [Run("make", "No rule")],
    )


def test_copilot_has_its_subagents_in_the_same_file(project):
    rows = [
        {"type": "user.message", "data": {"content": "Speed it up"}},
        {"type": "user.message", "data": {"content": "A skill's text", "source": "skill-lint"}},
        {"type": "user.message", "data": {"content": "Never use threads"}, "agentId": "a1"},
        {"type": "abort"},
        {"type": "user.message", "data": {"content": "Not like that"}},
    ]
    copilot(project, *rows)
    assert spoken(only(project)) == ["user: Speed it up", "parent: Never use threads", "user!: Not like that"]


def test_codex_keeps_an_answer_and_a_plan(project):
    answers = {"skipped": {"answers": []}, "way": {"answers": ["None of the above", f"user_note: {ANSWER}"]}}
    late = json.dumps([{"answer": "Postgres", "question": "Which queue?", "questionItemId": "1"}])
    tag = "send_user_message_question_reply"
    codex(
        project,
        item("function_call", name="request_user_input", call_id="1", arguments=json.dumps({"questions": QUESTIONS})),
        item("function_call_output", call_id="1", output=json.dumps({"answers": answers})),
        event("item_completed", item={"type": "Plan", "text": "Use one connection."}),
        event("item_completed", item={"type": "UserMessage", "content": [{"text": f"<{tag}>\n{late}\n</{tag}>"}]}),
    )
    assert spoken(only(project)) == [
        f"agent: {QUESTION}",
        f"user: None of the above\n{ANSWER}",
        "agent: Use one connection.",
        "agent: Which queue?",
        "user: Postgres",
    ]


def test_codex_keeps_no_secret_answer_and_rewinds_past_an_answer(project):
    def asked(id, answer, **fields):
        questions = [{"id": "way", "question": QUESTION, **fields}]
        yield item(
            "function_call", name="request_user_input", call_id=id, arguments=json.dumps({"questions": questions})
        )
        yield item("function_call_output", call_id=id, output=json.dumps({"answers": {"way": {"answers": [answer]}}}))

    codex(
        project,
        event("user_message", message="Speed it up"),
        *asked("1", "tulip walrus", isSecret=True),
        event("user_message", message="Delete it all"),
        *asked("2", ANSWER),
        event("thread_rolled_back", num_turns=1),
        event("user_message", message="Delete half"),
        event("thread_rolled_back", num_turns=1),
    )
    assert spoken(only(project)) == ["user: Speed it up"]


def test_codex_follows_a_long_command_through_its_polls(project):
    def ran(id, name, head, printed, **given):
        yield item("function_call", name=name, call_id=id, arguments=json.dumps(given))
        yield item("function_call_output", call_id=id, output=f"Wall time: 30 seconds\n{head}\nOutput:\n{printed}")

    codex(
        project,
        *ran("1", "exec_command", "Process running with session ID 71", "", cmd="make"),
        *ran("2", "write_stdin", "Process running with session ID 71", "error: no walrus\n", session_id=71),
        *ran("3", "write_stdin", "Process exited with code 2", "Stop.\n", session_id=71),
        *ran("4", "exec_command", "Process running with session ID 72", "", cmd="make"),
        *ran("5", "write_stdin", "write_stdin failed: stdin is closed", "", session_id=72),
        *ran("6", "write_stdin", "Process exited with code 0", "", session_id=72),
        *ran("7", "exec_command", "Process running with session ID 73", "Listening\n", cmd="serve"),
        *ran("8", "write_stdin", "Process exited with code 130", "^C\n", session_id=73),
    )
    assert runs(only(project)) == [Run("make", "error: no walrus"), Run("make")]


def test_gemini_keeps_an_answer_and_what_was_said_against_a_plan(project, home):
    def made(name, output, **given):
        result = [{"functionResponse": {"response": {"output": output}}}]
        return {"name": name, "args": given, "status": "success", "result": result}

    calls = [
        made("ask_user", "User dismissed ask_user dialog without answering.", questions=QUESTIONS),
        made("ask_user", json.dumps({"answers": {"1": ANSWER}}), questions=QUESTIONS),
        made("exit_plan_mode", "Plan rejected. User feedback: Keep the flag\n\nThe plan is stored at: plan.md"),
    ]
    gemini(project, home, {"id": "1", "type": "gemini", "content": "", "toolCalls": calls})
    assert spoken(only(project)) == [f"agent: {QUESTION}", f"user: {ANSWER}", "user!: Keep the flag"]


@pytest.mark.parametrize("answers", [[[], ["Two", ANSWER]], [None, f"Two\n{ANSWER}"]])
def test_opencode_keeps_an_answer(project, home, answers):
    state = {"status": "completed", "input": {"questions": QUESTIONS}, "metadata": {"answers": answers}}
    opencode(project, home, [({"role": "assistant"}, {"type": "tool", "tool": "question", "state": state})])
    assert spoken(only(project)) == [f"agent: {QUESTION}", f"user: Two\n{ANSWER}"]


def test_hermes_keeps_an_answer_but_not_its_own_words_for_none(project, home):
    silences = ["The user did not provide a response within the time limit. Go on.", "[user did not respond within 9m]"]
    rows = []
    for id, response in enumerate([*silences, "[1, 2, 4]", ["Two", ANSWER]]):
        calls = json.dumps([{"id": str(id), "function": {"name": "clarify", "arguments": "{}"}}])
        result = json.dumps({"question": QUESTION, "user_response": response})
        rows += [("assistant", "", calls, None, 1, 0), ("tool", result, None, str(id), 1, 0)]
    hermes(project, home, rows, seconds=range(len(rows)))
    asked = f"agent: {QUESTION}"
    assert spoken(only(project)) == [asked, "user: [1, 2, 4]", asked, f"user: Two\n{ANSWER}"]


@pytest.mark.parametrize(("field", "opening"), [("message", "User responded: "), ("question", "User selected: ")])
def test_copilot_keeps_an_answer(project, field, opening):
    def made(id, name, content):
        start = {"toolCallId": id, "toolName": name, "arguments": {field: QUESTION}}
        yield {"type": "tool.execution_start", "data": start}
        end = {"toolCallId": id, "success": True, "result": {"content": content}}
        yield {"type": "tool.execution_complete", "data": end}

    copilot(
        project,
        *made("1", "ask_user", "User accepted but provided no values."),
        *made("2", "view", f"{opening}a line of a log"),
        *made("3", "ask_user", f"{opening}The user is not available to respond and will review your work later."),
        *made("4", "ask_user", opening + ANSWER),
    )
    assert spoken(only(project)) == [f"agent: {QUESTION}", f"user: {ANSWER}"]


def test_a_damaged_database_is_named(project, home):
    (home / ".hermes").mkdir()
    (home / ".hermes/state.db").write_text("not a database" * 99)
    assert imported(project)[1] == [f"{home}/.hermes/state.db: file is not a database; passed over"]
