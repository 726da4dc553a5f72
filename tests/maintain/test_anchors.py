import json
import subprocess
import sys

import pytest

from memhooks.core.config import load_settings
from memhooks.core.event import Target
from memhooks.core.repo import find_repo
from memhooks.maintain.anchors import recent, record
from tests.maintain.support import PLAIN, anchors, block, call, edit, shell
from tests.support import Project, write_config

HOOK = "hook claude"
IN_FILE = "---\nanchors: file\n---\n"
TWELVE = [f"f{number:02}.py" for number in range(12)]
PATCH = "*** Begin Patch\n*** Add File: auth/a.py\n+text\n*** End Patch"


@pytest.fixture(autouse=True)
def opted_in(project):
    project.commit("Start", {"MEMHOOKS.md": PLAIN, "auth/MEMHOOKS.md": PLAIN}, date="2020-01-01T00:00:00")


def local(project):
    repo = find_repo(str(project.root))
    return recent(repo, load_settings(repo))


def edit_in_process(project, *paths):
    repo = find_repo(str(project.root))
    for path in paths:
        record(repo, load_settings(repo), [Target(str(project.write(path, "text\n")), action="edit")], "file")


@pytest.mark.parametrize(
    "payload",
    [
        {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": {"file_path": "auth/a.py"}},
        {"hook_event_name": "PostToolUse", "tool_name": "apply_patch", "tool_input": {"command": PATCH}},
        {"hook_event_name": "post_tool_call", "tool_name": "write_file", "tool_input": {"path": "auth/a.py"}},
        {"hook_event_name": "AfterTool", "tool_name": "write_file", "tool_input": {"file_path": "auth/a.py"}},
        {"hook_event_name": "tool.execute.after", "tool_name": "write", "tool_input": {"filePath": "auth/a.py"}},
    ],
    ids=["claude", "codex", "hermes", "gemini", "opencode"],
)
def test_an_edit_in_any_runtime_becomes_an_anchor_in_the_nearest_file(project, payload, tmp_path):
    project.write("auth/a.py", "text\n")
    done = project.run("event", stdin=json.dumps(payload | {"cwd": str(project.root)}), cwd=tmp_path)
    assert done.stdout + done.stderr == ""
    assert (project.root / "auth/MEMHOOKS.md").read_text() == PLAIN + block("auth/a.py")
    assert (anchors(project), local(project)) == ([], ["auth/a.py"])


@pytest.mark.parametrize("stdin", ["", '{"cwd":', "[]", '{"hook_event_name": 7}'])
def test_event_always_exits_0(project, stdin):
    assert project.run("event", "--unknown", stdin=stdin).stdout == ""


def test_a_day_of_work_through_hook_changes_only_the_edited_files(project):
    paths = [f"d{number % 20}/f{number}.py" for number in range(50)]
    project.commit("Add files", dict.fromkeys(paths, ""))
    for path in paths:
        project.run(*HOOK.split(), stdin=call(project, "Read", file_path=path))
        edit(project, path, HOOK)
    assert sorted(project.git("status", "--porcelain", "--ignored").split()[1::2]) == sorted(paths)
    assert local(project) == paths[::-1][:12]


@pytest.mark.parametrize(
    ("in_file", "in_config", "command", "is_local", "is_shared"),
    [
        ("file", None, HOOK, True, True),
        ("local", None, "event", True, False),
        ("off", None, "event", False, False),
        ("file", "anchors = 'local'", "event", True, False),
        ("off", "anchors = 'file'", HOOK, True, True),
        ("file", "enabled = false", "event", False, False),
    ],
)
def test_the_setting_says_where_anchors_go(project, in_file, in_config, command, is_local, is_shared):
    project.write("MEMHOOKS.md", f"---\nanchors: {in_file}\n---\n")
    write_config(f"[defaults]\n{in_config or ''}\n")
    edit(project, "auth/a.py", command)
    assert (bool(local(project)), bool(anchors(project, "auth/MEMHOOKS.md"))) == (is_local, is_shared)


@pytest.mark.parametrize("command", ["event", HOOK])
def test_reads_and_failed_calls_leave_no_anchor(project, command):
    project.commit("Share", {"MEMHOOKS.md": IN_FILE, "a.py": ""})
    for payload in (
        call(project, "Read", file_path="a.py"),
        call(project, "Bash", command="cat a.py"),
        call(project, "Edit", "PostToolUseFailure", file_path="a.py"),
        call(project, "Edit", "PreToolUse", file_path="a.py"),
        call(project, "Write", file_path="never-written.py"),
    ):
        project.run(*command.split(), stdin=payload)
    assert local(project) == anchors(project) == []


def test_ignored_generated_and_secret_files_are_no_anchors(project, home):
    rules = {"src/.gitignore": "*.out\n!kept.out\n", ".gitattributes": "api/** linguist-generated=true\n"}
    project.commit("Rules", rules | {"build/tool.py": ""})
    project.write(".git/info/exclude", "mine/\n")
    Project(home, init=False).write(".config/git/ignore", "*.scratch\n")
    edit_in_process(project, "src/a.out", "mine/a.py", "a.scratch", "api/client.py", "build/out.js", "MEMHOOKS.md")
    edit_in_process(project, ".env", "a/.env.local", "tls/server.key", "secrets.yaml", "id_rsa", ".aws/config")
    edit_in_process(project, "package-lock.json", "uv.lock", "go.sum", "a.min.js", "node_modules/a/b.js", ".git/x")
    edit(project, "stubs.go", content="// Code generated by stringer. DO NOT EDIT.\n")
    assert local(project) == []
    edit_in_process(project, "src/kept.out", "build/tool.py", "secrets.py", "we*ird [1].py")
    assert anchors(project) == ["build/tool.py", "secrets.py", "src/kept.out", "we*ird [1].py"]


def test_a_new_ignore_rule_counts_at_once(project):
    edit_in_process(project, "a.py", "b.py")
    project.write(".gitignore", "a.py\n")
    edit_in_process(project, "a.py")
    assert local(project) == ["b.py", "a.py"]


def test_without_git_ignore_files_still_count(tmp_path):
    project = Project(tmp_path / "plain", init=False)
    project.write("MEMHOOKS.md", PLAIN)
    project.write(".gitignore", "out/\n")
    edit_in_process(project, "out/a.py", "src/a.py")
    assert anchors(project) == ["src/a.py"]


def test_nothing_outside_the_repository_is_an_anchor(project, tmp_path):
    other = Project(tmp_path / "other")
    other.commit("Start", {"MEMHOOKS.md": PLAIN, "a.py": ""})
    project.root.joinpath("away").symlink_to(other.root)
    for path in ("away/a.py", "../other/a.py"):
        project.run("event", stdin=call(project, "Write", file_path=path))
    assert local(project) == anchors(project) == anchors(other) == []


def test_a_nested_repository_keeps_its_own_anchors(project):
    inner = Project(project.root / "vendor")
    edit(project, "vendor/a.py")
    assert not (inner.root / ".git/memhooks").exists()
    inner.write("MEMHOOKS.md", PLAIN)
    edit(project, "vendor/a.py")
    assert (anchors(project), anchors(inner)) == ([], ["a.py"])


def test_renames_and_deletions_are_followed(project):
    edit_in_process(project, "a.py", "b.py", "c.py", "auth/x.py", "lib/y.py")
    for line in ("mv a.py auth/a.py", "rm b.py", "mv auth login", "rm -r lib", "rm c.py/nothing || true"):
        subprocess.run(line, shell=True, cwd=project.root, check=True, capture_output=True)
        shell(project, line)
    shell(project, "false && rm c.py")
    assert (anchors(project), anchors(project, "login/MEMHOOKS.md")) == (["c.py"], ["login/a.py", "login/x.py"])
    assert local(project) == ["login/a.py", "login/x.py", "c.py"]


def test_at_the_cap_only_a_clear_lead_replaces_the_weakest(project):
    project.commit("Fill", {"MEMHOOKS.md": PLAIN + block(*TWELVE)} | dict.fromkeys(TWELVE, ""))
    project.commit("Work", dict.fromkeys([path for path in TWELVE if path != "f05.py"], "more"))
    for count in range(3):
        edit_in_process(project, "hot.py")
        assert anchors(project) == TWELVE
        project.commit("Work on one file", {"hot.py": str(count)})
    edit_in_process(project, "hot.py")
    assert anchors(project) == [*TWELVE[:5], *TWELVE[6:], "hot.py"]


def test_a_broken_file_is_named_and_left_alone(project):
    broken = "<<<<<<< ours\n=======\n>>>>>>> theirs\n"
    path = project.write("MEMHOOKS.md", broken)
    assert "MEMHOOKS.md:1: git conflict markers" in edit(project, "a.py").stderr
    assert (path.read_text(), local(project)) == (broken, ["a.py"])


def test_anchors_steer_the_next_prompt(project):
    old = "2020-02-01T00:00:00"
    wanted = project.commit("Round tax per line because auditors add up the lines", {"tax.py": "1"}, date=old)
    project.commit("Cache sessions for an hour to spare the database", {"cache.py": "1"}, date=old)
    project.run("index")

    def prompt(session):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": "carry on"}
        return project.run(*HOOK.split(), stdin=json.dumps(payload)).stdout

    assert prompt("before") == ""
    edit(project, "tax.py", HOOK)
    assert wanted[:8] in (reply := prompt("after")) and "sessions" not in reply
    assert [memory["id"] for memory in project.json("recall")["memories"]] == [wanted]


@pytest.mark.parametrize("path", ["a.py", "ignored.py"])
@pytest.mark.parametrize("listed", [[], TWELVE], ids=["room", "full"])
def test_a_repeated_edit_starts_no_process_and_imports_no_library(project, path, listed):
    project.commit("Fill", {"MEMHOOKS.md": PLAIN + block(*listed), ".gitignore": "ignored.py\n"})
    project.run("explain")
    edit(project, path)

    def imports(tool):
        program = "import sys; from memhooks.cli import main; main(['event']); print(*sys.modules)"
        payload = call(project, tool, file_path=path).encode()
        return set(subprocess.check_output([sys.executable, "-c", program], input=payload).decode().split())

    assert not imports("Write") & {"subprocess", "yaml", "pydantic", "pathspec", "re", "json", "dataclasses"}
    assert "memhooks.maintain" not in imports("Read")


def test_prune_drops_the_dead_and_follows_what_git_saw_renamed(project):
    files = {"kept.py": "", "old.py": "some text\n", "gone.py": "other\n", "staged.py": "more text\n"}
    project.commit("Add", files | {"MEMHOOKS.md": PLAIN + block(*sorted(files))})
    project.git("mv", "old.py", "auth/new.py")
    project.git("rm", "gone.py")
    project.commit("Move")
    project.git("mv", "staged.py", "moved.py")
    assert "would drop old.py, now auth/new.py" in project.run("prune", "--dry-run").stdout
    assert anchors(project) == sorted(files)
    assert len(project.run("prune", cwd=project.root / "auth").stdout.splitlines()) == 3
    assert (anchors(project), anchors(project, "auth/MEMHOOKS.md")) == (["kept.py", "moved.py"], ["auth/new.py"])
    assert project.run("prune").stdout == "No dead anchors.\n"


def test_prune_spares_a_sparse_checkout_and_goes_on_past_a_broken_file(project):
    listed = block("away/a.py", "dead.py")
    project.commit("Add", {"away/a.py": "", "MEMHOOKS.md": "---\ntags: [\n---\n", "auth/MEMHOOKS.md": PLAIN + listed})
    project.git("sparse-checkout", "set", "auth")
    assert "MEMHOOKS.md:" in project.run("prune", status=1).stderr
    assert anchors(project, "auth/MEMHOOKS.md") == ["away/a.py"]


@pytest.mark.parametrize("command", ["hook claude", "event"])
def test_a_withheld_file_cannot_ask_for_anchors(project, command):
    project.commit("Start", {"MEMHOOKS.md": "---\nsensitivity: private\nanchors: file\n---\n"})
    write_config('[defaults]\nsensitivities = ["public"]\n')
    edit(project, "a.py", command)
    assert project.git("status", "--porcelain") == "?? a.py"


@pytest.mark.parametrize(
    ("event", "tool", "more", "expected"),
    [
        ("post_tool_call", "editFile", {}, ["a.py"]),
        ("post_tool_call", "Write", {}, ["a.py"]),
        ("post_tool_call", "write_file", {"extra": {"result": {"error": "denied"}}}, []),
        ("PostToolUse", "Edit", {"timestamp": "2025-03-14T12:00:00Z"}, ["a.py"]),
        ("PostToolUse", "Edit", {"tool_response": {"success": False}}, []),
        ("AfterTool", "run_shell_command", {"tool_response": {"llmContent": "Output: \nExit Code: 0"}}, ["a.py"]),
        ("AfterTool", "run_shell_command", {"tool_response": {"llmContent": "Output: \nExit Code: 1"}}, []),
    ],
)
def test_payloads_that_differ_a_little_from_the_captured_ones(project, event, tool, more, expected):
    project.write("MEMHOOKS.md", PLAIN)
    project.write("a.py", "text\n")
    sent = json.loads(call(project, tool, event, file_path="a.py", command="touch a.py")) | more
    project.run("event", stdin=json.dumps(sent))
    assert anchors(project) == expected


def test_prune_all_goes_beyond_its_path(project):
    project.commit("Start", {"a/MEMHOOKS.md": PLAIN, "b/MEMHOOKS.md": PLAIN + block("b/gone.py")})
    assert project.run("prune", "a").stdout == "No dead anchors.\n"
    project.run("prune", "a", "--all")
    assert anchors(project, "b/MEMHOOKS.md") == []
