import pytest

from memhooks.core.authorship import typed_by_person

WORDS = "Why is <b>a < b</b> in src/a.py?"


@pytest.mark.parametrize(
    "message",
    [
        "{}",
        "<ide_opened_file>The user opened src/b.py</ide_opened_file>\n{}",
        "<ide_selection>Lines 1 to 2 of src/b.py: `x</ide_selection><ide_diagnostics>none</ide_diagnostics>{}",
        "{}\n<system-reminder>\nThe list of tasks is empty.\n</system-reminder>",
        "# Context from my IDE setup:\n\n## Active file: src/b.py\n\n## My request for Codex:\n{}\n",
        "# Context from my IDE setup:\r\n\r\n## Open tabs:\r\n- src/b.py\r\n\r\n## My request:\r\n{}",
        "<user_info>Linux</user_info>\n<user_query>\n{}\n</user_query>",
        "<command-name>/fix</command-name>\n<command-args>{}</command-args>",
        "[Request interrupted by user for tool use]\n{}",
        "<hook_context>ours</hook_context>\n\n{}\n--- Content from referenced files ---\nB = 2",
    ],
)
def test_the_persons_words_are_taken_out_of_what_surrounds_them(message):
    assert typed_by_person(message.format(WORDS)) == WORDS


@pytest.mark.parametrize(
    "notice",
    [
        "<system-reminder>\nThe build ended\n</system-reminder>",
        "  [SYSTEM NOTIFICATION - NOT USER INPUT]\nThe build ended",
        '<cross-session-message from="ci">The build ended</cross-session-message>',
        "<task-notification><status>done</status></task-notification>\nRead the output file for the result",
        '<scheduled-task name="nightly">Check the build</scheduled-task>',
        "<local-command-stdout>Compacted</local-command-stdout>",
        "<system-reminder>x</system-reminder>\nStop hook feedback:\nrun the tests",
        "[IMPORTANT: Background process 12 completed (exit code 0).\nCommand: make]",
        '{"task_id":"b1","description":"make","task_type":"local_bash"}',
    ],
)
def test_a_notice_has_no_words_of_theirs(notice):
    assert typed_by_person(notice) == ""


@pytest.mark.parametrize(
    "message",
    [
        "<system-reminder> tags show up in the log. Why?",
        "Strip `<system-reminder>x</system-reminder>` from the log",
        "Parse this:\n```\n<ide_selection>x</ide_selection>\n```",
        "<div>Hello</div> is not centred",
        "What does [SYSTEM NOTIFICATION mean?",
        "Notes\n## My request: keep the notes",
        '{"task_id":"b1","task_type":"nightly"} is refused, and must not be',
        '{"task_id":"b1","owner":"billing"}',
    ],
)
def test_a_person_may_speak_of_such_things(message):
    assert typed_by_person(message) == message
