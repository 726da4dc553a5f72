"""Each cue's commits, kept until HEAD moves: every conversation and subagent starts by asking the same cues."""

from __future__ import annotations

from memhooks.core import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.local.commits.history import History
    from memhooks.local.matching import WordIndex
    from memhooks.local.sources import Sources
    from memhooks_adapters.base import Memory, Request

_MAX_CUES = 500


def commits_for_cue(sources: Sources, history: History, index: WordIndex, request: Request) -> list[Memory]:
    path = sources.repo.worktree_state("cues")
    version = (sources.head, history.size, sources.records and sources.records.size)
    stored = state.load(path)
    scores_by_cue = stored[1] if stored and stored[0] == version and len(stored[1]) < _MAX_CUES else {}
    key = (request.query, *request.paths, request.entities, request.tags, request.limit, request.unasked)
    if key in scores_by_cue:
        ids = history.ids_of(scores_by_cue[key])
        return [history.memory(ids[sha], score) for sha, score in scores_by_cue[key].items() if sha in ids]
    from memhooks.local.commits.word_search import commits_answering

    memories = commits_answering(history, index, sources.subject_of(request), request)
    state.save(path, (version, scores_by_cue | {key: {memory.id: memory.score for memory in memories}}))
    return memories
