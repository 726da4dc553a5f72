import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memhooks.core import fastjson, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Why is the tax rounded?", ["tax", "rounded"]),
        ("readTimeout read_timeout", ["read", "timeout", "readtimeout"] * 2),
        ("HTTPServer URLs", ["http", "server", "httpserver", "urls"]),
        ("修复缓存", ["修复", "复缓", "缓存"]),
        ("API缓存", ["api", "缓存"]),
        ("Кэш сессий", ["кэш", "сессий"]),
    ],
)
def test_terms(text, expected):
    assert words.terms(text) == expected


def test_a_phrase_is_whole_words_in_order():
    text = words.words("Drop the Legacy-invoicing path; 旧版接口")
    found = [
        words.has_phrase(text, words.words(p)) for p in ("legacy invoicing", "旧版", "invoicing legacy", "leg", "")
    ]
    assert found == [True, True, False, False, False]


JSON = st.recursive(
    st.none() | st.integers() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner)
)


@given(JSON)
def test_fast_json_reads_what_json_writes(value):
    assert fastjson.loads(json.dumps(value)) == value


@pytest.mark.parametrize("text", ["", '{"cwd":', "{} x", "[" * 100_000, '"\\x"'], ids=range(5))
def test_fast_json_refuses_garbage(text):
    with pytest.raises(ValueError):
        fastjson.loads(text)


@pytest.mark.parametrize(
    "path",
    [
        *("tests/pay.py", "test_pay.py", "pay_test.go", "src/pay.test.ts", "src/pay.spec.ts", "pay_spec.rb"),
        *("spec/helper.rb", "src/PayTest.java", "Shop.Tests/Pay.cs", "src/__tests__/pay.js", "e2e_test/env.go"),
    ],
)
def test_a_test_is_known_by_its_path(path):
    assert words.is_test(path)


@pytest.mark.parametrize(
    "path", ["pkg/pod_spec.go", "api/spec.go", "src/ABTestRouter.ts", "lab/blood_test_results.py", "latest.c", ".env"]
)
def test_code_that_only_speaks_of_tests_is_none(path):
    assert not words.is_test(path)
