"""The manual agrees with the program."""

import re
import shlex
import subprocess

import pytest

from memhooks.commands import _parser
from scripts import write_commands_page
from tests.support import PROJECT_ROOT

PAGES = sorted(path for pattern in ("*.md", "docs/*.md", "references/**/*.md") for path in PROJECT_ROOT.glob(pattern))


def blocks(language):
    return [
        pytest.param(match[1], id=f"{page.name}-{number}")
        for page in PAGES
        for number, match in enumerate(re.finditer(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8")), 1)
    ]


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("script", blocks("sh"))
def test_a_shell_block_runs_in_the_example_repository(example, script):
    done = subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=example.root, input=b"", capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("script", blocks("console"))
def test_a_command_that_cannot_run_here_is_still_spelt_right(script):
    parser = _parser.build()
    for line in re.findall(r"(?m)^(?:\$ )?memhooks ([a-z].*?)(?: [|>&<].*)?$", script.replace("\\\n", " ")):
        assert parser.parse_args(shlex.split(line, comments=True)).subcommand == line.split()[0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{name}#{anchor}"


def test_the_commands_page_is_current():
    assert write_commands_page.PAGE.read_text("utf-8") == write_commands_page.page()
