"""Summaries of conversations, through the real commands and hooks. Only the language model is a stand-in."""

import json
import os
import stat
import subprocess
import threading
import time
from pathlib import Path

import pytest

from examples.agent import Agent
from examples.talk import conversation_of
from memhooks.core import jobs
from memhooks.core.locks import is_held
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
from tests.hook.test_idle import LIBRARIES, probe
from tests.store import settle
from tests.store.chat_model import ChatModel
from tests.support import MEMHOOKS, write_config

ID = "2e84a70f-fe06-446f-bd26-94b6cc13f4e8"
TALK = """
U: the report job dies around two at night, have a look
A: Reading the job now.
read app/report.py
A: The clock jumps an hour in March, so that minute does not exist.
A: Done.
edit app/report.py: start = datetime.now(UTC)
U: ok
"""
EVIDENCE = "The clock jumps an hour in March"
# None of these words is in the conversation.
PROMPT = "daylight saving breaks the scheduler"
OBSERVATION = {
    "type": "Discovery",
    "title": "Daylight saving breaks the scheduler",
    "files": ["app/report.py", "app/invented.py"],
    "facts": [
        {"quote": '"the clock jumps  an hour in March."', "text": "Local time has a quokka gap."},
        {"quote": "we agreed to buy a second server", "text": "Made up."},
        {"quote": "the", "text": "Too little to go by."},
    ],
}
UNFOUNDED = {"type": "fix", "title": "Invented", "facts": [{"quote": "nobody ever said this", "text": "Made up."}]}
REPLY = {
    "headline": "Nightly crash traced to a time zone",
    "summary": "The quokka report crashed, and now uses UTC.",
    "observations": [UNFOUNDED, {"type": "gossip"}, OBSERVATION],
}
LONG = "".join(f"U: step {number}: {'please go on. ' * 30}\nA: {'Going on. ' * 40}\n" for number in range(30))


@pytest.fixture
def app(project):
    project.commit("wip", {"app/report.py": "1\n", "MEMHOOKS.md": "---\n---\n"}, date="2020-01-01T00:00:00Z")
    configure("")
    return project


@pytest.fixture
def serve():
    started = []

    def start(answer=REPLY, settings="", own=""):
        """The first is named in the config."""
        started.append(ChatModel(answer))
        if len(started) == 1:
            configure(settings + started[0].table() + own)
        return started[-1]

    yield start
    for model in started:
        model.stop()


def configure(text):
    write_config(f"[defaults]\ndeadline = 30\n{text}")


def keep(project, script=TALK, id=ID, days_ago=9):
    conversation = conversation_of(script, id, days_ago)
    for number, turn in enumerate(conversation.turns):  # the same each time, as in a transcript that grows
        turn.time = conversation.started // 86_400 * 86_400 + number
    return Path(kept.save(find_repo(str(project.root)), conversation))


def shown(project, id):
    return project.json("show", id)["memories"][0]


def summary_of(file):
    return Path(f"{file}{kept.SUMMARY}")


def findings(project):
    checks = project.json("doctor", status=None)["checks"]
    return "\n".join(f"{one['status']}: {one['message']}" for one in checks if one["topic"] in ("summaries", "config"))


def wait_for(condition):
    give_up = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.05)


def test_only_what_the_turns_bear_out_is_kept_and_it_is_marked_and_cited(app, serve):
    file, _ = keep(app), serve(f"<think>{{}}</think>Here:\n```json\n{json.dumps(REPLY)}\n```")
    before = file.read_bytes()
    assert f"{ID}#summary  [model-written, 1 observation] Nightly" in app.run("summarise").stdout
    summary, observation = shown(app, "2e84a70f#summary"), shown(app, f"{ID}#o1")
    assert summary["status"] == observation["status"] == "model-written by toy"
    assert (observation["type"], observation["tags"]) == ("observation", ["discovery"])
    assert observation["paths"] == ["app/report.py"]
    assert f'- Local time has a quokka gap.\n  turn 3: "{EVIDENCE}"\nModel-written' in observation["text"]
    assert not any(word in summary_of(file).read_text() for word in ("Made up", "Too little", "Invented", "invented"))
    cited = shown(app, observation["text"].split()[-1])["text"]
    assert cited == f"Agent: {EVIDENCE}, so that minute does not exist.\n[…]\nUser: ok"
    assert shown(app, summary["text"].split()[-1])["text"] == shown(app, ID)["text"]
    assert file.read_bytes() == before
    assert json.loads(summary_of(file).read_text())["version"] == 1
    assert os.name == "nt" or stat.S_IMODE(summary_of(file).stat().st_mode) == 0o600
    for wrong in ("t99", "t", "t1-", "o2", "sum"):
        assert "no memory has the id" in app.run("show", f"{ID}#{wrong}", status=1).stderr


def test_an_observations_words_bring_the_verbatim_turns_and_never_itself(app, serve):
    keep(app), serve()
    assert EVIDENCE not in Agent(app.root).prompt(PROMPT) + app.run("search", PROMPT, status=None).stdout
    app.run("summarise")
    given = Agent(app.root).prompt(PROMPT)
    assert f"> Agent: {EVIDENCE}" in given
    assert f"cited by the model-written {ID}#o1" in given
    assert "quokka" not in given
    assert EVIDENCE in app.run("recall", "--prompt", PROMPT).stdout
    assert EVIDENCE not in Agent(app.root).prompt("add a saving throw to the dice roller and document it")
    assert [one["type"] for one in app.json("search", PROMPT)["memories"]] == ["conversation", "observation"]
    assert [one["id"] for one in app.json("search", "--type", "summary", "zone")["memories"]] == [f"{ID}#summary"]
    assert [one["id"] for one in app.json("search", "--type", "observation")["memories"]] == [f"{ID}#o1"]
    agent = Agent(app.root)
    assert not probe(agent, agent.payload("UserPromptSubmit", prompt=PROMPT))[1].intersection(LIBRARIES)
    app.run("mute", f"{ID}#o1")
    assert EVIDENCE not in Agent(app.root).prompt(PROMPT)


def test_an_excerpt_that_holds_the_evidence_comes_once_with_its_rejection(app, serve):
    keep(app, f"U: fix the job\nA: {EVIDENCE}. I'll skip that day.\nU: no, never skip a day, because audit needs it")
    serve()
    app.run("summarise")
    given = Agent(app.root).prompt(f"{PROMPT} when the clock jumps in March")
    assert (given.count(EVIDENCE), given.count("never skip a day"), given.count(f"{ID}#1,")) == (1, 1, 1)


PRICING = """
U: write the copy for the pricing page
A: Here is a draft. Somebody with a minute left could send ten hours, so I'd cap the overrun at 90 minutes.
U: hm
A: The footnote is in too.
U: is the logo blurry?
A: It was, so I've swapped it.
U: extra charges scare people off, what do you reckon?
A: Then the copy names none.
"""
PIECES = ("cap the overrun at 90 minutes", "extra charges scare people off")
TRIALS = "U: who sent the audiobooks?\nA: Nine trial accounts.\nU: those get a hard stop then, ok?\nA: Ok."


def deciding(quotes, files=("app/quota.py",), type="decision"):
    facts = [{"quote": quote, "text": "A quokka rule on spillover."} for quote in quotes]
    return REPLY | {"observations": [{"type": type, "title": "Quokka", "files": files, "facts": facts}]}


@pytest.fixture
def quota(app):
    app.write("app/quota.py", "def allows(used, size):\n    return used + size <= LIMIT\n")
    keep(app, PRICING, days_ago=30)
    return app


def test_a_decision_made_far_from_its_file_comes_with_the_file_that_a_model_placed_it_on(quota, serve):
    model = serve(deciding(PIECES, ["app/quota.py", "app/invented.py"]))
    assert Agent(quota.root).read("app/quota.py") == ""
    quota.run("summarise")
    assert "app/: quota.py, report.py\n" in model.texts[0]
    given = Agent(quota.root).read("app/quota.py")
    assert all(piece in given for piece in PIECES) and "> User: hm" in given
    assert "(about app/quota.py, by a model's notes)" in given
    assert "uokka" not in given and "blurry" not in given
    assert Agent(quota.root).read("app/report.py") == ""
    assert shown(quota, f"{ID}#o1")["paths"] == ["app/quota.py"]
    quota.run("forget", f"{ID}#summary")
    assert Agent(quota.root).read("app/quota.py") == ""


def test_only_a_decision_is_placed(quota, serve):
    serve(deciding(PIECES, type="discovery"))
    quota.run("summarise")
    assert Agent(quota.root).read("app/quota.py") == ""


def test_a_later_decision_on_the_same_file_comes_too_and_the_first_is_marked_as_older(quota, serve):
    serve(lambda body: deciding(["those get a hard stop"] if "audiobooks" in str(body) else PIECES))
    quota.run("summarise")
    keep(quota, TRIALS, id="later-talk")
    quota.run("summarise")
    given = Agent(quota.root).read("app/quota.py")
    assert PIECES[0] in given and "those get a hard stop" in given
    assert given.count("[older; the newer later-talk#") == given.count("[older") == 1


def test_a_model_that_notes_a_correction_wrongly_takes_nothing_from_its_file(quota, serve):
    keep(quota, "U: fix the job\nrefused app/report.py: skip(day)\nU: no, never skip a day, because audit needs it")
    serve(deciding(["never skip a day"]))
    quota.run("summarise")
    assert "(a correction about app/report.py)" in Agent(quota.root).read("app/report.py")


FILLER = "The footer now has a teal border, and the logo is sharper than it was. " * 70
CAP = "overruns are capped at 90 minutes"


@pytest.mark.parametrize(
    "script",
    [
        f"U: write the copy\nA: {FILLER}So {CAP}. {FILLER}\nA: {FILLER}\nU: is the logo blurry?\nA: No.",
        f"U: {FILLER}Also {CAP}. {FILLER}\nA: Ok.",
        f"U: just pick one\nA: {FILLER}Then {CAP}. {FILLER}",
    ],
    ids=["in an earlier reply", "in a long message", "in the last reply"],
)
def test_what_the_model_quoted_is_in_the_excerpt_wherever_it_stood(quota, serve, script):
    keep(quota, script), serve(deciding([CAP]))
    quota.run("summarise")
    assert CAP in Agent(quota.root).read("app/quota.py")


def test_the_pieces_that_one_note_cites_come_together_among_more_decisions_than_fit(quota, serve):
    rules = "".join(f"U: no, never use vendor {n}, because {'legal said so, ' * 25}\nA: Noted.\n" for n in range(14))
    last = f"U: trials get a hard stop. {FILLER[:700]}"
    keep(quota, f"U: no, never use more, because legal said so: {CAP}\nA: Noted.\n{rules}{last}")
    serve(deciding([CAP, "trials get a hard stop"]), own="context_tokens = 32000\n")
    quota.run("summarise")
    given = Agent(quota.root).read("app/quota.py")
    assert CAP in given and "trials get a hard stop" in given and given.count("by a model's notes") == 1


def test_notes_with_one_title_keep_their_own_files(quota, serve):
    serve(lambda body: deciding(["a hard stop then"], ["app/report.py"]) if "audiob" in str(body) else deciding(PIECES))
    quota.run("summarise")
    keep(quota, PRICING + TRIALS, days_ago=30)
    quota.run("summarise")
    assert PIECES[0] in Agent(quota.root).read("app/quota.py")
    assert "a hard stop then" in Agent(quota.root).read("app/report.py")


def test_many_decisions_placed_on_a_file_do_not_silence_what_was_said_in_it(quota, serve):
    keep(quota, "U: open it\nread app/quota.py\nA: Done.\nU: we must always round usage down, because legal said so")
    for number in range(5):
        keep(quota, TRIALS, f"trials-{number}")
    serve(deciding(["those get a hard stop"]))
    quota.run("summarise")
    given = Agent(quota.root).read("app/quota.py")
    assert "round usage down" in given and "hard stop" in given


def test_decisions_on_one_file_that_share_only_its_name_do_not_amend_each_other(quota, serve):
    def note(body):
        reply = deciding(["those get a hard stop"] if (is_later := "audiobooks" in str(body)) else PIECES)
        reply["observations"][0]["title"] = f"Decided on the quota app's {'logging' if is_later else 'ceiling'}"
        for fact in reply["observations"][0]["facts"]:
            fact["text"] = "A rule."
        return reply

    keep(quota, TRIALS, id="later-talk"), serve(note)
    quota.run("summarise")
    given = Agent(quota.root).read("app/quota.py")
    assert PIECES[0] in given and "hard stop" in given and "[older" not in given


def test_any_file_that_the_project_has_may_be_named_and_no_other(quota, serve):
    quota.write("requirements.txt", ""), quota.write("app/a, b.py", ""), quota.write("../outside.py", "")
    (quota.root / "app/report.py").unlink()
    model = serve(deciding(PIECES, ["requirements.txt", "app/report.py", "../outside.py", "app", "\0", "app/a, b.py"]))
    quota.run("summarise")
    assert 'app/: "a, b.py", quota.py' in model.texts[0]
    assert shown(quota, f"{ID}#o1")["paths"] == ["requirements.txt", "app/a, b.py"]


def test_of_too_many_files_a_model_is_shown_those_that_the_talk_is_nearest_to(app, serve):
    for number in range(400):
        app.write(f"a/generated_module_{number}.py", "")
    for path in ("z/deep/pricing.py", "z/seen/other.py", "tests/test_pricing.py", "pricing.md", "ignored/pricing.py"):
        app.write(path, "")
    app.write(".gitignore", "ignored/\n")
    keep(app, f"{PRICING}read z/seen/page.py")
    model = serve(own="context_tokens = 2048\n")
    app.run("summarise")
    [body], [text] = model.bodies, model.texts
    assert sum(len(one["content"].encode()) for one in body["messages"]) / 3 + body["max_tokens"] <= 2048
    assert "z/deep/: pricing.py\nz/seen/: other.py\n" in text and text.count("pricing.") == 1
    assert 0 < text.count("generated_module") < 400


def test_only_redacted_text_is_sent_and_kept(app, serve, monkeypatch):
    key = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    file = keep(app, f"U: push with {key} <private>my salary</private>\nfail deploy --token {key}: denied for {key}")
    model = serve(REPLY | {"summary": f"It used {key}\x1b[31m"}, own='key_env = "CHAT_KEY"\n')
    monkeypatch.setenv("CHAT_KEY", "open-sesame")
    app.run("summarise")
    assert model.texts[0].count("[redacted]") == 3
    assert not any(text in json.dumps(model.bodies) + summary_of(file).read_text() for text in (key[4:], "salary"))
    assert model.keys == ["Bearer open-sesame"]


@pytest.mark.parametrize("status", [429, 500, 503])
def test_the_next_model_takes_over_and_gets_no_key_of_the_first(app, serve, monkeypatch, status):
    keep(app), keep(app, id="another")
    first, second = serve(status), serve()
    monkeypatch.setenv("CHAT_KEY", "open-sesame")
    configure(first.table() + 'key_env = "CHAT_KEY"\n' + second.table("spare", "[[summaries.fallbacks]]"))
    assert f"toy: HTTP {status}" in app.run("summarise").stderr
    assert (len(first.bodies), second.keys) == (1, [None, None])
    assert shown(app, f"{ID}#summary")["status"] == "model-written by spare"
    assert f"in the last run, toy: HTTP {status}" in findings(app)


@pytest.mark.parametrize("answer", [400, 413, "I would rather not."])
def test_conversations_that_a_model_cannot_take_do_not_bar_older_ones(app, serve, answer):
    keep(app, LONG)
    for number in range(3):
        keep(app, "U: look at this taboo thing", f"taboo-{number}", 1)
    model = serve(lambda body: answer if "taboo" in json.dumps(body) else REPLY)
    done = app.run("summarise", status=1)
    assert done.stderr.count("toy: ") == 1
    assert "no model finished 3 conversations" in done.stderr
    assert shown(app, f"{ID}#summary")["status"] == "model-written by toy"
    assert "response_format" in model.bodies[-1]
    assert max(map(len, model.texts)) > 6000


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("down", "cannot connect"),
        (lambda body: time.sleep(5), "timed out"),
        (401, "the key is missing or wrong"),
        (400, "HTTP 400"),
        (b"<html>", "HTML, not JSON"),
        (b'{"choices": []}', "holds no message"),
        (b'{"choices": [{"finish_reason": "length"}]}', "cut off"),
        ("As a language model, I \ud83d", "not the JSON"),
        pytest.param('{"a":' + "[" * 100_000, "not the JSON", id="deep"),
        ({"headline": 7, "summary": None}, "not the JSON"),
        ({"headline": " ", "summary": ""}, "is empty"),
        (lambda body: {"headline": "Notes", "summary": body["messages"][0]["content"][:60]}, "repeats the"),
    ],
)
def test_a_model_that_fails_leaves_a_summary_by_rule_which_a_later_run_replaces(app, serve, answer, cause):
    file, model = keep(app), serve(answer, own="timeout = 1\n" * (cause == "timed out"))
    before = file.read_bytes()
    if answer == "down":
        model.stop()
    assert cause in app.run("summarise", status=1).stderr
    summary = shown(app, f"{ID}#summary")
    assert "the report job dies" in summary["text"]
    assert "model-written" not in json.dumps(summary).lower()
    assert file.read_bytes() == before
    configure(serve().table())
    app.run("summarise")
    assert shown(app, f"{ID}#summary")["status"] == "model-written by toy"


def test_a_reply_that_ran_out_of_tokens_counts_as_far_as_it_goes(app, serve):
    keep(app), serve(json.dumps(REPLY).partition("a second server")[0])
    assert "model-written, 1 observation" in app.run("summarise").stdout


def test_a_server_that_refuses_the_options_is_asked_without_them(app, serve):
    keep(app), serve(lambda body: 400 if "response_format" in body else REPLY)
    assert "model-written" in app.run("summarise").stdout


def test_a_long_conversation_goes_in_parts_that_fit_and_none_is_paid_for_twice(app, serve):
    script = f"U: {'漢字' * 9000}\n{LONG}"
    keep(app, script)
    model = serve(lambda body: 500 if len(model.bodies) == 3 else REPLY, own="context_tokens = 2048\n")
    assert "61 turns of 1 conversation, by toy" in app.run("summarise", "--dry-run").stdout
    assert not model.bodies
    assert "turns left]" in app.run("summarise", status=1).stdout
    assert "in the last run, toy: HTTP 500" in findings(app)
    app.run("summarise")
    del model.bodies[2]
    assert all("".join(model.texts).count(f"step {number}:") == 1 for number in range(30))
    for body in model.bodies:
        assert sum(len(one["content"].encode()) for one in body["messages"]) / 3 + body["max_tokens"] <= 2048
    assert REPLY["summary"] in model.texts[-1]
    assert "Nothing new" in app.run("summarise").stdout
    assert findings(app) == "ok: the server of toy answers"
    keep(app, f"{script}U: one more thing")
    calls = len(model.bodies)
    app.run("summarise", ID[:8])
    assert [text.split("\n\n")[-2] for text in model.texts[calls:]] == ["User: one more thing"]


NO_ROOM_TO_REPLY = {
    "choices": [{"finish_reason": "length", "message": {"content": '{"headline": "Ni'}}],
    "usage": {"prompt_tokens": 993, "total_tokens": 1024},
}


@pytest.mark.parametrize("refusal", [413, json.dumps(NO_ROOM_TO_REPLY).encode()], ids=["refused", "cut off"])
def test_parts_shrink_for_a_server_with_less_room_than_was_said(app, serve, refusal):
    keep(app, LONG), serve(lambda body: refusal if len(body["messages"][1]["content"]) > 3000 else REPLY)
    app.run("summarise")
    assert "turns 1 to 60 of 60" in shown(app, f"{ID}#summary")["text"]


def test_starting_over_keeps_the_old_summary_until_the_new_one_is_as_far(app, serve):
    file, model = keep(app, LONG), serve()
    app.run("summarise")
    before = summary_of(file).read_bytes()
    for answers in ([500], [REPLY | {"headline": "Better"}, 500]):
        model.answer = lambda body, answers=answers: answers.pop(0)
        assert "left as it was" in app.run("summarise", "--again", status=1).stdout
        assert summary_of(file).read_bytes() == before
    model.answer = lambda body: REPLY | {"headline": "Better"}
    assert "Better" in app.run("summarise", "--again").stdout


def test_what_was_written_from_rewound_turns_is_not_shown(app, serve):
    keep(app), serve()
    app.run("summarise")
    keep(app, TALK.replace(EVIDENCE, "The disk is full"))
    assert not app.json("search", "quokka", status=None)["memories"]
    assert "0 observations" in app.run("summarise").stdout


def test_a_damaged_file_is_written_anew_and_one_of_a_later_release_is_left(app, serve):
    file, _ = keep(app), serve()
    for content, cause in (('{"version": 2}', "later release"), ('{"version": 1, "parts": [{"first', "is damaged")):
        summary_of(file).write_text(content)
        assert cause in findings(app)
        assert app.json("search", "report")["memories"]
        app.run("summarise")
        assert (summary_of(file).read_text() == content) == (cause == "later release")


def holders(project):
    files = [path for folder in (project.root, Path.home()) for path in folder.rglob("*") if path.is_file()]
    return [path for path in files if b"quokka" in path.read_bytes().lower()]


@pytest.mark.parametrize("ending", ["", "#summary", "#o1"])
def test_forget_leaves_no_trace_and_a_summarys_id_spares_the_conversation(app, serve, ending):
    file, _ = keep(app), serve(REPLY | {"headline": "Quokka crash"}, "list_at_start = true\n")
    app.run("summarise")
    assert "Quokka crash" in Agent(app.root).send("SessionStart", source="startup")
    app.run("show", f"{ID}#o1", f"{ID}#summary")
    assert holders(app)
    app.run("forget", ID + ending)
    assert holders(app) == []
    assert file.exists() == bool(ending)


def test_a_slow_model_blocks_nothing_and_what_is_forgotten_meanwhile_stays_so(app, serve):
    keep(app, LONG)
    go_on = threading.Event()
    model = serve(lambda body: go_on.wait(100) and REPLY)
    with subprocess.Popen([MEMHOOKS, "summarise"], cwd=app.root) as running:
        try:
            wait_for(lambda: model.bodies)
            keep(app, id="another")
            assert app.json("search", "report")["memories"]
            app.run("forget", ID)
            assert running.poll() is None
        finally:
            go_on.set()
    assert (holders(app), len(model.bodies)) == ([], 1)


def test_a_start_lists_the_last_ten_in_place_of_the_recaps_if_asked(app, serve):
    for number in range(12):
        keep(app, f"U: paint wall number {number} green\nA: Painted.", f"talk-{number}", 14 - number)
    keep(app, days_ago=1)
    model = serve(settings="capture = true\n")
    app.run("summarise", ID)
    given = Agent(app.root).send("SessionStart", source="startup")
    assert (given.count("> Task: "), "Nightly" in given) == (2, False)
    configure(f"capture = true\nlist_at_start = true\n{model.table()}")
    app.run("mute", "talk-10")
    given = Agent(app.root).send("SessionStart", source="startup")
    lines = [line.split(" ", 3) for line in given.split("\n") if line.startswith("> ")]
    assert [line[1] for line in lines] == ["2e84a70f", "talk-11", *(f"talk-{number}" for number in range(9, 1, -1))]
    assert [line[3] for line in lines[:2]] == [f"[model-written] {REPLY['headline']}", "paint wall number 11 green"]
    assert "talk-11" in shown(app, "recent#list")["text"]
    assert "made anew each time" in app.run("forget", "recent#list", status=1).stderr


def test_all_ten_lines_come_even_at_their_longest(app, serve):
    ids = [f"019a0000-0000-7000-8000-00000000000{number}" for number in range(10)]
    for id in ids:
        keep(app, id=id, days_ago=1)
    serve(REPLY | {"headline": "Nightly crash traced " * 20}, "list_at_start = true\n")
    app.run("summarise")
    given = Agent(app.root).send("SessionStart", source="startup")
    assert [id for id in ids if f"> {id} " not in given] == []


def test_hooks_import_none_of_this_where_nothing_was_summarised(app):
    keep(app, days_ago=1), configure("capture = true\n"), app.run("index")
    agent = Agent(app.root)
    for payload in (agent.payload("SessionStart"), agent.payload("UserPromptSubmit", prompt="why does the report die")):
        modules = probe(agent, payload)[1]
        assert "memhooks.local.conversations.shelf" in modules
        assert [name for name in modules if "summar" in name] == []


def converse(project, turns):
    project.run("index")  # on a busy machine, a hook may run out of time while it parses a changed config
    agent = Agent(project.root)
    for number in range(turns):
        agent.prompt(f"Move banner number {number} to the top")
        agent.send("Stop", last_assistant_message="Moved.")
    settle(project)
    return agent.fields["session_id"]


def test_a_captured_conversation_is_summarised_once_it_is_quiet_and_the_imported_past_is_not(app, serve):
    keep(app)
    model = serve(settings="capture = true\nsummarise = true\n")
    lock = jobs.lock_path(find_repo(str(app.root)), "summarise")
    try:
        id = converse(app, 3)
        wait_for(lambda: is_held(lock))
        assert not model.bodies
    finally:
        configure(f"capture = true\nsummarise = true\nquiet_minutes = 0\n{model.table()}")
    wait_for(lambda: not is_held(lock))
    assert [text.count("Move banner") for text in model.texts] == [3]
    assert shown(app, f"{id}#summary")["status"] == "model-written by toy"


def test_nothing_is_sent_unless_the_users_own_config_says_so(app, serve):
    model = serve(settings="capture = true\nquiet_minutes = 0\n")
    app.write("MEMHOOKS.md", f"---\nsummarise: true\nsummaries: {{url: '{model.url}', model: toy}}\n---\n")
    converse(app, 1)
    jobs.launch(find_repo(str(app.root)), "summarise", piped=True).communicate()
    configure("")
    assert "names no model" in app.run("summarise").stderr
    assert not model.bodies


def test_mistakes_are_named(app, serve):
    assert "run `memhooks import`" in app.run("summarise", status=1).stderr
    keep(app)
    assert findings(app) == ""
    assert "no conversation has the id nope" in app.run("summarise", "nope", status=1).stderr
    model = serve(own='key_env = "UNSET_KEY"\n')
    assert "variable UNSET_KEY is not set" in app.run("summarise", status=1).stderr
    assert "problem: toy: its key's variable UNSET_KEY is not set" in findings(app)
    configure(f'summarise = true\n[summaries]\nurl = "{model.url}"\nmodle = "toy"\n')
    assert all(text in findings(app) for text in ("did you mean `model`", "needs both", "capture, which is off"))
    configure(model.table() + model.table("spare", "[summaries.fallbacks]"))
    assert "ok: the server of spare answers" in findings(app)
    for url in (model.url.removesuffix("/v1"), f"{model.url}/", f"{model.url}/chat/completions"):
        configure(model.table().replace(model.url, url))
        assert "model-written" in app.run("summarise", "--again").stdout
