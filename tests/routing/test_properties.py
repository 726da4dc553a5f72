import json
import marshal

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from memhooks.core.redact import printable
from memhooks.hookfile.model import Frontmatter
from memhooks.hookfile.parse import parse
from memhooks.routing.chain import summarise
from memhooks.routing.merge import merge
from memhooks.routing.route import Route

WORDS = [
    "why",
    "Retry:",
    "#4",
    "#",
    "-",
    "*",
    "a,",
    "'",
    '"',
    "[x]",
    "{",
    "\\",
    "é",
    "tags:",
    "no",
    "?",
    "&a",
    "|",
    "1.",
]
TEXT = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join)
NAMES = st.lists(TEXT, min_size=1, max_size=3)
ENTITY = st.fixed_dictionaries({"name": TEXT}, optional={"type": TEXT, "salience": st.sampled_from([0.0, 0.25])})
BACKENDS = st.fixed_dictionaries({"mem0": st.fixed_dictionaries({"filters": NAMES}, optional={"k": st.integers(0, 9)})})
SHARED = {"tags": NAMES, "entities": st.lists(TEXT | ENTITY, min_size=1, max_size=3), "backends": BACKENDS}
CUE = st.fixed_dictionaries({"query": TEXT}, optional={"when": st.fixed_dictionaries({"roles": NAMES}), **SHARED})
FIELDS = st.fixed_dictionaries(
    {"recall_queries": st.lists(TEXT | CUE, min_size=1, max_size=4)},
    optional={"inherits": st.booleans(), "bank": TEXT, "exclude": NAMES, **SHARED},
)
PIECES = [
    "---\n",
    "\n",
    "\n",
    "\n  ",
    "\n  - ",
    "\n    ",
    "\t",
    "- ",
    ": ",
    " ",
    "]",
    "}",
    "*a",
    "<<: ",
    ">",
    "```\n",
    *WORDS,
]
PIECES += [f"\n{indent}{key}: " for indent in ("", "    ") for key in ("tags", "when", "roles", "query", "backends")]
PIECES += [
    "\nrecall_queries:",
    "\nexclude: ",
    "\nsensitivity: ",
    "<private>",
    "</private>",
    "\\ud800",
    "\x85",
    "=======\n",
]
PIECES += [f"\n<!-- memhooks:{kind}:{edge} -->\n" for kind in ("auto", "notes") for edge in ("start", "end")]


def route_of(*files):
    route = Route("/", "")
    texts = [f"---\n{json.dumps(fields)}\n---\n".encode() for fields in files]
    merge(route, [(str(depth), summarise(parse(text, ""))) for depth, text in enumerate(texts)])
    return route


def contents(route):
    lists = (route.entities, route.tags, route.exclude)
    cues = [(cue.value, cue.entities, cue.tags, cue.exclude, cue.backends) for cue in route.cues]
    return cues, [[item.value for item in items] for items in lists], route.bank, route.backends


@settings(max_examples=300)
@given(FIELDS, st.sampled_from([False, True, None]), st.sampled_from([None, '"', "'", "|", ">"]), st.integers(2, 5))
def test_mending_keeps_the_meaning_of_yaml_that_a_program_wrote(fields, flow, style, indent):
    text = yaml.safe_dump(fields, default_flow_style=flow, default_style=style, indent=indent, sort_keys=False)
    file = parse(f"---\n{text}---\n".encode(), "")
    assert (file.fields, file.problems) == (fields, []), text


@given(st.text(min_size=1).map(printable).map(str.strip).filter(bool))
def test_any_quoted_text_reads_back(text):
    written = yaml.safe_dump(text, default_style='"', width=10**6)
    assert parse(f"---\nrecall_queries:\n  - {written}---\n".encode(), "").fields == {"recall_queries": [text]}


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(PIECES), max_size=30).map(lambda parts: f"---\n{''.join(parts)}".encode()) | st.binary()
)
def test_any_bytes_give_valid_fields_and_real_lines(data):
    file = parse(data, "")
    Frontmatter.model_validate(file.fields)
    assert all(1 <= problem.line <= len(data.splitlines()) + 1 and problem.fix for problem in file.problems)
    merge(Route("/", ""), [("", marshal.loads(marshal.dumps(summarise(file))))])


@given(st.lists(FIELDS, max_size=2), FIELDS)
def test_nothing_crosses_a_cut(above, own):
    own = own | {"inherits": False}
    assert contents(route_of(*above, own)) == contents(route_of(own))


@given(st.lists(FIELDS, min_size=1, max_size=3))
def test_an_empty_file_changes_nothing(files):
    assert contents(route_of({}, *files, {})) == contents(route_of(*files))


@given(st.lists(FIELDS, min_size=1, max_size=3))
def test_every_cue_is_asked_once_or_has_a_reason(files):
    route = route_of(*files)
    assert len(route.cues) + len(route.omitted) == sum(len(fields["recall_queries"]) for fields in files)
    assert len({cue.text for cue in route.cues}) == len(route.cues)
