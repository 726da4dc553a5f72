import random
import string

from memhooks.core.redact import scrub
from memhooks.core.scanner import holds_credential, scrub_for_storage


def test_the_scanner_removes_a_key_that_our_patterns_do_not_know():
    key = "lin" + "_api_" + "".join(random.Random(1).choices(string.ascii_lowercase + string.digits, k=40))
    text = f"Déjà vu: {key} opens the database."
    assert scrub(text) == text
    assert scrub_for_storage(text) == "Déjà vu: [redacted] opens the database."
    assert holds_credential(text) and not holds_credential("a <private>b</private>")
