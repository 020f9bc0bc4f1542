"""Test runners, linters, compilers, task runners, and programs that publish."""

import re
from collections.abc import Iterator

from replay_tui.core.effects.effects import Effect, Verb
from replay_tui.core.effects.shell.arguments import Arguments
from replay_tui.core.effects.shell.wrappers import PYTHON

_PY, _GO, _RS, _JS = ".py .pyi", ".go", ".rs", ".js .jsx .mjs .cjs .ts .tsx .mts .vue .svelte"
# A program, or one with its subcommand; and the files that it looks at, if only some.
_PROGRAMS: dict[tuple[Verb, str], str] = {
    ("test", ""): "pytest, py.test, unittest, tox, nox, nosetests, jest, vitest, mocha, rspec,"
    " phpunit, ctest, bats, playwright test, cypress run, gotestsum, cargo nextest, go test",
    (
        "lint",
        _PY,
    ): "ruff, flake8, pylint, mypy, pyright, pyflakes, bandit, ty, py_compile, compileall",
    ("lint", _GO): "go vet, golangci-lint, staticcheck",
    ("lint", _RS): "cargo clippy",
    ("lint", _JS): "eslint, oxlint",
    ("lint", ".sh .bash"): "shellcheck",
    ("lint", ".rb"): "rubocop",
    ("lint", ""): "pre-commit, biome, markdownlint, yamllint, actionlint, stylelint, codespell",
    ("format", _PY): "ruff format, black, isort, autopep8, yapf",
    ("format", _GO): "gofmt, goimports, gofumpt, go fmt",
    ("format", _RS): "rustfmt, cargo fmt",
    ("format", ""): "prettier, clang-format, shfmt",
    ("build", ""): "tsc, webpack, esbuild, cmake, ninja, gcc, g++, cc, clang, javac, rustc, build,"
    " sphinx-build, go install, cargo check, xcodebuild",
    ("install", ""): "pip install, pip3 install, pip uninstall, uv pip, uv sync, uv add, uv lock,"
    " npm ci, npm i, go get, go mod, apt, apt-get, brew, conda install, venv, cargo add, yarn add,"
    " pnpm add, poetry add",
    ("publish", ""): "twine upload, docker push, kubectl apply, helm upgrade, helm install,"
    " terraform apply, pulumi up, vercel, goreleaser, gem push, alembic upgrade, ansible-playbook,"
    " prisma db",
}
_KNOWN = {name: kind for kind, names in _PROGRAMS.items() for name in names.split(", ")}
_TASK_RUNNERS = (
    *("make", "just", "task", "mise", "npm", "yarn", "pnpm", "bun", "deno", "rake", "rails", "mix"),
    *("cargo", "go", "gradle", "gradlew", "mvn", "mvnw", "dotnet", "swift", "bazel", "turbo", "nx"),
    *("composer", "bundle", "poetry", "uv", "docker", "vite", "next", "mkdocs", "manage.py"),
    *("fly", "flyctl", "netlify", "firebase", "wrangler", "serverless", "cdk", "gcloud"),
    *("prisma", "flyway", "knex", "artisan", "django-admin"),
)
_TASK_WORDS: dict[Verb, str] = {
    "test": "test tests spec e2e coverage verify ci",
    "lint": "lint check typecheck clippy vet",
    "format": "fmt format",
    "build": "build compile package all dist",
    "publish": "deploy publish release migrate",
    "install": "install",
}
_INTERPRETERS = (
    "node",
    "ruby",
    "php",
    "java",
    "tsx",
    "ts-node",
    "bash",
    "sh",
    "zsh",
    "Rscript",
    "source",
    ".",
)
_VALUES = (
    "-k",
    "-m",
    "-p",
    "-o",
    "-c",
    "-n",
    "-t",
    "-run",
    "-tags",
    "-count",
    "-timeout",
    "--config",
)
_TOUCHES_NO_CODE = ("--version", "--help", "-V", "version", "list", "freeze", "show", "clean")
_SETS_UP_THE_SHELL = re.compile(r"activate$|env$|rc$|profile$|(?:conda|nvm)\.sh$")
_LOOKS_LIKE_A_PATH = re.compile(r"[./]|^(?:tests?|src|lib|app|spec)$")


def dev_tool(arguments: Arguments) -> Iterator[Effect]:
    """Give a development tool's effects, or `unknown` for a program in none of our lists."""
    program, operands = arguments.program, arguments.operands(_VALUES)
    is_interpreter = program in _INTERPRETERS or PYTHON.fullmatch(program)
    is_known = is_interpreter or program in (*_KNOWN, *_TASK_RUNNERS, "pip", "pip3")
    if program in ("source", ".") and _SETS_UP_THE_SHELL.search("".join(operands[:1])):
        return
    if is_known and "".join(arguments.words[:1]) in _TOUCHES_NO_CODE:
        return
    for name, rest in ((" ".join([program, *operands[:1]]), operands[1:]), (program, operands)):
        if name in _KNOWN:
            verb, suffixes = _KNOWN[name]
            places = [
                word for word in rest if _LOOKS_LIKE_A_PATH.search(word) and verb != "publish"
            ]
            yield arguments.effect(_as_called(verb, arguments), places or ["."], suffixes)
            return
    if program in _TASK_RUNNERS:
        yield from _tasks(arguments, arguments.operands(("-C", "-f", "-j", "-o", "--prefix")))
    elif is_interpreter and arguments.has("-c", "-e"):
        yield arguments.effect("run")
    elif is_interpreter or "/" in arguments.call.words[0]:
        yield from _script(
            arguments, operands if is_interpreter else [arguments.call.words[0], *operands]
        )
    else:
        yield arguments.effect("unknown")


def _as_called(verb: Verb, arguments: Arguments) -> Verb:
    if verb == "format" and arguments.has("--check", "--diff"):
        return "lint"
    return "unknown" if verb == "publish" and arguments.has("--dry-run") else verb


def _tasks(arguments: Arguments, operands: list[str]) -> Iterator[Effect]:
    """Guess what tasks do from their names, such as `test:ci` or `db:migrate`."""
    match arguments.program, operands:
        case "go", ["build", *places]:
            yield arguments.effect("build", places or ["."])
        case "go" | "cargo" | "docker" | "dotnet", ["run", *_]:
            yield arguments.effect("run")
        case "go", ["env" | "doc", *_]:
            pass
        case "make" | "yarn", []:
            yield arguments.effect("build" if arguments.program == "make" else "install", ["."])
        case _:
            verbs: list[Verb] = list(filter(None, map(_verb_of_task, operands[:3]))) or ["unknown"]
            for verb in dict.fromkeys(verbs):
                yield arguments.effect(_as_called(verb, arguments), ["."])


def _verb_of_task(name: str) -> Verb | None:
    parts = set(re.split(r"[-_:.]", name.lower())) if "/" not in name else set()
    return next((verb for verb, words in _TASK_WORDS.items() if parts & set(words.split())), None)


def _script(arguments: Arguments, words: list[str]) -> Iterator[Effect]:
    yield arguments.effect("run", words[:1])
    name = words[0].rpartition("/")[2].replace("runtests", "tests") if words else ""
    if name in _TASK_RUNNERS:
        yield from _tasks(arguments, words[1:])
    elif (verb := _verb_of_task(name)) in ("test", "publish"):
        yield arguments.effect(verb, ["."])
