"""What `check` costs on a diff of 50 files, as a multiple of `git blame` of its hunks, in processor time.

`python -m benchmarks.check_speed CLONE`. The index is warm. `first` is before any file's past has been cached.
"""

import json
import resource
import subprocess

from benchmarks.past import Past, clones_parser, name_of, past_of
from memhooks.guard import diffs

FILES = 50


def seconds(past: Past, *command: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=past.root, env=past.env, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert not done.stderr, done.stderr
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def costs(past: Past) -> dict[str, float]:
    """The change is the history's last commits, as far back as it takes to have that many files."""
    base, paths = past.clone_head, list[str]()
    while len(paths) < FILES:
        base = past.git("rev-parse", f"{base}~5").strip()
        paths = past.git("diff", "--name-only", "--diff-filter=M", base, past.clone_head).splitlines()[:FILES]
    past.go_to(base)
    past.wait_for_jobs()
    past.git("checkout", past.clone_head, "--", *paths)
    blame = 0.0
    for file in diffs.parse(past.git("diff", "HEAD").encode()):
        lines = [f"-L{hunk.old_start},+{len(hunk.marked(b' -'))}" for hunk in file.hunks]
        blame += seconds(past, "git", "blame", *lines, "HEAD", "--", file.path)
    return {turn: seconds(past, "memhooks", "check") / blame for turn in ("first", "again")} | {"blame seconds": blame}


def main() -> None:
    for clone in clones_parser(__doc__).parse_args().clones:
        with past_of(clone) as past:
            figures = {name: round(value, 2) for name, value in costs(past).items()}
        print(json.dumps({"history": name_of(clone)} | figures), flush=True)


if __name__ == "__main__":
    main()
