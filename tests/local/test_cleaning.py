import pytest

from memhooks.local.commits.cleaning import authors_words

WHY = "The kiosk reboots when two scans overlap."


@pytest.mark.parametrize(
    "noise",
    [
        "<!-- Thanks for contributing!\n\nRun `make check` first. -->",
        "## Checklist\n\n- [x] Tests added\n- [ ] Docs written",
        "1a2b3c4d Add a lock (Dev)\n\nPull request description:\n\nACKs for top commit:\n  dev: ACK 1a2b3c4d",
        "* [X] I have read the guidelines",
        "## Screenshots\n\n![before](https://example.com/a.png)\n\n## Notes",
        '<img width="40" src="https://example.com/a.png">',
        "<!-- This is an auto-generated comment: release notes -->\n## Summary\n- Bug fixes\n"
        "<!-- end of auto-generated comment: release notes -->",
        "<details>\n<summary>Changelog</summary>\n<p>Faster padding</p>\n</details>\n<br />",
        "- [Release notes](https://example.com/r)\n\n---\nupdated-dependencies:\n- dependency-name: pad\n...",
        "This PR contains the following updates:\n\n| Package | Change |\n|---|---|\n\n### Configuration",
    ],
)
def test_only_the_author_is_left(noise):
    assert authors_words(f"{WHY}\n\n{noise}") == WHY


@pytest.mark.parametrize(
    "own",
    [
        "<script> tags in a <div> are now hoisted, and `<!-- keep -->` stays.",
        "```html\n<!-- marker -->\n<p>a &amp; b</p>\n\n\n- [ ] box\n```",
        "    <!-- marker -->\n    <p>a</p>",
        "## Why\n\n### Load\n\nToo high.\n\n- [x] Lock the scanner",
    ],
)
def test_the_authors_words_and_code_stay(own):
    assert authors_words(f"{WHY}\n\n{own}") == f"{WHY}\n\n{own}"


def test_a_persons_folded_text_is_unfolded():
    folded = "<details>\n<summary>Why</summary>\n<p>Scans &amp; prints share a port.</p>\n</details>"
    assert authors_words(folded) == "Why\nScans & prints share a port."
