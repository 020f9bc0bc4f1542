"""Suites that are run by unittest, in a virtualenv that has no pytest."""

import pytest

from tests.projects import builders
from tests.rescue.support import write

TESTS = """\
import unittest

from shop.cart import count, total


class Totals(unittest.TestCase):
    def test_total(self):
        for tax in (2, 0):
            with self.subTest(tax=tax):
                self.assertEqual(total(5, tax), 5 + tax)

    def test_count(self):
        self.assertEqual(count("ab"), 2)

    @unittest.skip("not yet")
    def test_discount(self):
        self.fail()


class Receipts(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        assert total(1, 1)

    def test_it(self):
        pass
"""
SKIPPING = "import unittest\ndef count(items): raise unittest.SkipTest\n"


@pytest.fixture
def small(root):
    small = builders.offline(root)
    (root / "tests/test_cart.py").write_text(TESTS)
    (small.environment / "bin/pytest").unlink()
    (small.dependency.parent / "pytest").unlink()
    return small


def test_a_suite_is_found_and_repaired_but_not_by_a_skip(small, model, rescue, project, root):
    always_skipped = "5 + tax)\n        with self.subTest():\n            self.skipTest('no')"
    (root / "tests/test_cart.py").write_text(TESTS.replace("5 + tax)", always_skipped))
    right = small.mended()
    model.agent = [write(right + SKIPPING, small.source), "Done."]
    model.agent += [write(right, small.source), "Done."]
    result = rescue(model="openai:m")
    assert (result.outcome, sorted(result.failing_before)) == (
        "fixed",
        ["tests/test_cart.py::Receipts::test_it", "tests/test_cart.py::Totals::test_total"],
    )
    assert all(text in str(model.requests[0]) for text in ("(tax=2)", "AssertionError: 3 != 7"))
    assert "Totals::test_count is now skipped or gone" in str(model.requests)
    assert project.memory.replay(f"rescue-{result.run[:8]}", run=True).verdict == "same_result"


@pytest.mark.parametrize("arguments", ["discover -s tests", "tests.test_cart"])
def test_a_module_that_cannot_be_imported_is_repaired(small, model, rescue, root, arguments):
    (root / "nova.config.yml").write_text(f"test_command: python -m unittest {arguments}\n")
    model.agent = [write(small.mended(), small.source), "Done."]
    (root / small.source).write_text("def (:\n")
    result = rescue(model="openai:m")
    assert (result.outcome, result.failing_before) == ("fixed", ("tests/test_cart.py",))


def test_a_django_project_is_tested_by_its_own_script(small, rescue, root, project):
    (root / "manage.py").write_text(
        "import unittest\nunittest.main(None, argv=['manage.py', 'discover', 'tests'])\n"
    )
    small.mend()
    assert rescue().reason == "No test fails: 3 passed."
    assert project.nodes()[1].command == "python manage.py test"


def test_pytests_tests_are_not_left_to_unittest(small, model, rescue, root):
    (root / "tests/test_more.py").write_text(builders.CART_TESTS)
    result = rescue(model="openai:m")
    assert (result.outcome, model.requests) == ("environment_error", [])
    assert "No module named pytest" in result.reason
