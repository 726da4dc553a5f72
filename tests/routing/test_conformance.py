import json

import jsonschema
import pytest
import yaml

from memhooks.core.config import Settings
from memhooks.core.repo import Repo
from memhooks.hookfile.model import json_schema
from memhooks.hookfile.parse import parse
from memhooks.routing.explain import describe
from tests.support import PROJECT_ROOT

CASES = sorted(path.parent for path in (PROJECT_ROOT / "tests/conformance").glob("*/case.json"))
SCHEMA = PROJECT_ROOT / "references/memhooks.schema.json"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, project):
    for file in case.glob("tree/**/*.in"):
        project.write(file.relative_to(case / "tree").with_suffix(""), file.read_bytes())
    for check in json.loads((case / "case.json").read_bytes())["checks"]:
        settings = Settings("", {"sensitivities": check.get("sensitivities")}, {}, [])
        route = describe(Repo(str(project.root)), settings, check["target"], check.get("roles", []))
        assert {key: route[key] for key in check["expect"]} == check["expect"]
        assert [warning.split(": ")[0] for warning in route["warnings"]] == check["warnings_at"]


def test_the_published_schema_is_current():
    assert json.loads(SCHEMA.read_bytes()) == json.loads(json_schema()), "run python -m memhooks.hookfile.model"


def test_all_that_the_parser_gives_fits_the_schema():
    validator = jsonschema.Draft202012Validator(json.loads(SCHEMA.read_bytes()))
    files = [file for case in CASES for file in case.glob("tree/**/MEMHOOKS.md.in")]
    assert len(files) > 40
    for file in files:
        validator.validate(parse(file.read_bytes(), "MEMHOOKS.md").fields)
    assert validator.is_valid({"x-tool": 1})
    assert not validator.is_valid({"recall_querys": []})
    assert not validator.is_valid({"recall_queries": [{"query": "Why?", "priority": 2}]})


@pytest.mark.parametrize("page", ["references/memhooks-format.md", "docs/hook-files.md"])
def test_the_manuals_hook_files_are_clean_yaml(page):
    examples = [part.partition("\n```")[0] for part in (PROJECT_ROOT / page).read_text("utf-8").split("```markdown\n")]
    whole = [example for example in examples[1:] if example.startswith("---")]
    assert whole
    for example in whole:
        file = parse(example.encode(), "MEMHOOKS.md")
        assert not file.problems
        assert file.fields == yaml.safe_load(example.split("---")[1])
