from examples.agent import Agent
from tests.support import write_config


def test_a_compaction_that_names_no_agent_reopens_a_subagents_memories_once(example):
    write_config("[defaults]\ndeadline = 30\n")
    main, subagent = Agent(example.root), Agent(example.root)
    subagent.fields = {**main.fields, "agent_id": "a1", "agent_type": "Explore"}
    for _ in range(2):
        assert "billed twice" in subagent.read("billing/charge.py")
        assert "billed twice" not in subagent.read("billing/charge.py")
        main.send("SessionStart", source="compact")
