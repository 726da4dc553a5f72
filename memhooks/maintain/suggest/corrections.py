"""The user's corrections. A hook file is shared, so the cue names the file and nothing that was said."""

import os
from collections.abc import Iterator

from memhooks.local.conversations.shelf import Shelf
from memhooks.maintain.suggest.model import Lead
from memhooks.maintain.suggest.past import Past, home_of

_FIRM = 0.7
_STRENGTH = 3


def leads(past: Past, shelf: Shelf) -> Iterator[Lead]:
    for path, rows in shelf.corrections(_FIRM).items():
        if past.work_on(path):
            question = f"What was ruled out for {os.path.basename(path)}, and why?"
            reason = "you corrected an agent in this file"
            yield Lead("correction", [question], reason, [path], home_of([path]), _STRENGTH, [*map(shelf.memory, rows)])
