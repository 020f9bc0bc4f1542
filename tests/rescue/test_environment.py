"""Rescues of small real projects, and environments in which their tests cannot really run."""

import pytest

from tests.projects import builders
from tests.rescue.support import RIGHT, TESTS, write
from tests.support import git

DOWNLOADING = (builders.pip, builders.uv, builders.poetry)
BUILDERS = [
    pytest.param(builders.offline, marks=pytest.mark.slow),
    *(pytest.param(b, marks=pytest.mark.projects) for b in DOWNLOADING),
]
SUBTESTS = """\
import unittest

from shop.cart import total


class Totals(unittest.TestCase):
    def test_unittest(self):
        for tax in (2, 0):
            with self.subTest(tax=tax):
                self.assertEqual(total(5, tax), 5 + tax)
        with self.subTest("refunds"):
            self.skipTest("not yet")


def test_fixture(subtests):
    for tax in (2, 0):
        with subtests.test(tax=tax):
            assert total(5, tax) == 5 + tax
"""


def set_environment(root, text):
    (root / ".nooa").mkdir(exist_ok=True)
    (root / ".nooa/environment.toml").write_text(text)


@pytest.mark.parametrize("build", BUILDERS)
def test_a_real_project_is_repaired_unless_its_environment_is_broken(
    build, model, rescue, project, root
):
    small = build(root)
    (root / "src/shop/_version.py").write_text("version = '1'\n")
    (root / "src/shop/__init__.py").write_text("from shop._version import version\n")
    named = root.parent / "named.yml"
    named.write_text(f"test_command: {small.commands[0]}\n")
    before = small.state()
    for config in (None, named):
        model.agent = [write(small.mended(), small.source), "Done."]
        result = rescue(model="openai:m", config=config)
        assert (result.outcome, result.failing_before) == (
            "fixed",
            ("tests/test_cart.py::test_total",),
        ), result.reason
        assert git("diff", "--name-only", f"{result.branch}~", result.branch).split() == [
            small.source
        ]
    assert small.state() == before

    small.break_the_environment()
    audits, model.requests = project.memory.audits(), []
    result = rescue(model="openai:m")
    assert (result.outcome, result.failing_before) == ("environment_error", ())
    assert f"No module named '{small.dependency.stem}'" in result.reason
    assert (model.requests, project.memory.audits()) == ([], audits)


@pytest.mark.projects
def test_a_failed_subtest_counts_under_pytest_9(model, rescue, root):
    small = builders.uv(root)
    (root / "tests/test_cart.py").write_text(SUBTESTS)
    model.agent = [write(small.mended(), small.source), "Done."]
    result = rescue(model="openai:m")
    names = [test.rpartition("::")[2] for test in result.failing_before]
    assert (result.outcome, names) == ("fixed", ["test_unittest", "test_fixture"])
    assert "AssertionError: 3 != 7" in str(model.requests[0])


@pytest.mark.parametrize("reading", ["os.environ[{}]", "os.environ.get({})"])
def test_a_variable_that_is_held_back_is_named(
    repository, model, rescue, cli, project, root, monkeypatch, reading
):
    monkeypatch.setenv("DJANGO_SECRET_KEY", "kestrel")
    settings = f"import os\nSIGNATURE = {reading.format(repr('DJANGO_SECRET_KEY'))}\n"
    test = "import settings\ndef test_signing():\n    assert settings.SIGNATURE\n"
    repository({"calc.py": RIGHT, "settings.py": settings, "test_signing.py": test})
    result = rescue()
    assert (result.outcome, model.requests, project.memory.audits()) == (
        "environment_error",
        [],
        [],
    )
    assert "Add DJANGO_SECRET_KEY to pass_variables" in result.reason
    set_environment(root, 'pass_variables = ["DJANGO_SECRET_KEY"]')
    assert rescue().outcome == "already_green"


def test_a_variable_from_an_ignored_dotenv_is_named(repository, model, rescue, root):
    settings = """\
import os
lines = open(".env").read().split() if os.path.exists(".env") else []
PORT = int(dict(line.split("=") for line in lines)["SHOP_PORT"])
"""
    files = {".gitignore": ".env\n", ".env": "SHOP_PORT=80\n", "calc.py": settings + RIGHT}
    repository(files)
    assert "do not get SHOP_PORT. Add .env to ignored_files" in rescue().reason
    set_environment(root, 'ignored_files = [".env"]')
    assert (rescue().outcome, model.requests) == ("already_green", [])


def test_a_real_defect_is_not_put_down_to_a_variable(repository, model, rescue, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "kestrel")
    repository({"settings.py": "import os\nTOKEN = os.environ.get('SHOP_TOKEN')\n"})
    model.agent = [write(RIGHT), "Done."]
    assert rescue().outcome == "fixed"


def test_an_ignored_file_is_named_from_the_projects_folder(repository, model, rescue, root):
    files = {".gitignore": "rates.py\n", "pkg/rates.py": "", "pkg/test_calc.py": TESTS}
    repository(files | {"pkg/calc.py": f"import rates\n{RIGHT}"})
    assert "Git ignores pkg/rates.py" in rescue(path="pkg").reason
    set_environment(root, 'ignored_files = ["pkg/rates.py"]')
    assert (rescue(path="pkg").outcome, model.requests) == ("already_green", [])


def test_the_user_can_say_that_the_fault_is_in_the_code(repository, model, rescue, root):
    repository({"calc.py": f"import jsno\n{RIGHT}"})
    assert "check_environment: false" in rescue().reason
    with (root / "nova.config.yml").open("a") as settings:
        settings.write("check_environment: false\n")
    model.agent = [write(RIGHT), "Done."]
    assert rescue().outcome == "fixed"


def test_a_command_that_is_not_found_is_an_error_of_the_environment(repository, cli):
    repository(test_command="no-such-runner")
    code, name, message = cli.error("rescue", "--no-sandbox")
    assert (code, name, "no-such-runner" in message) == (1, "rescue.environment_error", True)
