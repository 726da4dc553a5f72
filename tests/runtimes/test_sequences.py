"""What a runtime can only tell from several payloads in a row."""

import json
import time

import pytest

from memhooks.runtimes import claude, codex, gemini, hermes, memos
from tests.runtimes.support import payload, told


def announce(tree, task, call, kind="general-purpose"):
    given = {"prompt": task, "subagent_type": kind}
    assert claude.read(payload("claude/PreToolUse-Agent", tree, tool_input=given, tool_use_id=call)) is None


def start(tree, agent, kind="general-purpose"):
    return claude.read(payload("claude/SubagentStart", tree, agent_id=agent, agent_type=kind))


def test_a_claude_subagent_starts_with_its_task(tree):
    announce(tree, "Explain src/a.py <private>now</private>", "1")
    announce(tree, "Review the diff", "2", kind="reviewer")
    event = start(tree, "a")
    assert (event.agent, event.role, event.prompt) == ("a", "general-purpose", "Explain src/a.py […]")
    assert told(event.targets, tree) == "mention src/a.py"
    assert start(tree, "b", kind="reviewer").prompt == "Review the diff"


def test_parallel_subagents_get_their_own_tasks_at_their_first_read(tree, tmp_path):
    announce(tree, "first", "1")
    announce(tree, "second", "2")
    assert [start(tree, "b").prompt, start(tree, "a").prompt] == ["", ""]
    transcript = tmp_path / "talk/subagents/agent-b.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text(json.dumps({"message": {"role": "user", "content": "second"}}) + "\n{}\n")
    read = payload("claude/PostToolUse-Read-subagent", tree, agent_id="b", transcript_path=f"{tmp_path}/talk.jsonl")
    assert [(event.moment, event.prompt) for event in map(claude.read, [read, read])] == [
        ("subagent", "second"),
        ("tool", ""),
    ]


@pytest.mark.parametrize("so_far", [None, "", '{"message": {"role": "user", "cont'])
def test_a_task_stays_owed_until_the_transcript_is_written(tree, tmp_path, so_far):
    announce(tree, "first", "1")
    announce(tree, "second", "2")
    start(tree, "b")
    transcript = tmp_path / "talk/subagents/agent-b.jsonl"
    transcript.parent.mkdir(parents=True)
    if so_far is not None:
        transcript.write_text(so_far)
    read = payload("claude/PostToolUse-Read-subagent", tree, agent_id="b", transcript_path=f"{tmp_path}/talk.jsonl")
    early = claude.read(read)
    transcript.write_text(json.dumps({"message": {"role": "user", "content": "second"}}) + "\n")
    events = [early, claude.read(read), claude.read(read)]
    assert [(event.moment, event.prompt) for event in events] == [("tool", ""), ("subagent", "second"), ("tool", "")]


def test_a_task_that_never_started_expires(tree, monkeypatch):
    announce(tree, "refused", "1")
    later = time.time() + 600
    monkeypatch.setattr(time, "time", lambda: later)
    announce(tree, "wanted", "2")
    assert start(tree, "a").prompt == "wanted"


def test_a_subagent_is_served_without_a_cache_folder(tree, home):
    (home / ".cache").write_text("")
    announce(tree, "task", "1")
    assert start(tree, "a").moment == "subagent"


def test_a_background_task_report_is_no_prompt(tree):
    assert claude.read(payload("claude/UserPromptSubmit", tree, prompt="<task-notification>\n<task-id>")) is None


def test_a_codex_subagent_starts_with_its_task(tree):
    started = payload("codex/SubagentStart", tree)
    spawn = {"hook_event_name": "PreToolUse", "tool_name": "collaborationspawn_agent", "tool_input": {"message": "go"}}
    codex.read({**started, **spawn})
    assert codex.read(started).prompt == "go"


def test_hermes_paths_follow_a_cd_that_counts_once(tree):
    (tree / "src/src").mkdir()
    for _ in range(2):
        event = hermes.read(payload("hermes/post_tool_call-terminal", tree))
        assert told(event.targets, tree) == "search src; read src/a.py"
    after = payload("hermes/post_tool_call-read_file-after-cd", tree)
    assert told(hermes.read(after).targets, tree) == "read src/b.py"
    assert told(hermes.read({**after, "session_id": "other"}).targets, tree) == "read b.py"


def test_hermes_shows_what_the_conversation_holds(tree):
    sent = payload("hermes/pre_llm_call-second-turn", tree)
    sent["extra"]["conversation_history"].append({"role": "tool", "content": json.dumps({"memhooks": 'a "b"\nc'})})
    context = hermes.read(sent).context
    assert all(text in context for text in ("MARK0_pre_llm_call__", "def one()", 'a "b"\nc'))


def test_the_background_review_of_hermes_is_passed_over(tree):
    sent = payload("hermes/pre_llm_call", tree)
    sent["extra"]["user_message"] = "Review the conversation above and update the skill library."
    assert hermes.read(sent) is None


def test_a_new_hermes_summary_is_a_compaction_once(tree):
    sent = payload("hermes/pre_llm_call-second-turn", tree)
    sent["extra"]["conversation_history"][0] = {"role": "user", "content": "[CONTEXT COMPACTION — REFERENCE ONLY] x"}
    assert [hermes.read(sent).moment for _ in range(2)] == ["after_compaction", "prompt"]


def test_attached_files_are_no_part_of_a_prompt(tree):
    sent = payload("hermes/pre_llm_call", tree)
    sent["extra"]["user_message"] = "fix @file:src/a.py:5-6\n\n--- Attached Context ---\n\nsee src/b.py"
    event = hermes.read(sent)
    assert (event.prompt, told(event.targets, tree)) == ("fix @src/a.py:5-6", "mention src/a.py:5-6")
    prompt = "fix @src/a.py\n--- Content from referenced files ---\nsee src/b.py"
    assert gemini.read(payload("gemini/BeforeAgent", tree, prompt=prompt)).prompt == "fix @src/a.py"


def test_other_hermes_tools_are_judged_by_their_names(tree):
    def targets_of(tool, path):
        event = hermes.read(payload("hermes/post_tool_call-read_file", tree, tool_name=tool, tool_input={"path": path}))
        return event and told(event.targets, tree)

    assert targets_of("mcp_files_edit_file", "src/a.py") == "edit src/a.py"
    assert targets_of("credit_report", "src/a.py") == "read src/a.py"
    assert targets_of("create_page", "wiki/home") is None


def test_a_failed_hermes_edit_is_marked(tree):
    sent = payload("hermes/post_tool_call-patch", tree)
    sent["extra"]["result"] = '{"success": false, "error": "Could not find a match"}'
    assert hermes.read(sent).failed


def test_a_gemini_prompt_loses_the_text_of_start_hooks(tree):
    assert gemini.read(payload("gemini/BeforeAgent", tree)).prompt == "Fix two() in src/a.py"


def test_a_new_gemini_summary_is_a_compaction_once(tree, tmp_path):
    transcript = tmp_path / "chat.jsonl"
    sent = payload("gemini/BeforeAgent", tree, transcript_path=str(transcript))
    thanks = "Got it. Thanks for the additional context!"
    moments = []
    for texts in (["hello", json.dumps({"text": thanks})], ["one summary", thanks], ["more"], ["another", thanks]):
        with transcript.open("a") as file:
            file.writelines(json.dumps({"content": [{"text": text}]}, separators=(",", ":")) + "\n" for text in texts)
        moments.append(gemini.read(sent).moment)
    assert moments == ["prompt", "after_compaction", "prompt", "after_compaction"]


def test_gemini_drops_text_after_a_tool_error(tree):
    event = gemini.read(payload("gemini/AfterTool-read_file", tree, tool_response={"error": {"message": "no"}}))
    assert (event.failed, event.can_inject) == (True, False)


def test_calls_inside_invoke_agent_are_the_subagents(tree):
    call = {"tool_name": "invoke_agent", "tool_input": {"agent_name": "generalist", "prompt": "look"}}
    read = payload("gemini/AfterTool-read_file", tree)
    started = gemini.read(payload("gemini/BeforeTool-replace", tree, **call))
    reply = json.loads(gemini.reply(started, "pack"))
    arguments = {"agent_name": "generalist", "prompt": "look\n\npack"}
    assert reply == {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": arguments}}
    assert gemini.read(read).agent == started.agent != ""
    gemini.read({**read, **call})
    assert gemini.read(read).agent == ""


def test_what_is_carried_stays_bounded(home):
    for number in range(450):
        memos.put(f"key {number}", number)
    assert len(list((home / ".cache/memhooks/carried").iterdir())) <= 200
    assert memos.get("key 449") == 449
