import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from examples.agent import Agent
from memhooks.recall.render import HEADER, PREAMBLE
from tests.hook import LONG_AGO, cited
from tests.support import Project, write_config

POSTMORTEM = "212 customers billed twice"


@pytest.fixture
def agent(example):
    example.run("recall", "billing/charge.py", "auth/tokens.py")  # so that blame is cached, however busy the machine
    return Agent(example.root)


def test_a_read_from_the_root_meets_the_nested_hook_file(agent):
    reply = agent.read("billing/charge.py")
    assert reply.startswith(HEADER)
    assert "> Money moves here." in reply
    assert "that found nothing (other memory tools may answer them):\n> What limits does the acquirer" in reply
    assert POSTMORTEM in reply
    assert len(cited(reply)) == 3
    assert agent.read("billing/charge.py") == ""


def test_an_answer_that_a_pack_had_no_room_for_comes_with_the_next(agent):
    assert "integer cents" not in agent.read("billing/charge.py")
    assert "Floats drifted" in agent.edit("billing/charge.py", 5, 1, [b"ATTEMPTS = 8\n"])


def test_a_new_file_in_a_new_directory_routes_by_its_ancestors(agent):
    assert "Kiosk clocks drift" in agent.edit("auth/new/x.py", 1, 0, [b"x = 1\n"])


def test_a_path_named_in_the_prompt_is_a_target(agent):
    assert POSTMORTEM in agent.prompt("look at @billing/charge.py")


def test_one_patch_across_three_directories_is_one_pack(example):
    example.write("web/MEMHOOKS.md", "Pages are cached.")
    example.write("auth/MEMHOOKS.md", "Kiosks sign in here.")
    patch = "*** Begin Patch\n*** Add File: web/a.py\n+1\n*** Delete File: auth/tokens.py\n"
    patch += "*** Update File: billing/charge.py\n@@\n+ATTEMPTS = 2\n*** End Patch"
    payload = Agent(example.root).payload("PostToolUse", tool_name="apply_patch", tool_input={"command": patch})
    reply = json.loads(example.run("hook", "codex", stdin=payload.decode()).stdout)["hookSpecificOutput"]
    assert all(part in reply["additionalContext"] for part in ("Pages are cached", "Money moves", "Kiosk"))


def test_cues_and_the_preamble_come_once(agent):
    replies = [agent.prompt(f"tidy walrus {n}") for n in range(5)] + [agent.read(f"billing/{n}.py") for n in range(30)]
    everything = "".join(replies)
    assert [everything.count(text) for text in (PREAMBLE, "Money moves", "acquirer put", POSTMORTEM)] == [1, 1, 1, 1]


@pytest.mark.parametrize("prompt", ["thanks", "continue", "ok go ahead", "What is the capital of Peru?"])
def test_small_talk_injects_nothing_new(agent, prompt):
    agent.prompt("more charge attempts")
    agent.edit("billing/charge.py", 5, 1, [b"ATTEMPTS = 8\n"])
    assert agent.prompt(prompt) == ""


def test_compaction_restores_the_work_and_the_memories(agent):
    agent.prompt("raise the attempts <private>walrus</private>")
    before = agent.read("billing/charge.py")
    assert agent.send("PreCompact") == ""
    restored = agent.send("SessionStart", source="compact")
    assert "## Context restored after compaction\nRecent prompts, oldest first:\n> raise the attempts […]\n" in restored
    assert "Read:\n> billing/charge.py" in restored
    assert set(cited(before)) <= set(cited(restored))
    assert not set(cited(agent.read("billing/charge.py"))) & set(cited(restored))


def test_a_subagent_has_its_own_pack_and_ledger(agent):
    agent.prompt("why tolerate clock skew when a token expires")
    assert POSTMORTEM in agent.read("billing/charge.py")
    agent.fields |= {"agent_id": "a1", "agent_type": "general-purpose"}
    assert "Kiosk clocks drift" in agent.send("SubagentStart")
    assert POSTMORTEM in agent.read("billing/charge.py")


def test_a_start_brings_five_memories_of_the_last_week(project):
    project.commit("Shard the ancient ledger tables", date=LONG_AGO)
    recent = [project.commit(f"Tune walrus pool {name}") for name in ("ash", "birch", "cedar", "elm", "fir", "oak")]
    project.commit("wip")
    project.run("init")
    agent = Agent(project.root)
    assert cited(agent.send("SessionStart", source="startup")) == [commit[:8] for commit in recent[:0:-1]]
    assert agent.send("SessionStart", source="resume") == ""


def test_hermes_is_served_its_touched_paths_at_the_next_prompt(example):
    def send(event, **fields):
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(example.root), **fields}
        return example.run("hook", "hermes", stdin=json.dumps(payload)).stdout

    assert send("post_tool_call", tool_name="read_file", tool_input={"path": "billing/charge.py"}) == ""
    served = json.loads(send("pre_llm_call", extra={"user_message": "go on"}))["context"]
    assert POSTMORTEM in served
    history = [{"role": "user", "content": "go on", "api_content": f"go on\n\n{served}"}]
    assert send("pre_llm_call", extra={"user_message": "thanks", "conversation_history": history}) == ""


@pytest.mark.crowd
def test_twenty_hooks_at_once_inject_each_memory_once(agent):
    write_config("[defaults]\ndeadline = 30\n")
    agent.send("PreCompact")  # reads that config
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(agent.read, ["billing/charge.py", "auth/tokens.py", "billing/a.py", "auth/b.py"] * 5))
    assert len(cited(*replies)) == len(set(cited(*replies))) >= 4
    assert ["".join(replies).count(text) for text in (PREAMBLE, "Money moves")] == [1, 1]


def test_a_200_call_conversation_stays_under_its_cap(project):
    for number in range(100):
        project.commit(f"Tune walrus pool p{number}\n\n" + f"because{number} " * 150, {f"{number}.py": "a\n"}, LONG_AGO)
    project.run("init")
    project.run("recall", *(f"{number}.py" for number in range(24)))
    agent = Agent(project.root)
    reads = [agent.read(f"{number}.py") for number in range(100)]
    edits = [agent.edit(f"{number}.py", 1, 1, [b"b\n"]) for number in range(100)]
    assert max(map(len, reads + edits)) <= 600 * 4
    assert 9_000 * 4 < len("".join(reads + edits).encode()) <= 9_700 * 4  # the rest is the reserve
    assert any(edits)


def test_a_huge_body_is_cut_and_the_local_cue_kept(project):
    project.write("MEMHOOKS.md", "Règle générale. " * 2000)
    project.write("a/b/MEMHOOKS.md", "---\nrecall_queries: [Why A → B?]\n---\n")
    project.run("index")
    payload = Agent(project.root / "a/b").payload("UserPromptSubmit", prompt="hello").decode()
    output = project.run("hook", "claude", stdin=payload, env={"PYTHONIOENCODING": "cp1252"}).stdout
    reply = json.loads(output)["hookSpecificOutput"]["additionalContext"]
    assert len(reply.encode()) < 3500
    assert reply.index("Why A → B?") < reply.index("Règle") < reply.index("Cut to fit")


def test_a_broken_file_is_reported_once_and_its_chain_works(example, agent):
    example.write("MEMHOOKS.md", "---\n<<<<<<< ours\ntags: [a]\n=======\ntags: [b]\n>>>>>>> theirs\n---\n")
    first, second = agent.read("billing/charge.py"), agent.read("auth/tokens.py")
    assert POSTMORTEM in first
    assert (first + second).count("Note: MEMHOOKS.md:2") == 1


def test_the_payloads_directory_wins_over_the_processs(example, tmp_path):
    other = Project(tmp_path / "other")
    other.write("MEMHOOKS.md", "Guidance of B.")
    payload = Agent(other.root).payload("UserPromptSubmit", prompt="hello").decode()
    output = example.run("hook", "claude", stdin=payload).stdout
    assert "Guidance of B." in output
    assert "legacy" not in output


def test_a_history_of_wip_injects_nothing(project):
    for number, message in enumerate(["fix", "wip", "update", "Update app.py", "fix\n\n* wip\n* wip"]):
        project.commit(message, {"app.py": f"x = {number}\n"})
    project.run("init")
    agent = Agent(project.root)
    replies = [agent.send("SessionStart", source="startup"), agent.prompt("fix app.py"), agent.read("app.py")]
    assert [*replies, agent.edit("app.py", 1, 1, [b"x = 9\n"])] == [""] * 4


def test_only_opted_in_repositories_are_served(project):
    project.commit("Tune the walrus pool size", {"a.py": "1"}, LONG_AGO)
    assert Agent(project.root).read("a.py") == ""
    assert not (project.root / ".git/memhooks").exists()
    project.run("init", "--local")
    assert "walrus" in Agent(project.root).read("a.py")
    project.write("MEMHOOKS.md", "Hello")
    write_config("[defaults]\nenabled = false\n")
    assert Agent(project.root).read("a.py") == ""


def test_reading_a_busy_file_brings_what_the_prompt_bears_on_and_little_else(project):
    wanted = project.commit("Shard the narwhal queue by tenant", {"a.py": "first\n"}, LONG_AGO)
    for number in range(30):
        project.commit(f"Tune walrus pool p{number}", {"a.py": f"{number}\n"}, LONG_AGO)
    project.run("init")
    project.run("recall", "a.py")
    assert len(cited(Agent(project.root).read("a.py"))) == 1
    agent = Agent(project.root)
    assert cited(agent.prompt("speed up the narwhal importer"), agent.read("a.py"))[0] == wanted[:8]


def test_naming_a_directory_does_not_inject_its_history(project):
    project.commit("Tune the walrus pool size", {"src/a.py": "1"}, LONG_AGO)
    project.run("init")
    assert Agent(project.root).prompt("list the modules in src/") == ""


def test_a_commit_made_since_the_last_index_is_seen_at_once(example):
    commit = example.commit("Sign webhook bodies with HMAC")
    assert cited(Agent(example.root).send("SessionStart", source="startup")) == [commit[:8]]


def test_a_nested_exclude_holds_for_the_next_prompt_but_not_for_other_paths(example, agent):
    example.write("auth/MEMHOOKS.md", "---\nexclude: [clock skew, merchant]\n---\n")
    assert "Kiosk" not in agent.read("auth/tokens.py") + agent.prompt("tolerate more clock skew when a token expires")
    assert "locks a merchant out" in example.run("recall", "auth/tokens.py", "billing/charge.py").stdout


def test_an_off_topic_prompt_releases_nothing_that_is_waiting(agent):
    agent.read("billing/charge.py")
    assert agent.prompt("write a haiku about autumn") == ""


def test_one_rare_name_is_enough(project):
    project.commit("Keep sessions in Postgres\n\nWe dropped Redis because evictions logged people out.", date=LONG_AGO)
    project.run("init")
    assert "evictions" in Agent(project.root).prompt("Should we switch to Redis?")


@pytest.mark.parametrize("prompt", ["carry on", "continue with the migration", "ok, please resume the migration"])
def test_a_new_conversation_that_carries_on_is_steered_by_the_anchors(project, prompt):
    project.commit("Size the walrus pool by cores", {"src/a.py": "1\n"}, LONG_AGO)
    project.run("init")
    assert Agent(project.root).prompt(prompt) == ""
    Agent(project.root).edit("src/a.py", 1, 1, [b"2\n"])
    assert "walrus" in Agent(project.root).prompt(prompt)
    assert Agent(project.root).prompt("What is the capital of Peru?") == ""


def test_carrying_on_brings_a_few_commits_and_code_that_resumes_brings_none(project):
    for animal in ("walrus", "otter", "heron", "badger", "lynx"):
        project.commit(f"Size the {animal} pool by cores", {"src/a.py": f"{animal}\n"}, LONG_AGO)
    project.run("init")
    Agent(project.root).edit("src/a.py", 1, 1, [b"2\n"])
    assert Agent(project.root).prompt("continue").count("pool by cores") == 3
    assert Agent(project.root).prompt("a download should resume after a timeout") == ""


def test_a_path_in_another_repository_is_served_when_it_is_due(example, project):
    project.write("MEMHOOKS.md", "")

    def send(event, **fields):
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(project.root), **fields}
        return project.run("hook", "hermes", stdin=json.dumps(payload)).stdout

    send("post_tool_call", tool_name="read_file", tool_input={"path": str(example.root / "billing/charge.py")})
    assert POSTMORTEM in send("pre_llm_call", extra={"user_message": "go on"})
