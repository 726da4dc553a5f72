import os
from pathlib import Path

import pytest

from memhooks.core.errors import MemHooksError
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
from memhooks.local.conversations.kept import Conversation, Edit, Run, Turn


def test_a_conversation_comes_back_as_it_was_saved_and_only_its_owner_can_read_it(project):
    repo = find_repo(str(project.root))
    turns = [
        Turn(kept.AGENT, 0, read=["a.py"], edits=[Edit("a.py", ["x"], ["y"], kept.REFUSED)], runs=[Run("make", "no")]),
        Turn(kept.USER, 7, "nein,\r\nnicht so\u2028😀", interrupts=True),
    ]
    conversation = Conversation("claude", "../../out", turns, started=5, branch="main")
    path = kept.save(repo, conversation)
    assert list(kept.stamps(repo)) == [path]
    assert kept.load(path) == conversation
    assert kept.load(path, with_turns=False).turns == []
    assert (os.stat(path).st_mode & 0o777, os.stat(kept.folders(repo)[0]).st_mode & 0o777) == (0o600, 0o700)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "damaged"), ("[]\n", "damaged"), ('{"version": 2}\n', "later release"), ('{"version": 1}\n', "damaged")],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, cause):
    Path(tmp_path / "one.jsonl").write_text(content)
    with pytest.raises(MemHooksError, match=cause):
        kept.load(str(tmp_path / "one.jsonl"))
