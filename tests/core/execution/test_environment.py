"""What a command finds in a throwaway checkout, and when its result counts as trouble."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from replay_tui import InputError
from replay_tui.core.execution.environment import project_environment, run_in_throwaway
from replay_tui.core.execution.sandbox import why_no_sandbox
from replay_tui.core.execution.settings import load_environment_settings
from replay_tui.core.execution.throwaway import throwaway_checkout
from replay_tui.core.store.store import Store
from tests.projects import builders
from tests.support import git

HAS_SANDBOX = why_no_sandbox() is None
TOTAL = "python3 -c 'import shop.cart; print(shop.cart.total(5, 2))'"


@pytest.fixture
def run(root):
    def run(command, sandboxed=HAS_SANDBOX, **options):
        settings = load_environment_settings(Store(root))
        return run_in_throwaway(root, settings, command, timeout=60, sandboxed=sandboxed, **options)

    return run


@pytest.fixture
def small(root):
    return builders.offline(root)


def write(root, **files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def write_settings(root, text):
    write(root, **{".nooa/environment.toml": text})


@pytest.mark.parametrize("virtualenv", [".venv", "not-ignored", "tools/env", "../elsewhere"])
@pytest.mark.parametrize("is_activated", [False, True])
def test_an_editable_install_leads_to_the_checkout(
    root, run, monkeypatch, virtualenv, is_activated
):
    small = builders.offline(root, virtualenv, package="libs/core/shop")
    if is_activated:
        monkeypatch.setenv("VIRTUAL_ENV", str(small.environment.resolve()))
    elif virtualenv.startswith(".."):
        write_settings(root, f"virtualenv = '{virtualenv}'")
    small.mend()
    assert (run(TOTAL, commit="HEAD").output, run(TOTAL).output) == ("3\n", "7\n")


def test_so_does_one_made_by_an_import_hook(root, run):
    small = builders.offline(root, package="libs/core/shop")
    hook = f"import sys\nsys.path.append({str(root / 'libs/core')!r})\n"
    files = {"__editable___shop_finder.py": hook}
    files["__editable__.shop.pth"] = "import __editable___shop_finder\n"
    write(small.dependency.parent, **files)
    small.mend()
    assert run(TOTAL, commit="HEAD").output == "3\n"


def test_so_does_one_into_a_python_that_has_no_virtualenv(root, run, tmp_path, monkeypatch):
    small = builders.offline(root, package="libs/core/shop")
    (small.environment / "pyvenv.cfg").unlink()
    monkeypatch.setenv("PYTHONUSERBASE", str(small.environment))
    monkeypatch.setenv("PATH", f"{sys.base_prefix}/bin{os.pathsep}{os.defpath}")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    small.mend()
    assert run(TOTAL, commit="HEAD").output == "3\n"


def test_the_checkout_wins_over_a_copy_that_is_installed(small, root, run):
    (small.dependency.parent / "__editable__.shop.pth").unlink()
    shutil.copytree(root / "src/shop", small.dependency.parent / "shop")
    small.mend()
    assert run(TOTAL).output == "7\n"


def test_the_projects_virtualenv_wins_over_anothers_that_is_activated(small, run, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    assert run(TOTAL).output == "3\n"


def test_a_project_without_git_has_its_virtualenv_too(root, run):
    small = builders.offline(root, package="libs/shop")
    shutil.rmtree(root / ".git")
    assert run(f"sed -i 's/ - / + /' {small.source} && {TOTAL}").output == "7\n"


def test_a_module_named_like_one_of_pythons_does_not_stop_it(small, root, run):
    write(root, **{"enum.py": "raise SystemExit(9)"})
    assert run("pytest --version").exit_code == 0


def test_even_without_a_sandbox_the_users_files_stay_as_they_are(small, root, run):
    write(root, **{".git/info/exclude": "node_modules\n", "node_modules/ms/index.js": "old"})
    before = small.state()
    command = (
        f"cd {root} && echo new > node_modules/ms/index.js && echo new > {root}/{small.source} "
        "&& echo new | tee .venv/bin/pytest .venv/lib/*/site-packages/*.pth && rm -r .venv/*"
    )
    assert run(command, sandboxed=False).exit_code == 0
    assert small.state() == before


def test_what_was_lent_is_removed_again(small, root):
    write(root, **{"src/shop/_version.py": ""})
    settings = load_environment_settings(Store(root))
    with throwaway_checkout(root, None) as (top, _):
        with project_environment(root, top, settings, sandboxed=False) as environment:
            assert set(environment.lent) == {top / ".venv", top / "src/shop/_version.py"}
        assert git("-C", str(top), "status", "--short", "--ignored") == ""


def test_nothing_is_lent_through_a_link_that_leads_out_of_the_checkout(small, root, run, tmp_path):
    (tmp_path / "outside").mkdir()
    (root / "gen").symlink_to(tmp_path / "outside")
    git("add", "gen")
    git("commit", "-qm", "Link it")
    git("rm", "-q", "gen")
    write(root, **{"gen/_version.py": ""})
    assert run("test -e gen/_version.py", commit="HEAD").exit_code == 1


def test_commands_are_bash(small, run):
    assert run("set -o pipefail; [[ -d src ]] && cat <(echo {a,b})").output == "a b\n"


def test_a_generated_version_comes_along_and_other_ignored_files_on_request(small, root, run):
    files = {"src/shop/_version.py": "", "src/shop/api_pb2.py": "", "gen/deep/rates.csv": "1\n"}
    write(root, **files, **{".git/info/exclude": "*_pb2.py\ngen/\n"})
    assert run("python3 -c 'import shop._version'").exit_code == 0
    needs = {"python3 -c 'import shop.api_pb2'": "src/shop/api_pb2.py", "cat gen/deep/*": "gen"}
    for command, path in needs.items():
        assert f"Git ignores {path}: add it to ignored_files" in str(run(command).trouble)
    write_settings(root, "ignored_files = ['**/*_pb2.py', 'gen/']")
    assert run(" && ".join(needs)).output == "1\n"


def test_a_secret_variable_is_passed_on_request_and_kept_out_of_the_output(
    small, root, run, monkeypatch
):
    monkeypatch.setenv("DJANGO_SECRET_KEY", "marigold")
    command = """python3 -c 'import os; print(os.environ["DJANGO_SECRET_KEY"], os.getenv("M"))'"""
    assert "Add DJANGO_SECRET_KEY to pass_variables" in str(run(command).trouble)
    write_settings(root, "pass_variables = ['DJANGO_SECRET_KEY']\n[variables]\nM = 'test'")
    assert run(command).output == "[REDACTED] test\n"
    assert run(command, variables={"M": "given"}).output == "[REDACTED] given\n"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("variables = ", "not valid TOML"),
        ("ignored = []", "ignored"),
        ("[variables]\nPORT = 80", "variables.PORT"),
        ("pass_variables = ['A=B']", "pass_variables.0"),
        ("virtualenv = 'src'", "src as the virtualenv"),
        ("ignored_files = ['../../x']", "ignored_files"),
    ],
)
def test_bad_settings_are_refused_by_name(small, root, run, text, named):
    write_settings(root, text)
    with pytest.raises(InputError, match=named):
        run("true")


@pytest.mark.parametrize(
    ("command", "is_trouble"),
    [
        ("python3 -m nose", True),
        ("python3 -m nose | tail -1", True),
        ("python3 -c 'import requests'", True),
        ("pytest tests/test_gone.py", True),
        ("pytest -k no_such_test", True),
        ("pytest --cov", True),
        ("./no-such-program", True),
        ("pytest", False),
        ("python3 -c 'import shop.gone'", False),
        ("rm -r src/shop && python3 -c 'import shop'", False),
        ("cat no-such-file", False),
    ],
)
def test_trouble_is_told_from_a_failure_of_the_code(small, run, command, is_trouble):
    assert (run(command).trouble is not None) == is_trouble


def test_an_ignored_folder_is_not_blamed_for_its_name_in_another_path(small, root, run):
    write(root, **{".git/info/exclude": "checkout/\nusr/\n", "checkout/a": "", "usr/a": ""})
    assert run("cat $PWD/gone /usr/gone").trouble is None
    assert "Git ignores usr" in str(run("cat $PWD/usr/a").trouble)


@pytest.mark.skipif(not HAS_SANDBOX, reason="needs bubblewrap")
def test_what_the_sandbox_refuses_is_trouble(small, run):
    assert "only the checkout is writable" in str(run("touch ~/notes").trouble)


@pytest.mark.skipif(not HAS_SANDBOX, reason="needs bubblewrap")
def test_the_sandbox_hides_credentials_and_the_agents_own_folders(small, run):
    hidden = [".netrc", ".ssh/key", ".codex/auth.json", ".gemini/oauth_creds.json"]
    write(Path.home(), **dict.fromkeys(hidden, "hidden\n"), notes="shown\n")
    output = run("cd ~; cat notes " + " ".join(hidden)).output
    assert ("shown" in output, "hidden" in output) == (True, False)


@pytest.mark.parametrize(
    ("said", "is_forbidden"),
    [("setting up uid map: Permission denied", True), ("Unknown option --cap-drop", False)],
)
def test_a_bubblewrap_that_is_not_allowed_says_how_to_allow_it(
    tmp_path, monkeypatch, said, is_forbidden
):
    write(tmp_path, bwrap=f"#!/bin/sh\necho 'bwrap: {said}' >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert said in why_no_sandbox()
    assert (f"profile bwrap {tmp_path}/bwrap" in why_no_sandbox()) == is_forbidden
