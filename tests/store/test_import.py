"""`import`, and what `init`, `capture`, `forget` and `share` do with transcripts."""

import random
import re
import shutil
import string

import pytest

from examples.agent import Agent
from memhooks.local.conversations import kept
from memhooks.store.importer import MANY
from tests.store import kept_files, remember, settle, shared_files
from tests.support import Project, write_config
from tests.transcripts import Claude, edits, imported, only, spoken

RULE = "no, never use threads here, because the vendor bans our quokka key"
ID = "0f4e8b7a-talk"


def correction(cwd, id=ID, start=0):
    talk = Claude(cwd, id, start).user("Speed up the download step")
    talk.call("Edit", file_path=f"{cwd}/app/fetch.py", old_string="pool = None", new_string="pool = ThreadPool(8)")
    return talk.agent("I gave it a pool.").user(RULE).agent("Understood.")


def files_holding(word, *folders):
    paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in paths if word.encode() in path.read_bytes() and ".claude" not in path.parts]


def test_nothing_is_kept_without_the_users_word(project, home):
    correction(project.root).save()
    assert "Found 1 past conversation (1 of Claude Code)" in project.run("init").stdout
    assert "1 conversation (1 new)" in project.run("import", "--dry-run").stdout
    assert "memhooks import" in project.run("capture", "on").stdout
    assert "Found no conversations" in project.run("import", "codex").stdout
    assert not files_holding("quokka", home, project.root)
    assert "choose from claude" in project.run("import", "clod", status=2).stderr


def test_what_is_kept_outlives_its_transcript_and_stays_out_of_files(project):
    project.commit("Start", {"app/fetch.py": "pool = ThreadPool(8)\n", "AGENTS.md": ""})
    transcript = correction(project.root).save()
    assert "1 conversation." in project.run("import").stdout  # the index is built
    assert "(1 unchanged)" in project.run("import").stdout
    transcript.unlink()
    project.run("import")
    assert "memhooks import" not in project.run("init").stdout
    assert RULE in project.run("recall", "app/fetch.py").stdout
    project.run("pack", "app/fetch.py", "--into", "AGENTS.md")
    assert not files_holding("quokka", project.root)


def test_work_trees_and_clones_count_and_a_namesake_does_not(project, tmp_path):
    project.commit("Start")
    project.git("clone", ".", tmp_path / "clone")
    for name in ("tree", "deleted"):
        project.git("worktree", "add", tmp_path / name)
    shutil.rmtree(tmp_path / "deleted")
    ours = [*(tmp_path / name for name in ("clone", "tree", "deleted")), project.root / ".claude/worktrees/removed"]
    ours += [tmp_path / "project.worktrees/beside", tmp_path / "project__worktrees/also-beside"]
    others = [Project(tmp_path / "project_").root, Project(project.root / "vendor/nested").root, tmp_path / "old-name"]
    others += [tmp_path / "project-private__worktrees/theirs", tmp_path / "worktrees/anyones"]
    others.append(Project(tmp_path / "project-worktrees").root / "gone")
    for number, folder in enumerate([*ours, *others]):
        correction(folder, folder.name, start=100 * number).save()
    paths = {id: [edit.path for edit in edits(one)] for id, one in imported(project)[0].items()}
    assert paths == {folder.name: ["app/fetch.py"] for folder in ours}


def test_a_deleted_folder_that_is_only_named_like_one_for_work_trees_keeps_its_path(project):
    Claude(project.root).user("Write it up").call("Write", file_path="docs/git-worktrees/old/a.md", content="x").save()
    assert [edit.path for edit in edits(only(project))] == ["docs/git-worktrees/old/a.md"]


def test_a_renamed_project_finds_its_past(project, tmp_path):
    correction(tmp_path / "old-name").save()
    assert f"--was DIR`. Some were held in {tmp_path}/old-name" in project.run("import").stdout
    project.run("import", "--was", tmp_path / "old-name")
    assert edits(kept.load(str(kept_files()[0])))[0].path == "app/fetch.py"


@pytest.mark.parametrize("folder", ["", "/app"])
def test_a_conversation_that_was_resumed_here_after_a_move_is_this_projects(project, tmp_path, folder):
    project.commit("Start", {"app/fetch.py": ""})
    talk = Claude(f"{tmp_path}/gone{folder}", ID).user("Speed up the download step")
    talk.call("Edit", file_path=f"{tmp_path}/gone/app/fetch.py", old_string="", new_string="pool = ThreadPool(8)")
    talk.save()
    assert "Found no conversations" in project.run("import").stdout
    talk.cwd = f"{project.root}{folder}"
    talk.user(RULE).save()
    assert edits(only(project))[0].path == "app/fetch.py"


def test_a_second_import_replaces_and_follows_a_rewind(project):
    talk = correction(project.root)
    talk.save()
    before, fork = spoken(only(project)), talk.last
    talk.user("Delete it all").agent("Deleted.").save()
    assert spoken(only(project)) == [*before, "user: Delete it all", "agent: Deleted."]
    talk.last = fork
    talk.user("Add a cache").save()
    assert spoken(only(project)) == [*before, "user: Add a cache"]


def test_a_copy_and_a_fork_double_nothing(project):
    talk = correction(project.root)
    talk.save()
    talk.save(f"-another-folder/{ID}")
    talk.user("Add a cache").save("-any-name/fork")
    for _ in range(2):
        conversations = imported(project)[0]
        assert (len(spoken(conversations[ID])), spoken(conversations["fork"])) == (4, ["user: Add a cache"])
        talk.save("-any-name/fork")


def test_a_fork_does_not_bring_back_what_was_forgotten(project):
    talk = correction(project.root)
    talk.save()
    only(project)
    project.run("forget", ID)
    talk.user("Add a cache").save("-any-name/fork")
    assert spoken(only(project)) == ["user: Add a cache"]


@pytest.fixture
def read_differently(project):
    """A transcript that was imported by a release which still kept its reasoning."""
    talk = Claude(project.root, ID).user("Acme is our buyer").agent("<think>Is it?</think>Noted.").user("It pays 4M")
    talk.save()
    with pytest.MonkeyPatch.context() as earlier:
        earlier.setattr("memhooks.transcripts.turns._REASONING", re.compile("(?!)"))
        only(project)
    return talk


@pytest.mark.parametrize("is_forgotten", [False, True])
def test_a_fork_drops_a_past_that_an_earlier_release_read_differently(project, read_differently, is_forgotten):
    if is_forgotten:
        project.run("forget", ID)
    read_differently.user("Add a cache").save("-any-name/fork")
    assert spoken(imported(project)[0]["fork"]) == ["user: Add a cache"]


def test_without_its_record_of_what_was_read_an_import_reads_all_again(project, read_differently):
    assert "Is it?" in spoken(only(project))[1]
    (project.root / ".git/memhooks/transcripts").unlink()
    assert spoken(only(project)) == ["user: Acme is our buyer", "agent: Noted.", "user: It pays 4M"]


DAMAGE = {
    "garbage": lambda lines: [b"\xff\xfe not a transcript\n"],
    "another format": lambda lines: [b'{"kind": "utterance"}\n'],
    "a damaged line": lambda lines: [*lines[:4], b'{"parentUuid\n', *lines[5:]],
    "cut short": lambda lines: [*lines[:3], lines[3][:20]],
    "without its start": lambda lines: lines[4:],
    "emptied": lambda lines: [],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_loses_nothing(project, damage):
    path = correction(project.root).save()
    before = only(project)
    path.write_bytes(b"".join(DAMAGE[damage](path.read_bytes().splitlines(keepends=True))))
    Claude(project.root, "sound", start=99).user("Another task").save()
    conversations, problems = imported(project)
    assert (conversations[ID].turns, "sound" in conversations) == (before.turns, True)
    assert [str(path) in problem for problem in problems] == [True] * (damage in [*DAMAGE][:3])


def test_a_file_from_a_later_release_is_left_alone(project):
    correction(project.root).save()
    only(project)
    kept_files()[0].write_text('{"version": 2}\n')
    assert "later release" in project.run("import").stderr
    assert kept_files()[0].read_text() == '{"version": 2}\n'


def test_capture_reads_this_conversations_transcript_and_no_other(project):
    write_config("[defaults]\ndeadline = 30\nenabled = true\ncapture = true\n")
    agent = Agent(project.root)
    agent.prompt("Speed up the download step")
    correction(project.root, agent.fields["session_id"]).save()
    correction(project.root, "earlier", start=-99).save()
    agent.send("Stop", last_assistant_message="Understood.")
    settle(project)
    [file] = kept_files()
    assert edits(kept.load(str(file)))[0].added == ["pool = ThreadPool(8)"]
    assert len(spoken(kept.load(str(file)))) == 4


@pytest.mark.parametrize("name", [ID, f"{ID}#1", kept.alias_of("claude", ID)])
def test_forget_leaves_no_trace_and_nothing_brings_it_back(project, home, name):
    write_config("[defaults]\ndeadline = 30\nenabled = true\ncapture = true\n")
    project.commit("Start", {"app/fetch.py": "pool = ThreadPool(8)\n"})
    agent = Agent(project.root)
    agent.fields["session_id"] = ID
    agent.prompt(RULE)
    agent.prompt("Go on with the quokka")
    talk = correction(project.root)
    talk.save()
    Claude(project.root, ID).user("Find the quokka", isSidechain=True).save(f"-any-name/{ID}/subagents/agent-a1")
    Claude(project.root, "other", start=99).user("Another task").save()
    project.run("import")
    assert RULE in Agent(project.root).read("app/fetch.py")
    project.run("forget", name)
    assert not files_holding("quokka", home, project.root)
    talk.user("One more thing").save()
    assert "1 forgotten" in project.run("import").stdout
    assert [file.name for file in kept_files()] == ["claude-other.jsonl"]


def test_an_old_journal_gives_way_to_its_transcript_and_keeps_its_id(project, home):
    alias = kept.alias_of("claude", ID)
    folder = project.run("capture", "on").stdout.split("go to ")[1].split("\n")[0]
    journal = Project(folder.replace("conversations", "journals"), init=False).write(
        f"{alias}.md", f"---\nid: {alias}\ntype: conversation\ndate: 2026-05-28\n---\n- Asked: Speed up the walrus\n"
    )
    assert "walrus" in project.run("show", alias).stdout
    correction(project.root).save()
    project.run("import")
    assert RULE in project.run("show", alias).stdout
    assert not journal.exists()


def test_share_drafts_a_file_and_commits_nothing(project):
    project.commit("Start", {"app/fetch.py": "pool = ThreadPool(8)\n"})
    correction(project.root).save()
    project.run("import")
    [excerpt] = project.json("search", "quokka")["memories"]
    assert RULE in project.run("share", excerpt["id"]).stdout
    [draft] = shared_files(project)
    assert all(part in draft.read_text() for part in (RULE, "type: decision", "- app/fetch.py"))
    assert "from-a-conversation" not in draft.name and "From a conversation on" in draft.read_text()
    assert project.git("status", "--porcelain") == "?? .memhooks/"
    assert draft.name in project.run("share", excerpt["id"], status=1).stderr and shared_files(project) == [draft]
    assert "in the repository already" in project.run("share", draft.stem[-8:], status=1).stderr
    assert "no excerpt or personal memory" in project.run("share", "nothing", status=1).stderr


def test_a_shared_personal_memory_keeps_its_fields_and_loses_its_private_text(project):
    text = "Ship on Fridays. <private>Quokka insists.</private>"
    project.run("share", id := remember(project, text, "--personal", "--type", "preference", "--importance", "high"))
    assert "shared already" in project.run("share", id, status=1).stderr
    draft = shared_files(project)[0].read_text()
    assert ["preference" in draft, "high" in draft, "Fridays" in draft, "Quokka" in draft] == [True, True, True, False]


def test_many_are_read_while_the_scanner_compiles_and_none_escapes_it(project, home, tmp_path):
    key = "lin" + "_api_" + "".join(random.Random(1).choices(string.ascii_lowercase + string.digits, k=40))
    project.commit("Start", {"app/fetch.py": "pool = ThreadPool(8)\n"})
    correction(project.root).user(f"{key} opens the wombat tracker").save()
    for number in range(1, MANY + 1):
        Claude(project.root, f"talk-{number}", 100 * number).user(f"Tidy shelf {number}").agent("Done.").save()
    output = project.run("import", env={"KF_RULE_CACHE_DIR": str(tmp_path / "rules")}).stdout
    assert f"{MANY + 1} conversations ({MANY + 1} new)" in output
    assert files_holding("[redacted] opens the wombat", home) and not files_holding(key[-20:], home, project.root)
    assert RULE in project.run("recall", "app/fetch.py").stdout


def test_an_edit_inside_a_private_span_keeps_no_lines(project):
    project.commit("Start", {"notes.md": "Open hours\n<private>\nThe quokka deal closes in May\n</private>\nShut\n"})
    talk = Claude(project.root).user("Update the notes")
    talk.call("Edit", file_path="notes.md", old_string="deal closes in April", new_string="deal closes in May")
    talk.call("Edit", file_path="notes.md", old_string="Hours", new_string="Open hours").save()
    assert edits(only(project)) == [kept.Edit("notes.md"), kept.Edit("notes.md", ["Open hours"], ["Hours"])]
