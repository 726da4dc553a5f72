import random
import string

import pytest

from benchmarks.credentials import filled, leaks, shapes, share_caught
from memhooks.core import state
from memhooks.core.redact import scrub
from memhooks.core.scanner import holds_credential, scanner_spans, scrub_for_storage
from memhooks.local import database


def test_the_scanner_removes_a_key_that_our_patterns_do_not_know():
    key = "lin" + "_api_" + "".join(random.Random(1).choices(string.ascii_lowercase + string.digits, k=40))
    text = f"Déjà vu: {key} opens the database."
    assert scrub(text) == text
    assert scrub_for_storage(text) == "Déjà vu: [redacted] opens the database."
    assert holds_credential(text) and not holds_credential("a <private>b</private>")


@pytest.mark.parametrize("shape", shapes())
def test_a_hook_removes_each_common_shape_and_all_that_the_scanner_would(shape):
    """The value is random, and one in a hundred happens to read as a word."""
    assert share_caught(shape, scrub) >= 0.85
    text, secrets = filled(shape, random.Random(1))
    found = [text.encode()[start:end].decode() for start, end in scanner_spans(text.encode())]
    assert not leaks(scrub(text), [secret for secret in secrets if leaks(" ".join(found), [secret])])


@pytest.mark.parametrize(
    "text",
    [
        "token = next(tokens)",
        "password = getpass.getpass()",
        "api_key: str = settings.api_key",
        "token := oauth2.Token{}",
        "secret = self.secret2",
        "key = sha256_digest",
        'cache_key = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b"',
        "Session 123e4567-e89b-42d3-a456-426614174000 lost its token",
        "integrity sha512-"
        + "z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==",
        "golang.org/x/net v0.1.0 h1:" + "hZ/3BUoy5aId7sCpA/Tc5lt8DkFgdVS2onTpJsZ/fl0=",
        "https://docs.example.com/d/1aB3xQ9zLmP0kR7tY2wE5uI8oS4dF6gH/edit",
        "TestRefreshToken_WithOAuth2AndHTTP2ServerTimeout",
        "Add the --password option",
        "We need to pass `-D_GNU_SOURCE` here",
        '"password": "Enter your password"',
        "postgres://app:${DB_PASSWORD}@db/shop",
        "PWD=/home/app/shop2",
        "--- PASS: TestLogin (0.01s)",
        "**Password:** required, and checked on each login",
        "| password | the user's own, at least 12 letters |",
        "| token | string |",
        'def check_password():\n    """Compare2 hashes."""',
        "entry = get_pw(uid)",
        "max_pw = 128",
    ],
)
def test_hashes_ids_and_code_stay(text):
    assert scrub_for_storage(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("curl -u admin:pw", "curl -u admin:[redacted]"),
        ("**Password:** " + "hunter22 for now", "**Password:** [redacted] for now"),
        ("- **Token**: `" + "a1b2c3d4e5`", "- **Token**: `[redacted]`"),
        ("| password | " + "hunter22 |", "| password | [redacted] |"),
        ("DB_PW=" + "swordfish", "DB_PW=[redacted]"),
        ("db_pw: " + "hunter22", "db_pw: [redacted]"),
        ('password = """' + 'hunter22"""', 'password = """[redacted]"""'),
        ("secret = '''\n  " + "a1b2c3d4e5\n'''", "secret = '''\n  [redacted]\n'''"),
        ("DB_PASS=" + "a1" * 400 + "&user=app", "DB_PASS=[redacted]&user=app"),
        ("--password pw", "--password [redacted]"),
        ("postgres://app:pw/1@db/x", "postgres://app:[redacted]@db/x"),
        ("<password>" + "hunter22", "<password>[redacted]"),
        ("<password>" + "swordfish</password>", "<password>[redacted]</password>"),
        ('SECRET_KEY="django-insecure-' + 'ab2$k(9x@v)q7"', 'SECRET_KEY="[redacted]"'),
    ],
)
def test_only_the_secret_goes(text, expected):
    assert scrub(text) == expected


def test_a_shared_memory_and_a_note_go_through_the_scanner(project):
    key = "lin" + "_api_" + "".join(random.Random(2).choices(string.ascii_lowercase + string.digits, k=40))
    assert "left out what looks like a credential" in project.run("remember", f"Try {key} for the kiosk").stderr
    (file,) = (project.root / ".memhooks/memories").iterdir()
    assert file.read_text().endswith("Try [redacted] for the kiosk\n")
    assert "secret" in project.run("note", f"Why {key} here?", status=1).stderr


def test_what_older_rules_scrubbed_is_made_anew(tmp_path, monkeypatch):
    path, folder = str(tmp_path / "index.db"), str(tmp_path / "cache")
    with monkeypatch.context() as earlier:
        earlier.setattr(state, "SCRUB_RULES", 0)
        earlier.setattr(database, "SCRUB_RULES", 0)
        database.open_or_create(path, 1, "CREATE TABLE texts(text);").close()
        assert [state.cached(folder, __file__, build) for build in (lambda: "old", lambda: "new")] == ["old", "old"]
    assert database.open_existing(path, 1) is None
    assert state.cached(folder, __file__, lambda: "new") == "new"
