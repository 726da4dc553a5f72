"""What holds whichever runtime sends it."""

import re

import pytest

from memhooks.core import prompts
from memhooks.install.table import INSTALLERS
from memhooks.runtimes.mcp_tools import file_targets
from memhooks.runtimes.mentions import paths_in
from memhooks.runtimes.shell.powershell import powershell_targets
from memhooks.runtimes.table import RUNTIMES, runtime_named
from tests.runtimes.support import told

# The event of a prompt, that of a tool, and how an MCP server's tool is named.
SPELLINGS = {
    "claude": ("UserPromptSubmit", "PostToolUse", "mcp__ide__{}"),
    "hermes": ("pre_llm_call", "post_tool_call", "mcp__ide__{}"),
    "codex": ("UserPromptSubmit", "PostToolUse", "mcp__ide__{}"),
    "gemini": ("BeforeAgent", "AfterTool", "mcp_ide_{}"),
    "opencode": ("chat.message", "tool.execute.after", "ide_{}"),
    "copilot": ("UserPromptSubmit", "PostToolUse", "ide-{}"),
    "cursor": ("beforeSubmitPrompt", "postToolUse", "MCP:{}"),
}
LOG = "".join(f"12:00:{n % 60:02} GET /i/{n}.png took {n} ms\n" for n in range(3000))
VARIED = "".join(f"fetching {''.join(chr(97 + int(digit)) for digit in str(n))}.png\n" for n in range(5000))


def prompted(runtime, root, text, **fields):
    sent = {"hook_event_name": SPELLINGS[runtime][0], "cwd": str(root), "prompt": text, **fields}
    return runtime_named(runtime).read({**sent, "extra": {"user_message": text}})


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_only_the_persons_words_are_the_prompt(tree, runtime):
    event = prompted(runtime, tree, "<ide_opened_file>src/b.py is open</ide_opened_file>\nFix src/a.py")
    assert (event.prompt, told(event.targets, tree)) == ("Fix src/a.py", "mention src/a.py")
    assert prompted(runtime, tree, "<system-reminder>src/b.py has changed</system-reminder>") is None


def test_a_scheduled_prompt_is_nobodys(tree):
    assert prompted("claude", tree, "Check src/a.py", source="schedule_wakeup") is None
    assert prompted("claude", tree, "Check src/a.py", source="user")


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_an_mcp_tool_is_matched_and_read(tree, runtime):
    _, event, spelling = SPELLINGS[runtime]
    tool = spelling.format("replace_symbol_body")
    sent = {"hook_event_name": event, "cwd": str(tree), "tool_name": tool, "tool_input": {"relative_path": "src/a.py"}}
    assert told(runtime_named(runtime).read(sent).targets, tree) == "edit src/a.py"
    if runtime != "opencode":  # its plugin sees every tool
        assert re.fullmatch(INSTALLERS[runtime].wiring(tree).hooks[0].entries[event]["matcher"], tool)


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        ("mcp__fs__read_multiple_files", {"paths": ["src/a.py", 7, "gone.py", "b.py"]}, "read src/a.py; read src/b.py"),
        ("mcp__edit__get_file_text_by_path", {"pathInProject": "src/a.py"}, "read src/a.py"),
        ("mcp__fs__edit_file", {"path": "src/a.py", "dryRun": True}, "read src/a.py"),
        ("mcp__fs__list_directory", {"path": "auth"}, "search auth"),
        ("mcp__github__create_or_update_file", {"repo": "other", "path": "src/a.py"}, ""),
        ("mcp__chat__post", {"text": "src/a.py"}, ""),
        ("mcp__memhooks__recall", {"paths": ["src/a.py"]}, ""),
    ],
)
def test_which_arguments_of_an_mcp_tool_are_files(tree, tool, given, expected):
    assert told(file_targets(tool, given, str(tree / "src")), tree) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('File "/srv/shop/src/a.py", line 2, in run', "mention src/a.py"),
        ("at run (file:///home/runner/work/shop/shop/src/a.py:2:7)", "mention src/a.py:2-2"),
        (r"D:\a\shop\shop\src\a.py:2: failed", "mention src/a.py:2-2"),
        ("/usr/src/app/main.py", "mention main.py"),
        ("/opt/tool/main.py", ""),
        ("/srv/.venv/lib/python3.12/site-packages/src/a.py", ""),
        ("/srv/shop/node_modules/left/src/a.py", ""),
        ("https://example.com/src/a.py", ""),
    ],
)
def test_a_path_from_another_machine(tree, text, expected):
    (tree / "main.py").touch()
    assert told(paths_in(text, str(tree)), tree) == expected


@pytest.mark.parametrize(
    "around", [(LOG, ""), ("", LOG), (VARIED, ""), ("", VARIED), (LOG[:9000], LOG[:9000])], ids=range(5)
)
def test_a_question_is_not_lost_in_a_paste(tree, around):
    question = "Why is the batch so small in src/a.py?"
    prompt = f"\n{question}\n".join(around)
    assert question in prompts.cleaned(prompt)
    assert len(prompts.cleaned(prompt)) <= 4000
    assert told(paths_in(prompt, str(tree)), tree) == "mention src/a.py"


def test_a_private_span_stays_private_when_its_opening_is_cut_out():
    assert "hunter" not in prompts.cleaned(f"{VARIED}<private>{VARIED}hunter</private> why?")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (r"Get-Content -Encoding utf8 -Path .\src\a.py", "read src/a.py"),
        (r"gc auth\token.py -TotalCount 5", "read auth/token.py:1-5"),
        (r"Set-Content src\b.py 'B = 2'", "edit src/b.py"),
        (r"Select-String -Path src\a.py -Pattern one", "search src/a.py"),
        (r"Set-Location src; type b.py", "search src; read src/b.py"),
        (r"Remove-Item -Force src\gone.py", "delete src/gone.py"),
    ],
)
def test_powershell(tree, line, expected):
    assert told(powershell_targets(line, str(tree)), tree) == expected
