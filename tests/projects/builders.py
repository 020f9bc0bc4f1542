"""Small real projects, each with one defect, installed by its own tools and committed.

In each, `total` subtracts where it should add, so one of two tests fails. It needs a dependency
that only the project's environment has. All but `offline` download packages: a test that builds one
needs the marker `projects`.
"""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from tests.support import git

WRONG, RIGHT = "price - tax", "price + tax"

CART = f"""\
import {{dependency}}


def total(price, tax):
    return {WRONG}


def count(items):
    return len(items)
"""
CART_TESTS = """\
from shop.cart import count, total


def test_total():
    assert total(5, 2) == 7


def test_count():
    assert count("ab") == 2
"""
PYPROJECT = """\
[project]
name = "shop"
version = "1"
requires-python = ">=3.11"
dependencies = ["six", "pytest"]

[build-system]
requires = ["{requires}"]
build-backend = "{backend}"
"""
NODE_FILES = {
    ".gitignore": "node_modules/\n",
    "package.json": """{"private": true, "workspaces": ["packages/*"],
        "scripts": {"test": "node --test"}}""",
    "packages/cart/package.json": """{"name": "@shop/cart", "version": "1.0.0",
        "dependencies": {"ms": "2"}}""",
    "packages/cart/index.js": f"""\
require("ms");
exports.total = (price, tax) => {WRONG};
exports.count = (items) => items.length;
""",
    "test/cart.test.js": """\
const assert = require("node:assert");
const test = require("node:test");
const { count, total } = require("@shop/cart");

test("total", () => assert.strictEqual(total(5, 2), 7));
test("count", () => assert.strictEqual(count("ab"), 2));
""",
}
GO_FILES = {
    "go.mod": "module shop\n\ngo 1.19\n\nrequire github.com/google/go-cmp v0.6.0\n",
    "cart.go": f"""\
package shop

func Total(price, tax int) int {{ return {WRONG} }}

func Count(items string) int {{ return len(items) }}
""",
    "cart_test.go": """\
package shop

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTotal(t *testing.T) {
	if !cmp.Equal(Total(5, 2), 7) {
		t.Error("wrong total")
	}
}

func TestCount(t *testing.T) {
	if Count("ab") != 2 {
		t.Error("wrong count")
	}
}
""",
}


@dataclass(frozen=True)
class SmallProject:
    root: Path
    commands: tuple[str, ...]
    """The ways in which people run its tests, the most usual first."""
    source: str
    """The file with the defect."""
    environment: Path
    """The folder that holds its dependencies."""
    dependency: Path
    install: str = "true"
    """The command that installs it."""

    def mended(self):
        """The source file's text without the defect."""
        return (self.root / self.source).read_text().replace(WRONG, RIGHT)

    def mend(self):
        (self.root / self.source).write_text(self.mended())

    def break_the_other_test(self):
        file = self.root / self.source
        text = file.read_text().replace("len(items)", "0").replace("items.length", "0")
        file.write_text(text)

    def break_the_environment(self):
        if self.dependency.is_dir():
            shutil.rmtree(self.dependency)
        else:
            self.dependency.unlink()

    def state(self):
        """The size and time of each file in the tree and the environment, apart from the stores."""
        paths = (path for folder in (self.root, self.environment) for path in folder.rglob("*"))
        own = (path for path in paths if {".git", ".nooa"}.isdisjoint(path.parts))
        return {p: (p.lstat().st_size, p.lstat().st_mtime_ns) for p in own if not p.is_dir()}


def offline(root, virtualenv=".venv", package="src/shop"):
    """As `pip`, but put together by hand. Its pytest is the one that runs this test."""
    _write(root, _python_files("ledger", package))
    _commit(root)
    environment = root / virtualenv
    _run(root, sys.executable, "-m", "venv", "--without-pip", environment)
    (packages,) = environment.glob("lib/*/site-packages")
    launcher = f"#!{environment}/bin/python\nimport pytest, sys\nsys.exit(pytest.console_main())\n"
    _write(environment, {"bin/pytest": launcher})
    (environment / "bin/pytest").chmod(0o755)
    (packages / "ledger.py").touch()
    (packages / "__editable__.shop.pth").write_text(f"{(root / package).parent}\n")
    for name in ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments"):
        file = Path(find_spec(name).origin)
        module = file.parent if file.stem == "__init__" else file
        (packages / module.name).symlink_to(module)
        for metadata in module.parent.glob(f"{name}-*.dist-info"):
            (packages / metadata.name).symlink_to(metadata)
    commands = _virtualenv_commands(virtualenv)
    return SmallProject(root, commands, f"{package}/cart.py", environment, packages / "ledger.py")


def pip(root):
    """A virtualenv in `.venv`, not activated, with an editable install of a src layout."""
    _write_python(root, "setuptools", "setuptools.build_meta")
    _run(root, sys.executable, "-m", "venv", ".venv")
    _run(root, ".venv/bin/pip", "install", "--editable", ".")
    return _python_project(root, _virtualenv_commands(".venv"), root / ".venv", "pip install -e .")


def uv(root):
    _write_python(root, "hatchling", "hatchling.build")
    _run(root, "uv", "sync", "--compile-bytecode", "--python", sys.executable)
    return _python_project(
        root, ("uv run pytest", "uv run python -m pytest -q"), root / ".venv", "uv sync"
    )


def poetry(root):
    """Its virtualenv is where Poetry puts it by default: under the home folder."""
    _write_python(root, "poetry-core", "poetry.core.masonry.api")
    _run(root, "poetry", "install", "--compile")
    environment = Path(_run(root, "poetry", "env", "info", "--path").strip())
    return _python_project(root, ("poetry run pytest", "pytest -q"), environment, "poetry install")


def npm(root):
    """A workspace, whose tests reach the code through a link in `node_modules`."""
    _write(root, NODE_FILES)
    _run(root, "npm", "install", "--no-audit", "--no-fund")
    _commit(root)
    modules = root / "node_modules"
    return SmallProject(
        root, ("npm test",), "packages/cart/index.js", modules, modules / "ms", "npm ci --no-audit"
    )


def go(root):
    _write(root, GO_FILES)
    _run(root, "go", "mod", "tidy", "-modcacherw")
    _run(root, "go", "test", "-run", "TestCount")
    _commit(root)
    modules = Path(_run(root, "go", "env", "GOMODCACHE").strip())
    return SmallProject(root, ("go test ./...",), "cart.go", modules, modules)


def _python_files(dependency, package="src/shop"):
    return {
        ".gitignore": ".venv/\n*.egg-info/\n__pycache__/\n_version.py\n",
        f"{package}/__init__.py": "",
        f"{package}/cart.py": CART.format(dependency=dependency),
        "tests/test_cart.py": CART_TESTS,
    }


def _write_python(root, requires, backend):
    manifest = PYPROJECT.format(requires=requires, backend=backend)
    _write(root, _python_files("six") | {"pyproject.toml": manifest})


def _python_project(root, commands, environment, install):
    _commit(root)
    (dependency,) = environment.glob("lib/*/site-packages/six.py")
    return SmallProject(root, commands, "src/shop/cart.py", environment, dependency, install)


def _virtualenv_commands(folder):
    activated = f"source {folder}/bin/activate && pytest"
    return "pytest", "python3 -m pytest -q", f"{folder}/bin/pytest", activated


def _write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def _run(root, *command):
    variables = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    variables["POETRY_KEYRING_ENABLED"] = "false"
    done = subprocess.run(command, cwd=root, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _commit(root):
    for arguments in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Add the cart")):
        git("-C", str(root), *arguments)
