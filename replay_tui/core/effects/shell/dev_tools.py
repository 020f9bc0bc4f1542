"""Test runners, linters, compilers, task runners, and programs that publish."""

import re
from collections.abc import Iterator

from replay_tui.core.effects.effects import CHECKS, Effect, Verb
from replay_tui.core.effects.shell.arguments import Arguments
from replay_tui.core.effects.shell.wrappers import PYTHON

_PY, _GO, _RS, _JS = ".py .pyi", ".go", ".rs", ".js .jsx .mjs .cjs .ts .tsx .mts .vue .svelte"
# A program, or one with its subcommand; and the files that it looks at, if only some.
_PROGRAMS: dict[tuple[Verb, str], str] = {
    ("test", ""): "pytest, py.test, unittest, tox, nox, nosetests, jest, vitest, mocha, rspec,"
    " phpunit, ctest, bats, playwright test, cypress run, gotestsum, cargo nextest, go test",
    ("lint", _PY): "ruff, flake8, pylint, mypy, pyright, pyflakes, bandit, ty, py_compile,"
    " compileall",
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
PROJECT_TASK_RUNNERS = ("make", "just", "task", "mise", "npm", "yarn", "pnpm", "bun", "rake", "poe")
"""Those whose tasks each project names for itself."""
_TASK_RUNNERS = (
    *PROJECT_TASK_RUNNERS,
    *("deno", "rails", "mix", "hatch"),
    *("cargo", "go", "gradle", "gradlew", "mvn", "mvnw", "dotnet", "swift", "bazel", "turbo", "nx"),
    *("composer", "bundle", "poetry", "uv", "docker", "vite", "next", "mkdocs", "manage.py"),
    *("fly", "flyctl", "netlify", "firebase", "wrangler", "serverless", "cdk", "gcloud"),
    *("prisma", "flyway", "knex", "artisan", "django-admin"),
)
_TASK_WORDS: dict[Verb, str] = {
    "test": "test tests spec e2e coverage verify ci",
    "lint": "lint check typecheck clippy vet checkstyle",
    "format": "fmt format",
    "build": "build compile package all dist assemble",
    "publish": "deploy publish release migrate",
    "install": "install",
}
_INTERPRETERS = (
    *("node", "ruby", "php", "java", "tsx", "ts-node", "Rscript"),
    *("bash", "sh", "zsh", "source", "."),
)
# The options that take a value, in checks and in task runners.
_VALUES = (
    *("-k", "-m", "-p", "-o", "-c", "-n", "-t", "--config"),
    *("-run", "-tags", "-count", "-timeout"),
)
_TASK_VALUES = ("-C", "-f", "-j", "-o", "-x", "-pl", "--prefix", "--filter", "--workspace", "--cwd")
# What follows these names a package, a container or the like, and no task.
_NO_TASKS = frozenset(
    """add remove uninstall update info view why ls logs ps inspect images rm pull tasks tool help
    start stop up down search init new create""".split()  # noqa: SIM905
)
CHECKING_PROGRAMS = frozenset(
    {name.split()[0] for name, (verb, _) in _KNOWN.items() if verb in (*CHECKS, "format")}
    | {*_TASK_RUNNERS, *_INTERPRETERS} - {"source", "."}
)
"""Every program that may run a check, apart from Python and the project's own scripts."""
_TOUCHES_NO_CODE = ("--version", "--help", "-V", "version", "list", "freeze", "show")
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
    if is_known and operands[:1] == ["clean"] and not any(map(verb_of_task, operands)):
        return
    if _only_compiles_tests(arguments):
        places = arguments.operands([value for value in _VALUES if value != "-c"])[1:]
        yield arguments.effect("build", places if program == "go" and places else ["."])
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
        yield from _tasks(arguments, arguments.operands(_TASK_VALUES))
    elif program == "node" and arguments.has("--test"):
        yield arguments.effect("test", operands or ["."])
    elif is_interpreter and arguments.has("-c", "-e"):
        yield arguments.effect("run")
    elif is_interpreter or "/" in arguments.call.words[0]:
        yield from _script(
            arguments, operands if is_interpreter else [arguments.call.words[0], *operands]
        )
    else:
        yield arguments.effect("unknown")


def _only_compiles_tests(arguments: Arguments) -> bool:
    option = {"go": "-c", "cargo": "--no-run"}.get(arguments.program)
    return arguments.words[:1] == ["test"] and option in arguments.words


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
        case "npm" | "pnpm" | "yarn" | "bun" | "cargo" | "mise", ["install", *_]:
            yield arguments.effect("install", ["."])
        case "mvn" | "mvnw", goals if "install" in goals:
            yield arguments.effect("build", ["."])
        case "npm", ["t", *_]:
            yield arguments.effect("test", ["."])
        case program, [word, *_] if word in _NO_TASKS and program not in ("make", "just", "task"):
            yield arguments.effect("unknown", ["."])
        case "docker", ["compose", word, *_] if word in _NO_TASKS:
            yield arguments.effect("unknown", ["."])
        case "docker", ["exec", _, *words] | ["compose", "exec" | "run", _, *words]:
            yield arguments.effect(
                next(filter(None, map(verb_of_task, words[:2])), "unknown"), ["."]
            )
        case "make" | "yarn", []:
            yield arguments.effect("build" if arguments.program == "make" else "install", ["."])
        case _:
            verbs: list[Verb] = list(filter(None, map(verb_of_task, operands[:3]))) or ["unknown"]
            for verb in dict.fromkeys(verbs):
                yield arguments.effect(_as_called(verb, arguments), ["."])


def verb_of_task(name: str) -> Verb | None:
    """Guess what a task does. Its name may be a program's, as in `yarn jest`."""
    if name in _KNOWN and _KNOWN[name][0] in CHECKS:
        return _KNOWN[name][0]
    if "/" in name:
        return None
    parts = {part.lower() for part in re.split(r"[-_:.]|(?<=[a-z])(?=[A-Z])", name)}
    return next((verb for verb, words in _TASK_WORDS.items() if parts & set(words.split())), None)


def _script(arguments: Arguments, words: list[str]) -> Iterator[Effect]:
    yield arguments.effect("run", words[:1])
    name = words[0].rpartition("/")[2].replace("runtests", "tests") if words else ""
    if name in _TASK_RUNNERS:
        yield from _tasks(arguments, words[1:])
    elif name in ("lint.sh", "check.sh", "typecheck.sh", "build.sh"):
        yield arguments.effect("build" if name == "build.sh" else "lint", ["."])
    elif (verb := verb_of_task(name)) in ("test", "publish"):
        yield arguments.effect(verb, ["."])
