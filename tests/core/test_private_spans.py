import pytest

from memhooks.hookfile.parse import parse
from memhooks.local.records.reader import parse_record

RUST = "Load the PKey<Private> once, since `Key<Private>` is slow to parse."


def test_a_type_named_private_costs_no_text_of_a_memory_a_commit_or_guidance(project):
    project.commit(
        f"Cache the key\n\n{RUST} Commit ends.", {"a.rs": "1", "MEMHOOKS.md": f"---\n---\n{RUST} File ends."}
    )
    project.run("remember", f"{RUST} Memory ends.", "--path", "a.rs")
    text = project.run("recall", "a.rs", "--prompt", "why is the key slow to parse").stdout
    assert all(f"{RUST} {kind} ends." in text for kind in ("Commit", "File", "Memory"))


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("---\nid: a1\ntitle: Kiosk <private>hush\ntags: [hush]\n---\nhush</private> Shown.", "[…] Shown."),
        ("---\nid: a1\ntitle: Kiosk <private>hush\ntags: [hush]\n---\nhush", "[…]"),
        ("---\nid: a1\ntitle: Kiosk <private>hush\ntags: [hush]\nx: hush</private>\n---\nShown.", "Shown."),
    ],
)
def test_a_span_that_starts_in_a_records_frontmatter_hides_all_that_it_covers(content, text):
    record = parse_record(content, "2024-01-01")
    assert (record.id, record.title, record.tags, record.text) == ("a1", "Kiosk", [], text)


def test_a_span_runs_from_a_hook_files_frontmatter_into_its_guidance():
    file = parse(
        b"---\nrecall_queries:\n  - Shown?\n  # <private>\n  - Hush?\n---\nHush.</private> Told.", "MEMHOOKS.md"
    )
    assert (file.fields["recall_queries"], file.guidance) == (["Shown?"], "[…] Told.")
