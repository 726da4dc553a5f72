"""A repository with a memory that only a nested hook file's cue can find.

It shares no word with the prompt and no file with the target, and is too old to come with a conversation's start.
"""

PROMPT = "Tidy up the module that I mentioned yesterday"
TARGET = "billing/charge.py"
CUE = "Why are payment gateway retries limited?"
MEMORY = "double-charged 412 customers"
LONG_AGO = "2020-03-01T12:00:00Z"
READS = {
    "claude": f"Read:{TARGET}",
    "hermes": f"read_file:{TARGET}",
    "codex": f'exec:text(await tools.exec_command({{cmd:"sed -n 1,2p {TARGET}"}}))',
    "gemini": f"read_file:{TARGET}",
    "opencode": f"read:{TARGET}",
    "copilot": f"view:$PROJECT/{TARGET}",
}


def tell(project):
    project.commit("Start", {TARGET: "def charge():\n    return 1\n"}, date=LONG_AGO)
    for topic in ("logging", "packaging", "fonts", "colours", "translations"):
        project.commit(f"Add {topic}", {f"misc/{topic}.txt": topic}, date=LONG_AGO)
    message = f"Limit payment gateway retries to one\n\nUnlimited retries {MEMORY} when the gateway timed out."
    project.commit(message, {"ops/gateway.ini": "retries = 1\n"}, date=LONG_AGO)
    project.write("billing/MEMHOOKS.md", f"---\nrecall_queries:\n  - {CUE}\n---\n")
    project.run("init")
