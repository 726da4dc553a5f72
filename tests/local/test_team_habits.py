"""Histories of teams that squash, merge and use bots, through the real command and real git."""

import subprocess

import pytest

WHY = "Two scans at once reboot the kiosk."


def recalled(project, *arguments):
    return {memory["id"]: memory for memory in project.json("recall", *arguments)["memories"]}


def status(project, commit):
    return next(memory for memory in project.json("search", "scanner")["memories"] if memory["id"] == commit).get(
        "status"
    )


def merged_branch(project, messages, merge_message):
    project.commit("start")
    project.git("switch", "-qc", "topic")
    commits = [project.commit(message, {"scan.py": f"lock = {n}\n"}) for n, message in enumerate(messages)]
    project.git("switch", "-q", "main")
    beside = project.commit("Dim the scanner lamp at night", {"lamp.py": "dim = 1\n"})
    project.git("merge", "-q", "--no-ff", "topic", "-m", merge_message)
    return commits, beside, project.git("rev-parse", "HEAD").strip()


def test_a_template_is_left_out_even_after_it_was_replaced(project):
    template = ".gitlab/merge_request_templates/Default.md"
    project.commit("Add a form", {template: "## Motive\n\nExplain yourself, with `code`.\n\n- [ ] Changelog\n"})
    project.commit("Shorten the form", {template: "Why?\n"})
    project.run("index")
    commit = project.commit(f"Lock the scanner\n\nExplain yourself, with `code`.\n\n{WHY}\n\n- [x] Changelog")
    assert recalled(project, "--prompt", "lock scanner")[commit]["text"] == f"Lock the scanner\n\n{WHY}"


def test_a_form_that_is_kept_elsewhere_is_known_by_its_repeats(project):
    form = "**Motive**\n\nPlease say what a customer would notice.\n\n"
    for number in range(5):
        project.commit(f"Restyle page {number} (#{number + 1})\n\n{form}")
    commit = project.commit(f"Lock the scanner (#9)\n\n{form}{WHY}")
    text = recalled(project, "--prompt", "lock scanner")[commit]["text"]
    assert WHY in text
    assert "customer" not in text


def test_a_merge_speaks_for_its_branch_alone(project):
    _, beside, merge = merged_branch(project, ["wip", "Add a lock"], f"Merge branch 'topic'\n\nLock scans\n\n{WHY}")
    assert merge in recalled(project, "scan.py:1")
    assert [*recalled(project, "lamp.py")] == [beside]


@pytest.mark.parametrize(
    "revert",
    [
        "Back out the lock (#8)\n\nThis reverts #7.",
        "Back out the lock\n\nReverts https://example.com/acme/kiosk/pull/7",
        "revert: lock (#7) (#8)",
        'Revert "Lock the scanner" (#8)',
    ],
)
def test_a_revert_without_a_hash(project, revert):
    commit = project.commit("Lock the scanner (#7)", {"scan.py": "lock = 1\n"})
    project.commit(revert, {"scan.py": "lock = 0\n"})
    assert status(project, commit).startswith("reverted")
    project.commit("Bring it back (#9)\n\nReverts acme/kiosk#8", {"scan.py": "lock = 1\n"})
    assert bool(status(project, commit)) == ("#8" not in revert)


def test_another_projects_number_reverts_nothing(project):
    commit = project.commit("Lock the scanner (#7)", {"scan.py": "lock = 1\n"})
    project.commit("Pin the driver (#8)\n\nReverts vendor/driver#7", {"deps.txt": "driver\n"})
    assert not status(project, commit)


@pytest.mark.parametrize("revert", ["Undo\n\nThis reverts commit {}.", "Undo\n\nThis reverts merge request !5"])
def test_a_reverted_merge_takes_its_branch_along(project, revert):
    messages = ["Lock the scanner", "Release the scanner on error"]
    commits, beside, merge = merged_branch(project, messages, "Merge branch 'topic'\n\nSee merge request acme/kiosk!5")
    project.commit(revert.format(merge), {"scan.py": ""})
    assert [bool(status(project, commit)) for commit in (*commits, beside)] == [True, True, False]


def test_bumps_never_displace_a_persons_pin(project):
    pin = project.commit("Keep leftpad below version 3\n\nIt pads twice.", {"deps.txt": "leftpad==2.0\n"})
    stream = ""
    for n in range(350):
        message = f"chore(deps): bump leftpad from 2.{n} to 2.{n + 1}\n\nBumps leftpad to a new version."
        stream += (
            f"commit refs/heads/main\ncommitter Dev <d@example.invalid> 1900000000 +0000\ndata <<.\n{message}\n.\n"
        )
        stream += f"from {pin}\n" * (not n) + f"M 644 inline deps.txt\ndata <<.\nleftpad==2.{n + 1}\n.\n"
    subprocess.run(["git", "fast-import", "--quiet"], input=stream, text=True, cwd=project.root, check=True)
    project.git("reset", "-q", "--hard")
    task = ("--prompt", "Bump leftpad to version 3")
    for arguments in (task, (*task, "deps.txt"), ("deps.txt:1",)):
        assert next(iter(recalled(project, *arguments))) == pin, arguments


def test_inflected_words(project):
    forms = {
        "Запрещена повторная печать чеков": "повторной печати чека",
        "Zablokowano drukowanie paragonów": "blokadę drukowania paragonu",
        "Verbindung zum Drucker begrenzen": "Warum sind Verbindungen zu Druckern begrenzt",
        "Limitar la impresión de recibos duplicados": "por qué limitamos el recibo duplicado",
    }
    commits = [project.commit(message) for message in forms]
    assert [[*recalled(project, "--prompt", prompt)] for prompt in forms.values()] == [[one] for one in commits]
    assert not recalled(project, "--prompt", "печенье повара")
