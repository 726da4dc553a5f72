"""Do the excerpts that a hook may inject hold a decision? `python -m benchmarks.deciding CLONE…`.

Each CLONE is one that benchmarks/conversations.py can read, and that deciding_labels.tsv has labels for. Its
transcripts are imported and divided into excerpts. Those that the gate takes for decisions are held against the labels.
"""

import argparse
import json
import os
import sys
from collections import Counter
from pathlib import Path
from unittest import mock

from benchmarks import conversations
from benchmarks.past import name_of, past_of
from memhooks.core.repo import find_repo
from memhooks.local.conversations import indexer, kept
from memhooks.recall.decisions import DECIDES

LABELS = Path(__file__).with_name("deciding_labels.tsv")
LASTING, CONTEXT, NEITHER = "lasting", "context", "neither"


def read_labels() -> dict[str, dict[str, str]]:
    """By the start of a conversation's id, and then by a message's time."""
    rows = (line.split("\t") for line in LABELS.read_text("utf-8").splitlines() if not line.startswith("#"))
    return {
        name: dict.fromkeys(context.split(), CONTEXT) | dict.fromkeys(lasting.split(), LASTING)
        for name, lasting, context in rows
    }


def imported(clone: Path) -> list[indexer.Divided]:
    with past_of(clone) as past, mock.patch.dict(os.environ, past.env, clear=True):
        conversations.import_published(past)
        return [*map(indexer.divided, kept.stamps(find_repo(str(past.root))))]


def counts_in(clone: Path) -> Counter[str]:
    labels, counts = read_labels(), Counter[str]()
    for conversation, excerpts, _ in imported(clone):
        if (own := labels.get(conversation.id[:8])) is None:
            continue
        for excerpt in excerpts:
            said = [own.get(str(one.time), NEITHER) for one in excerpt.exchanges if one.is_users]
            counts["lasting messages"] += said.count(LASTING)
            if excerpt.decides >= DECIDES:
                counts["excerpts"] += 1
                counts["excerpts with a lasting message"] += LASTING in said
                counts.update(f"quoted, {label}" for label in said)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    for clone in parser.parse_args().clones:
        if not (counts := counts_in(clone)):
            sys.exit(f"{LABELS.name} has no labels for the conversations in {clone}")
        print(json.dumps({"project": name_of(clone), **dict(sorted(counts.items()))}))


if __name__ == "__main__":
    main()
