"""The project's files as a model is shown them, so that it can say where a decision must be followed."""

import os
from collections import Counter
from collections.abc import Iterable

from memhooks.core import git, words
from memhooks.core.quoting import size
from memhooks.core.repo import Repo
from memhooks.local.conversations.exchanges import terms_in

_HEADING = "The project's files, by folder:"
MOST_BYTES = 16_000


class FileList:
    """Tests and documents are left out: they follow the code."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        listed = git.files(repo) if repo.git_dir else []
        code = (path for path in listed if path.isprintable() and words.is_code(path))
        self._terms = {path: terms_in(path.rpartition(".")[0] or path) for path in code}
        self._counts = Counter(term for terms in self._terms.values() for term in terms)

    def __contains__(self, path: str) -> bool:
        """Whether the project has this file, listed or not."""
        file = self._repo.absolute(path)
        return os.path.isfile(file) and self._repo.relative(file) == path

    def text(self, talk: str, touched: Iterable[str], room: int) -> str:
        """Where not all fit, those come first that share rare words with the talk, or lie beside what it touched."""
        said, near = terms_in(talk), {_folder(path) for path in touched}

        def worth(path: str) -> float:
            return sum(1 / self._counts[term] for term in self._terms[path] & said) + (_folder(path) in near) / 10

        folders: dict[str, list[str]] = {}
        room = min(room, MOST_BYTES) - size(_HEADING) - 2
        for path in sorted(self._terms, key=lambda path: (-worth(path), path.count("/"), path)):
            folder = _folder(path)
            name = f'"{path.removeprefix(folder)}"' if "," in path else path.removeprefix(folder)
            if (room := room - size(name) - size(folder) * (folder not in folders) - 4) < 0:
                break
            folders.setdefault(folder, []).append(name)
        lines = [f"{folder or './'}: {', '.join(sorted(folders[folder]))}" for folder in sorted(folders)]
        return "\n".join([_HEADING, *lines, "", ""]) if lines else ""


def _folder(path: str) -> str:
    return path[: path.rfind("/") + 1]
