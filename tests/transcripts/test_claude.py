import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memhooks.local.conversations.kept import INTERRUPTED, REFUSED, Edit, Run
from memhooks.recall.render import HEADER
from tests.transcripts import Claude, edits, imported, only, runs, spoken

REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
KEY = "ghp_" + "a1B2" * 9


@pytest.fixture
def talk(project):
    return Claude(project.root).user("Speed it up")


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("A skill's instructions", {"isMeta": True}),
        ("What went before", {"isCompactSummary": True}),
        ("A job has ended", {"origin": {"kind": "task-notification"}}),
        ("<command-name>/model</command-name>\n<command-args></command-args>", {}),
        ("<local-command-stdout>Bye!</local-command-stdout>", {}),
        ("<bash-stdout>output</bash-stdout>", {}),
        ("/model", {}),
        ("<agent-notification>\n<status>completed</status>\n</agent-notification>\nRead its output file", {}),
        ("Stop hook feedback:\nGo on", {}),
        ("<task-notification>done</task-notification>", {}),
        ([{"type": "text", "text": "<system-reminder>Be brief</system-reminder>"}], {}),
        ("[SYSTEM NOTIFICATION - NOT USER INPUT]\nA build ended", {}),
        ('<cross-session-message from="ci">A build ended</cross-session-message>', {}),
        (f"{HEADER}\n\n1. abc, 2026-01-01\n> An old memory", {}),
    ],
)
def test_a_user_row_is_seldom_the_user(project, talk, content, fields):
    talk.user(content, **fields).call("Read", "the file's content", file_path="a.py").agent("Done.").save()
    assert spoken(only(project)) == ["user: Speed it up", "agent: Done."]


def test_the_words_around_a_pasted_pack_stay(project, talk):
    talk.user(f"What is this?\n{HEADER}\n\n1. abc\n> An old memory\nIt looks wrong.").save()
    assert spoken(only(project))[1] == "user: What is this?\n\nIt looks wrong."


@pytest.mark.parametrize("forms", ["queue", "attachment", "queue attachment"])
def test_words_typed_while_a_tool_runs_are_taken_once(project, talk, forms):
    talk.agent("Using threads.")
    if "queue" in forms:
        talk.queue("enqueue", "no threads").queue("remove").agent("One moment.")
    if "attachment" in forms:
        talk.row("attachment", attachment={"type": "queued_command", "prompt": "no threads"})
    talk.save()
    assert [line for line in spoken(only(project)) if "no threads" in line] == ["user!: no threads"]


def test_queued_words_that_became_a_prompt_or_were_taken_back(project, talk):
    talk.queue("enqueue", "half a thou").queue("popAll").queue("enqueue", "then test").agent("Done.")
    talk.queue("dequeue").user("then test").save()
    assert spoken(only(project)) == ["user: Speed it up", "agent: Done.", "user: then test"]


def test_a_task_that_the_host_queued_is_not_the_users_word(project, talk):
    record = '{"task_id":"a1","tool_use_id":"toolu_1","description":"Run the tests","task_type":"local_agent"}'
    talk.agent("Using threads.").queue("enqueue", record).queue("enqueue", "no threads").queue("enqueue", record)
    talk.queue("remove").queue("remove").agent("Right.").save()
    assert spoken(only(project))[1:] == ["agent: Using threads.", "user!: no threads", "agent: Right."]


@pytest.mark.parametrize("tag", ["think", "thinking"])
def test_reasoning_that_opens_the_agents_prose_is_left_out(project, talk, tag):
    mention = f"The parser drops <{tag}>this</{tag}> too."
    talk.agent(f"<{tag}>\nThreads, or not?\n</{tag}>\n\n{mention}").agent(f"<{tag}>All done?</{tag}>").save()
    assert spoken(only(project))[1:] == [f"agent: {mention}"]


def test_refused_interrupted_and_failed_edits(project, talk):
    talk.call("Edit", f"{REFUSAL}not threads", is_error=True, file_path="a.py", old_string="a\nb", new_string="a\n  c")
    talk.call("Edit", "String not found", is_error=True, file_path="a.py", old_string="x", new_string="y")
    talk.call("Write", None, file_path="b.py", content="d\n").user("[Request interrupted by user]").user("not there")
    talk.call("MultiEdit", file_path=f"{project.root}/c.py", edits=[{"old_string": "e", "new_string": "f"}])
    talk.call("Write", file_path="/elsewhere/d.py", content="g").save()
    conversation = only(project)
    assert spoken(conversation)[1:] == ["user!: not threads", "user!: not there"]
    expected = [Edit("a.py", ["c"], ["b"], REFUSED), Edit("b.py", ["d"], [], INTERRUPTED), Edit("c.py", ["f"], ["e"])]
    assert edits(conversation) == expected


def test_the_hosts_words_for_a_question_that_was_put_aside_are_not_the_users(project, talk):
    notice = "The user wants to clarify these questions.\n    Start by asking them what they would like to clarify."
    talk.call("AskUserQuestion", f"{REFUSAL}{notice}", is_error=True).user("neither of those").save()
    assert spoken(only(project))[1:] == ["user!: neither of those"]


def test_only_commands_that_failed_and_their_next_pass_are_kept(project, talk):
    output = "Exit code 1\n" + "fine\n" * 99 + "ImportError: no walrus\n" + "fine\n" * 99
    talk.call("Bash", "a listing", command="ls").call("Bash", output, is_error=True, command="make")
    talk.call("Bash", command="cd src && cat >> w.py <<'E'\nimport walrus\nE")
    talk.call("Bash", command="make").call("Bash", command="make").save()
    conversation = only(project)
    assert runs(conversation) == [Run("make", "ImportError: no walrus"), Run("make")]
    assert conversation.turns[2].edits == [Edit("src/w.py", ["import walrus"])]


def test_a_plan_is_the_agents_and_an_answer_is_the_users(project):
    talk = Claude(project.root).user("Implement the following plan:\n\nUse a queue.").call("AskUserQuestion")
    talk.rows[-1]["toolUseResult"] = {"answers": {"Which one?": "SQLite"}}
    talk.save()
    assert spoken(only(project)) == ["agent: Use a queue.", "agent: Which one?", "user: SQLite"]


def test_a_note_on_an_answer_is_kept_once(project, talk):
    notes = {"Which one?": {"notes": "ops run no other"}, "Where?": {"notes": "In var"}}
    answers = {"Which one?": "SQLite", "Where?": "In var", "When?": ""}
    talk.call("AskUserQuestion").rows[-1]["toolUseResult"] = {"answers": answers, "annotations": notes}
    talk.save()
    said = ["agent: Which one?", "user: SQLite\nops run no other", "agent: Where?", "user: In var"]
    assert spoken(only(project))[1:] == said


def test_rewound_turns_are_left_out_though_they_come_last_and_lie_before_a_compaction(project, talk):
    fork = talk.agent("How?").last
    talk.user("With threads").agent("Threads it is.")
    rewound, talk.last = talk.rows[-2:], fork
    talk.user("With a cache").row("system", parentUuid=None, logicalParentUuid=talk.last).agent("Cached.")
    talk.rows = [row for row in talk.rows if row not in rewound] + rewound
    talk.save()
    assert spoken(only(project)) == ["user: Speed it up", "agent: How?", "user: With a cache", "agent: Cached."]


def test_parallel_calls_repeated_rows_and_a_missing_parent_lose_and_double_nothing(project, talk):
    fork = talk.agent("First part.").last
    talk.call("Write", file_path="a.py", content="a").last = fork
    talk.agent("Second part.").user("Go on", parentUuid="missing").agent("Done.")
    talk.rows += talk.rows[:4]
    talk.save()
    conversation = only(project)
    assert spoken(conversation)[1:] == ["agent: First part.", "agent: Second part.", "user: Go on", "agent: Done."]
    assert edits(conversation) == [Edit("a.py", ["a"])]


@pytest.mark.parametrize("place", ["-any-name/talk/subagents/agent-a1", "-any-name/agent-a1"])
def test_a_subagents_user_is_its_parent(project, talk, place):
    talk.save()
    Claude(project.root).user("Never use threads", isSidechain=True).agent("Done.", isSidechain=True).save(place)
    subagent = imported(project)[0]["talk.a1"]
    assert (subagent.parent, spoken(subagent)) == ("talk", ["parent: Never use threads", "agent: Done."])


def test_a_subagents_edits_count_once_where_its_rows_are_echoed(project, talk):
    subagent = Claude(project.root).user("Write it", isSidechain=True).call("Write", file_path="a.py", content="a")
    for row in subagent.rows:
        talk.row("progress", data={"type": "agent_progress", "agentId": "a1", "message": row})
    talk.save()
    assert (spoken(only(project)), edits(only(project))) == (["user: Speed it up"], [Edit("a.py", ["a"])])
    subagent.save("-any-name/talk/subagents/agent-a1")
    talk.agent("Done.").save()
    assert [edit for one in imported(project)[0].values() for edit in edits(one)] == [Edit("a.py", ["a"])]


def test_nothing_secret_is_kept_and_any_text_can_be(project, talk, home):
    talk.user(f"Try {KEY} <private>for Quokka</private> 語 \ud83d").agent(f"I tried {KEY}.")
    talk.call("Write", file_path="a.py", content=f"token = '{KEY}'").call("Write", file_path=".env", content="A=Quokka")
    talk.call("Bash", f"Error: {KEY} is refused", is_error=True, command=f"login {KEY}")
    talk.call("Bash", "Quokka", command="whoami").save()
    only(project)
    [text] = [path.read_text() for path in (home / ".local").rglob("claude-talk.jsonl")]
    assert (text.count("[redacted]"), KEY[:9] in text, "Quokka" in text, "語" in text) == (5, False, False, True)


JUNK = st.sampled_from([None, 7, -1e99, "", "\0", "~nobody", "/", "9999-99", [], [3, {}], {}, {"type": []}, True])


def holders(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from holders(item)


@settings(max_examples=60)
@given(data=st.data())
def test_a_field_of_the_wrong_kind_stops_no_import(project, data):
    talk = Claude(project.root).user("Speed it up").call("Edit", file_path="a.py", old_string="a", new_string="b")
    talk.call("Bash", "Error", is_error=True, command="cat a.py", workdir="src").queue("enqueue", "no").agent("Done.")
    for _ in range(3):
        holder, key = data.draw(st.sampled_from([*holders(talk.rows)]))
        holder[key] = data.draw(JUNK.map(lambda junk: junk.copy() if isinstance(junk, list | dict) else junk))
    talk.save()
    Claude(project.root, "sound", start=99).user("Another task").save()
    assert "sound" in imported(project)[0]


@pytest.mark.parametrize("name", ["prod.env", ".envrc", "a/.npmrc", "secrets.yml", "prod.tfvars", "id_rsa"])
def test_no_line_of_a_file_for_secrets_is_kept(project, talk, name):
    talk.call("Write", file_path=name, content="a = quokka").call("Write", file_path="secrets.py", content="b").save()
    assert edits(only(project)) == [Edit(name), Edit("secrets.py", ["b"])]
