import os
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memhooks.runtimes.shell import shell_targets, start_of
from memhooks.runtimes.shell.syntax import split_commands
from memhooks.runtimes.targets import MAX_TARGETS, merged
from tests.runtimes.support import told

TOKEN = "auth/token.py"
CASES = {
    "cat auth/token.py src/a.py": f"read {TOKEN}; read src/a.py",
    "/bin/cat -n 'auth/my file.py'": "read auth/my file.py",
    r"cat auth/my\ file.py 2>/dev/null": "read auth/my file.py",
    'cat "$PWD/src/a.py" 2>&1': "read src/a.py",
    "cat auth/*.py": "search auth",
    "sed -n 40,80p auth/token.py": f"read {TOKEN}:40-80",
    "sed -n '1,5p;90,$p' auth/token.py": f"read {TOKEN}:1-5,90-100",
    "sed -ne '10,+4p' -e 30p auth/token.py": f"read {TOKEN}:10-14,30-30",
    "sed -n '40,80p;81q' auth/token.py": f"read {TOKEN}:40-80",
    "sed -n '/def/,/^$/p' auth/token.py": f"read {TOKEN}",
    "sed -n '40,/end/p' auth/token.py": f"read {TOKEN}",
    "sed -n 1,9p auth/token.py && sed -n 50,60p auth/token.py": f"read {TOKEN}:1-9,50-60",
    "sed -n 5,9p < auth/token.py": f"read {TOKEN}:5-9",
    "head auth/token.py": f"read {TOKEN}:1-10",
    "head -n 25 auth/token.py": f"read {TOKEN}:1-25",
    "head -c 25 auth/token.py": f"read {TOKEN}",
    "tail -5 auth/token.py": f"read {TOKEN}:96-100",
    "tail -n +90 auth/token.py": f"read {TOKEN}:90-100",
    "head -80 auth/token.py | tail -n20": f"read {TOKEN}:61-80",
    "tail -n +40 auth/token.py | head -10": f"read {TOKEN}:40-49",
    "nl -ba auth/token.py | sed -n '10,20p'": f"read {TOKEN}:10-20",
    "cat auth/token.py |\n  head -3": f"read {TOKEN}:1-3",
    "cat auth/token.py | grep x | head -3": f"read {TOKEN}",
    "git show HEAD:auth/token.py | head -3": f"read {TOKEN}",
    "awk 'NR>=40 && NR<80 {print}' auth/token.py": f"read {TOKEN}:40-79",
    "awk -F: 'NR==3,NR==7' auth/token.py": f"read {TOKEN}:3-7",
    "rg -n -g '*.py' -C 3 src auth": "search auth",
    "rg --files auth src": "search auth; search src",
    "grep -rn -e auth -- src/a.py": "search src/a.py",
    "grep -A3 auth": "search .",
    "ls -la auth | grep src": "search auth",
    "find auth -name src": "search auth",
    "git log --oneline -n 5 -- auth/token.py": f"read {TOKEN}",
    "git log -S auth -m src": "search src",
    "git diff -b src/a.py": "read src/a.py",
    "git -C auth --no-pager blame -L 10,20 token.py": f"read {TOKEN}:10-20",
    "git log -L10,+5:auth/token.py": f"read {TOKEN}:10-15",
    "git diff main...HEAD": "",
    "git commit -m 'cat auth/token.py' src/a.py": "",
    "cd auth && cat token.py": f"search auth; read {TOKEN}",
    "(cd auth; ls); cat src/a.py": "search auth; read src/a.py",
    "cd auth; cd -; cat src/a.py": "search auth; search .; read src/a.py",
    "cd $DIR && cat src/a.py > out.txt": "",
    'bash -lc "cd auth && sed -n 1,2p token.py"': f"search auth; read {TOKEN}:1-2",
    "LC_ALL=C timeout 5 cat src/a.py  # cat src/b.py": "read src/a.py",
    "if true; then cat src/a.py; fi": "read src/a.py",
    "diff <(cat src/a.py) <(cat src/b.py)": "read src/a.py; read src/b.py",
    "echo 'cat src/a.py; rm src/b.py' \"> x\"": "",
    "echo $(date) `date` > $OUT": "",
    "[[ $a > b ]] && (( n > 3 ))": "",
    'git commit -m "$(cat <<\'EOF\'\nFix :) a > b; rm b.py\n"quoted" -> x\nEOF\n)" && cat src/a.py': "read src/a.py",
    "pytest -q > /dev/null": "",
    "echo x >> auth/new/x.py": "edit auth/new/x.py",
    "cat > auth/x.py <<'EOF'\nrm src/a.py\nEOF\ncat src/b.py": "edit auth/x.py; read src/b.py",
    "python - <<-EOF\n\tif a > b: pass\n\tEOF": "",
    "echo x | tee -a auth/x.py": "edit auth/x.py",
    "sed -i.bak 's/a/b/' src/a.py": "edit src/a.py",
    "sed -i '' -e 's/a/b/' src/a.py": "edit src/a.py",
    "sed -Ei 's/a/b/' src/*.py": "edit src/a.py; edit src/b.py",
    "perl -pi -e 's/a/b/' src/a.py": "edit src/a.py",
    "mv old.py src/a.py": "edit src/a.py from old.py",
    "git mv lib/a.py src": "edit src/a.py from lib/a.py",
    "git mv login auth": "edit auth from login",
    "cp -r src/a.py auth/copy.py": "edit auth/copy.py",
    "rm -f auth/gone.py": "delete auth/gone.py",
    "rm x.py; echo > x.py": "edit x.py",
    "git rm --cached src/a.py": "",
    "apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: auth/old.py\n*** End Patch\nEOF": "delete auth/old.py",
    "cat 'unclosed": "",
}


@pytest.mark.parametrize(("line", "expected"), CASES.items())
def test_command_lines(tree, line, expected):
    assert told(merged(shell_targets(line, str(tree))), tree) == expected


@pytest.mark.parametrize(
    ("line", "ended_in", "expected"),
    [
        ("cat src/a.py; cd auth && cat token.py", "auth", f"read src/a.py; search auth; read {TOKEN}"),
        ("cd ../auth && cat token.py", "auth", f"search auth; read {TOKEN}"),
        ("cd .. && cat src/a.py", ".", "search .; read src/a.py"),
        ("cd auth && cat token.py && cd ..", ".", f"search auth; read {TOKEN}; search ."),
        ("cd auth && cat token.py", ".", f"search auth; read {TOKEN}"),
        ("(cd auth && cat token.py)", ".", f"search auth; read {TOKEN}"),
        ("cd ROOT/auth && cat token.py", "auth", f"search auth; read {TOKEN}"),
        ("echo > lost.py; cd ..", ".", "search ."),
    ],
)
def test_a_command_is_followed_back_from_where_it_ended(tree, line, ended_in, expected):
    line = line.replace("ROOT", str(tree))
    start = start_of(line, os.path.normpath(tree / ended_in))
    assert told(merged(shell_targets(line, start)), tree) == expected


def test_past_the_cap_edits_are_kept_before_reads(project):
    names = [project.write(f"f{number}.py", "").name for number in range(60)]
    found = merged(shell_targets("; ".join(f"cat {name}" for name in names) + "; touch new.py", str(project.root)))
    assert len(found) == MAX_TARGETS
    assert told(found[-1:], project.root) == "edit new.py"


def test_a_huge_here_document_does_not_hide_what_follows(tree):
    line = "cat > big.txt <<EOF\n" + "text\n" * 200_000 + "EOF\ncat src/a.py"
    assert told(shell_targets(line, str(tree)), tree) == "edit big.txt; read src/a.py"


@given(st.lists(st.text(st.characters(exclude_characters="\r")), min_size=1, max_size=5))
def test_quoted_words_read_back(words):
    assert split_commands(shlex.join(["echo", *words]))[0].words == ["echo", *words]


PIECES = sorted({word for line in CASES for word in line.split()} | {*"\0\n\\'\"`$(){}<>|&;#~²\ud800", "-", "<<"})


@settings(max_examples=600)
@given(line=st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join) | st.text())
def test_any_line_gives_sound_targets(tree, line):
    for target in merged(shell_targets(line, start_of(line, str(tree)))):
        assert os.path.isabs(target.path)
        assert "\0" not in target.path
        assert all(1 <= first <= last for first, last in target.spans)
