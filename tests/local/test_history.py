"""Recall from commits, through the real command and real git."""

from tests.support import Project

LINES = [f"value_{number} = {number}\n" for number in range(200)]


def recalled(project, *arguments):
    return [memory["id"] for memory in project.json("recall", *arguments)["memories"]]


def change_line(project, number, message, path="app.py"):
    lines = (project.root / path).read_text().splitlines(keepends=True)
    lines[number - 1] = f"tuned_{number} = 'changed'\n"
    return project.commit(message, {path: "".join(lines)})


def three_changes(project):
    project.commit("Lay out the application settings", {"app.py": "".join(LINES)})
    return [change_line(project, number, f"Tune pool {number} for slow disks") for number in (20, 100, 180)]


def test_the_commit_that_wrote_the_lines_comes_first(project):
    for number, commit in zip((20, 100, 180), three_changes(project), strict=True):
        assert recalled(project, f"app.py:{number}-{number}")[0] == commit


def test_blame_follows_uncommitted_edits(project):
    first, *_ = three_changes(project)
    lines = (project.root / "app.py").read_text().splitlines(keepends=True)
    lines[19] = "rewritten = True\n"
    project.write("app.py", "".join([f"new_{n} = 0\n" for n in range(80)] + lines))
    top = project.json("recall", "app.py:100-100")["memories"][0]
    assert (top["id"], top["why"]) == (first, "blame of app.py:100-100")


def test_history_follows_a_rename(project):
    first, *_ = three_changes(project)
    project.git("mv", "app.py", "core.py")
    project.commit("move")
    assert recalled(project, "core.py:20")[0] == first


def test_blame_looks_through_listed_formatting_commits(project):
    first, *_ = three_changes(project)
    text = (project.root / "app.py").read_text()
    noise = project.commit("Switch every string to double quotes", {"app.py": text.replace("'", '"')})
    project.commit("list it", {".git-blame-ignore-revs": f"# quotes\n{noise}\n"})
    assert recalled(project, "app.py:20")[0] == first


def test_a_prompt_finds_the_part_of_the_file_that_it_names(project):
    first, *_ = three_changes(project)
    assert recalled(project, "--prompt", "raise tuned_20", "app.py")[0] == first


def test_indexing_is_incremental(project):
    three_changes(project)
    assert "4 commits (4 new)" in project.run("index").stdout
    project.commit("one more")
    assert "5 commits (1 new)" in project.run("index").stdout


def test_another_branch_is_out_of_reach(project):
    project.commit("start")
    project.git("switch", "-qc", "side")
    side = project.commit("Shard the ledger by tenant")
    assert recalled(project, "--prompt", "shard ledger") == [side]
    project.git("switch", "-q", "main")
    assert recalled(project, "--prompt", "shard ledger") == []


def test_a_rewritten_commit_replaces_its_old_self(project):
    *_, old = three_changes(project)
    assert recalled(project, "app.py:180")[0] == old
    project.git("commit", "-q", "--amend", "-m", "Tune the last pool for spinning disks")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")
    found = recalled(project, "app.py:180")
    assert found[0] == project.git("rev-parse", "HEAD")
    assert old not in found


def test_a_shallow_clone_blames_nothing_on_its_boundary_and_can_be_deepened(project, tmp_path):
    first, boundary, last = three_changes(project)
    project.git("clone", "-q", "--depth=2", project.root.as_uri(), tmp_path / "shallow")
    shallow = Project(tmp_path / "shallow", init=False)
    assert recalled(shallow, "app.py:20") == [last]
    assert recalled(shallow, "--prompt", "pool 100")[0] == boundary
    shallow.git("fetch", "-q", "--unshallow")
    assert recalled(shallow, "app.py:20")[0] == first


def test_a_reverted_commit_is_marked_until_it_is_reapplied(project):
    project.commit("start")
    tried = project.commit("Cache sessions in memcached", {"a.py": "1"})

    def status():
        pack = project.json("recall", "--prompt", "memcached sessions")
        return next(memory["status"] for memory in pack["memories"] if memory["id"] == tried), pack["text"]

    project.git("revert", "--no-edit", "HEAD")
    expected = f"reverted by {project.git('rev-parse', 'HEAD')[:8]}"
    assert status()[0] == expected
    assert f"[{expected}]" in status()[1]
    project.git("revert", "--no-edit", "HEAD")
    assert status()[0] == ""


def test_a_revert_is_known_by_its_subject_alone(project):
    tried = project.commit("Cache sessions in memcached")
    project.commit('Revert "Cache sessions in memcached"\n\nEvictions logged people out.')
    memories = project.json("recall", "--prompt", "memcached")["memories"]
    assert {memory["id"] for memory in memories if memory["status"]} == {tried}


def test_equal_messages_count_once(project):
    for number in range(3):
        project.commit(f"Regenerate the protocol stubs\n\nChange-Id: I{number}", {"a.py": str(number)})
    assert len(recalled(project, "a.py")) == 1


def test_words_in_any_script_and_parts_of_identifiers_are_found(project):
    messages = {
        "缓存失效": "修复登录时缓存失效的问题",
        "タイムアウト": "接続のタイムアウトを延長する",
        "блокировка очереди": "Блокировка очереди при перезапуске",
        "cafe menu": "Rename the café menu",
        "socket budget": "Halve maxSocketBudget",
        "drainWindow": "Widen drain_window",
    }
    commits = {prompt: project.commit(message) for prompt, message in messages.items()}
    assert {prompt: recalled(project, "--prompt", prompt) for prompt in messages} == {
        p: [c] for p, c in commits.items()
    }


def test_private_text_and_keys_are_neither_shown_nor_stored(project):
    key = "ghp" + "_" + "a1B2" * 9
    project.commit(f"Rotate the deploy key {key}\n\n<private>walrus</private>", {"a.py": "1"})
    assert "Rotate the deploy key [redacted]" in project.run("recall", "a.py").stdout
    assert recalled(project, "--prompt", "walrus") == []
    state = b"".join(path.read_bytes() for path in (project.root / ".git/memhooks").rglob("*") if path.is_file())
    assert key.encode() not in state
    assert b"walrus" not in state


def test_an_entity_lifts_the_commit_that_names_it(project):
    named = project.commit("Route refunds through LedgerGate", {"a.py": "1"})
    newer = project.commit("Route payouts through batches", {"a.py": "1\n2"})
    assert recalled(project, "a.py")[0] == newer
    project.write("MEMHOOKS.md", "---\nentities: [LedgerGate]\n---\n")
    assert recalled(project, "a.py")[0] == named


def test_history_follows_a_rename_that_is_not_committed_yet(project):
    first, *_ = three_changes(project)
    project.git("mv", "app.py", "core.py")
    assert recalled(project, "core.py:20")[0] == first
