import pytest
from hypothesis import given
from hypothesis import strategies as st

from memhooks.core.redact import REDACTED, printable, private_spans, scrub

# Built from pieces, so that no secret scanner takes this file for a leak.
SECRETS = [
    "AKIA" + "A1B2C3D4E5F6G7H8",
    "ghp" + "_" + "a1B2" * 9,
    "github_pat" + "_" + "a1B2" * 9,
    "sk-" + "ant-api03-" + "a1B2" * 8,
    "sk_" + "live_" + "a1B2" * 6,
    "xox" + "b-123456789012-abcdefABCDEF",
    "AIza" + "a1B2c" * 7,
    "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJlMQ",
    "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIabc\n-----END RSA PRIVATE KEY-----",
]


@pytest.mark.parametrize("secret", SECRETS)
def test_a_key_is_redacted_and_its_sentence_kept(secret):
    assert scrub(f"We used {secret} there.") == f"We used {REDACTED} there."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("password=hunter2x9", "password=[redacted]"),
        ('"api_key": "abc123def456"', '"api_key": "[redacted]"'),
        ("AWS_SECRET_ACCESS_KEY=wJalr/K7MDENG/bPxRfi", "AWS_SECRET_ACCESS_KEY=[redacted]"),
        ("postgres://app:s3cret@db/x", "postgres://app:[redacted]@db/x"),
        ("Authorization: Bearer abcdef0123456789abcdef", "Authorization: Bearer [redacted]"),
        ("postgres://u:p@ss1@db/x", "postgres://u:[redacted]@db/x"),
        ("DB_PASSWORD=correcthorsebattery", "DB_PASSWORD=[redacted]"),
        ("a <private>b</private> c", "a […] c"),
        ("a <PRIVATE>b</Private> c", "a […] c"),
        ("a <private>b <private>c</private> d</private> e", "a […] e"),
        ("a <private>never closed\nb", "a […]"),
        ("a <pri\x00vate>b</private> c", "a […] c"),
        ("a <pri<private></private>vate>b", "a <pri[…]vate>b"),
        ("<private>all</private> <private>of it", ""),
        ("a<private>b</private> c", "a[…] c"),
        ("`a <private>b</private>` c", "`a […]` c"),
        ("PKey<Private> a <private>b</private> c", "PKey<Private> a […] c"),
        ("a <private>b PKey<Private> c</private> d", "a […] d"),
        ("a <private>b<private>c</private> d</private> e", "a […] e"),
        ("`a` <private>b `c`", "`a` […]"),
        ("```\na\n```\n<private>b", "```\na\n```\n[…]"),
        ("这是<private>秘密", "这是[…]"),
        ("a\U000e0041\U000e007fb", "ab"),
        ("\x1b[31mred\x9b\u202e", "red"),
        (f"\x1b[32m{SECRETS[1]}\x1b[0m", "[redacted]"),
    ],
)
def test_scrub(text, expected):
    assert scrub(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "token: refresh it earlier",
        "token: base64-encode the value",
        "max_token=4096000",
        "GITHUB_TOKEN=${{ secrets.TOKEN }}",
        "The secret: ordering matters",
        "See https://example.com:8080/a@b",
        "Fix task-scheduler-and-its-many-friends",
        "Revert 0123456789abcdef0123456789abcdef01234567",
        "    --- PASS: TestBranch/old_format:_7_hex_chars (0.00s)",
        "PASS: tests/utf8-1.sh\nPASS: test_utf8_names\nPASS: pay_test.go:12: Suite.TestRefund",
        "#include <private_api.h>",
        "Load the PKey<Private> once, with parse::<Private>(pem)",
        "Wrap it in `<private>` and go on",
        "```xml\n<private>\n```\nand go on",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert scrub(text) == text


@pytest.mark.parametrize("text", ["PASS: hunter22", "env:\n  PASS: test_h4nter2", "DB_PASS: test_h4nter2"])
def test_a_password_is_not_taken_for_a_tests_verdict(text):
    assert scrub(text).endswith("PASS: [redacted]")


@given(st.lists(st.sampled_from(["<private>", "</private>", "<pri", "vate>", "\x1b", " ", "a", *SECRETS]) | st.text()))
def test_nothing_private_or_unprintable_survives(pieces):
    result = scrub(" ".join(pieces))
    assert not private_spans(result)
    assert not any(secret in result for secret in SECRETS)
    assert printable(result) == result
