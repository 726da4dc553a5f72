import itertools

import pytest

from tests.maintain.support import PLAIN, cues, hook_file
from tests.support import Project

BOT = {"GIT_AUTHOR_NAME": "dependabot[bot]"}
DECISION = "# 3. Keep sessions in Redis\n\nStatus: {}\n\nSticky routing lost carts, so auth/session.py asks Redis.\n"


class History:
    """Commits that each change some files."""

    def __init__(self, project):
        self.project = project
        self._versions = itertools.count()

    def change(self, message, *paths, holding=""):
        files = {path: f"{holding} {next(self._versions)}\n" for path in paths}
        return self.project.commit(message, files, date="2020-01-01T00:00:00")

    def try_and_revert(self, subject, path, why="Customers were charged twice when the gateway answered late."):
        tried = self.change(subject, path)
        return tried, self.change(f'Revert "{subject}"\n\nThis reverts commit {tried}.\n\n{why}', path)

    def bump(self, count):
        for number in range(count):
            self.project.write("web/package.json", str(number))
            self.project.git("add", "-A")
            message = f"Bump left-pad to 1.{number}\n\nSigned-off-by: dependabot[bot] <bot@example.invalid>"
            self.project.git("commit", "-qm", message, env=BOT)

    def suggested(self, key="recall_queries", *arguments):
        files = self.project.json("suggest", *arguments)["hook_files"]
        return {(file["path"], entry["value"]): entry["evidence"] for file in files for entry in file[key]}


@pytest.fixture
def history(project):
    history = History(project)
    history.change("Start the shop", "billing/charge.py", "auth/session.py", "auth/token.py", "main.py")
    return history


def ids(memories):
    return {memory["id"] for memory in memories}


def test_a_revert_makes_a_cue_that_recall_answers_with_the_evidence(history, project):
    commits = history.try_and_revert("Retry failed payments three times", "billing/charge.py")
    cue = "Why was 'Retry failed payments three times' reverted?"
    assert ids(history.suggested()["billing/MEMHOOKS.md", cue]) == set(commits)
    assert project.git("status", "--porcelain") == ""
    assert f"commit {commits[1][:8]}" in project.run("suggest", "--write").stdout
    assert cues(project, "billing/MEMHOOKS.md") == [cue]
    recalled = project.json("recall", "billing/new.py")["memories"]
    assert ids(memory for memory in recalled if "cue" in memory["why"]) == set(commits)
    assert "warning" not in project.run("validate", "--recall").stdout.replace("0 warnings", "")
    assert "Nothing to suggest" in project.run("suggest", "--write").stdout


def test_reverts_that_teach_nothing_make_no_cue(history):
    history.try_and_revert("Retry failed payments three times", "billing/charge.py")
    history.change("Retry failed payments three times", "billing/charge.py")
    history.try_and_revert("Cache exchange rates daily", "billing/charge.py", why="Pushed by accident, before review.")
    history.try_and_revert("Silence compiler warnings", "auth/token.py")
    history.try_and_revert("Mock the slow gateway", "tests/test_charge.py")
    history.try_and_revert("Log in with password=hunter2000x", "auth/token.py")
    assert history.suggested() == {}


def test_a_name_that_is_fixed_again_and_again_makes_a_cue_and_an_entity(history):
    subjects = [
        "Fix rotate_token under clock skew",
        "Fix race in rotate_token between tabs",
        "auth: fix early expiry after rotate_token",
    ]
    fixes = [history.change(subject, "auth/token.py", holding="rotate_token") for subject in subjects]
    for path in ("main.py", "auth/session.py", "billing/charge.py"):
        history.change(f"Fix empty input in {path}", path)  # no file has this more than once
    (((source, cue), evidence),) = history.suggested().items()
    assert (source, ids(evidence)) == ("auth/MEMHOOKS.md", set(fixes)) and "rotate_token" in cue
    assert [*history.suggested("entities")] == [("auth/MEMHOOKS.md", "rotate_token")]
    history.change("Drop the rotation", "auth/token.py")
    assert history.suggested() == {}


@pytest.mark.parametrize("topic", ["windows", "env files", "token_store"])
def test_fixes_that_share_only_plain_words_or_their_files_name_make_no_cue(history, topic):
    for fault in ("clock skew", "early expiry", "two tabs"):
        history.change(f"Fix {topic} with {fault}", "auth/token_store.py", holding=topic)
    assert history.suggested() == {}


def test_a_commit_that_later_fixes_cite_makes_a_cue(history):
    cause = history.change("Round tax for each line", "billing/charge.py")
    fixes = {
        history.change(f"{what}\n\nRegression from {cause[:9]}.", "billing/charge.py")
        for what in ("Keep cents in refunds", "Sum credit notes exactly")
    }
    assert ids(history.suggested()["billing/MEMHOOKS.md", f"What broke in charge after {cause[:9]}?"]) == fixes


def test_a_decision_record_makes_a_cue_where_it_applies_while_it_stands(history, project):
    project.commit("Record a decision", {"docs/adr/0003-redis.md": DECISION.format("Accepted")})
    evidence = history.suggested()["auth/MEMHOOKS.md", "What led to the decision 'Keep sessions in Redis'?"]
    assert ids(evidence) == {"docs/adr/0003-redis.md"}
    project.commit("Retire it", {"docs/adr/0003-redis.md": DECISION.format("Superseded by ADR 4")})
    assert history.suggested() == {}


def test_distant_files_that_change_together_make_a_cue(history):
    for field in ("currency", "locale", "discount", "deadline"):
        history.change(f"Carry the {field} in the wire protocol", "billing/charge.py", "mobile/decoder.kt")
        history.change(f"Show the {field} on the login page", "auth/token.py", "auth/session.py")
    assert [*history.suggested()] == [
        ("mobile/MEMHOOKS.md", "Why do wire protocol changes affect both decoder and charge?")
    ]


def test_only_a_bots_own_signature_is_excluded(history):
    history.bump(10)
    assert [*history.suggested("exclude")] == [("web/MEMHOOKS.md", "Signed-off-by: dependabot[bot]")]
    history.change("Pin left-pad, as 1.9 drops tabs\n\nSigned-off-by: dependabot[bot]", "web/package.json")
    assert history.suggested("exclude") == {}


def test_a_path_narrows_it_and_an_existing_file_is_spliced(history, project):
    history.try_and_revert("Retry failed payments three times", "billing/charge.py")
    history.try_and_revert("Shorten idle sessions to five minutes", "auth/session.py")
    project.commit("Guide", {"auth/MEMHOOKS.md": "---\n# ours\nrecall_queries:\n- Why rotate?\n---\nProse.\n"})
    project.run("suggest", "auth", "--write")
    assert project.git("diff", "--numstat") == "1\t0\tauth/MEMHOOKS.md"
    assert not (project.root / "billing/MEMHOOKS.md").exists()
    assert hook_file(project, "auth/MEMHOOKS.md").problems == []


def test_a_cue_whose_answer_is_excluded_is_not_offered(history, project):
    history.try_and_revert("Retry failed payments three times", "billing/charge.py")
    project.write("MEMHOOKS.md", PLAIN.replace("schema: memhooks/v1", "exclude: gateway"))
    assert history.suggested() == {}


def test_without_a_history_it_says_so(project, tmp_path):
    assert "Nothing to suggest" in project.run("suggest").stdout
    assert "no such directory" in project.run("suggest", "missing", status=2).stderr
    assert "no history" in Project(tmp_path / "plain", init=False).run("suggest", status=1).stderr
