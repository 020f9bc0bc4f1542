"""All that a program can depend on, as lines of text. A release's lines must stay true."""

import contextlib
import dataclasses
import functools
import inspect
import io
import json
import os
import re
import shutil
from pathlib import Path

import click
from pydantic import BaseModel

import replay_tui
from replay_tui import Project, ReplayError, ReplayRequest, Report
from replay_tui.cli.dispatch import cli
from replay_tui.cli.main import run
from replay_tui.rescue.files.workspace import Workspace
from replay_tui.rescue.outcome import Rescued
from tests.support import NOW
from tests.test_docs import TOP, commands

# In this order, on a copy of a release's project.
COMMANDS = """
show | show Build | show nothing | runs | search total | diff last last | check | forget last
add One --files a.py --tags x --tool Bash --error boom --run r | link Publish One | fix One Redo
impact Build | impact Publish --upstream | impact --file cart.py:2 | impact rescue-1:2 --patch
triage | triage Rebuild | triage Rebuild --format markdown | triage Rebuild Publish --keep
import transcripts torn.jsonl | loop queue | loop run | loop analyzers | loop policy
loop replay --config candidate.toml --out new.json | loop adopt new.json --by me
loop rollback --by me | memory list | memory show LOGIN --all | memory recall --text login
memory replay LOGIN | memory export LOGIN --out new.json | memory import packet.json
memory record --audit NEW --type observation | block extract --out new.jsonl
block replay block.jsonl --dry-run | demo --out demo
loop review FINDING --reject | add | add A --status maybe | link Publish Build | import cart.py
loop replay --config cart.py | loop adopt report.json --by me | memory record --audit A
memory import cart.py | block replay cart.py | add Build | show Build
import --list | conversation last | runs --by day | digest --since 60d | loop suggest | setup
"""
# These need a repository, and run on the sample that `demo` has written above.
IN_A_REPOSITORY = """
blame src/cart.py | blame --fixed-by HEAD | show HEAD | review HEAD~3..HEAD | digest --since 60d
impact last:3 | impact last:3 --patch | impact --run last --patch | triage --suggest
runs --by branch | loop queue | loop suggest | loop replay --config ../guard.toml
"""
GUARD = """
[config.no_type_ignore]
match = { kind = "edit", path = "*.py", added = 'type: ignore' }
unless = { added = 'ignore\\[' }
message = "Fix the type."
guard = "deny"
"""


def copy_of(release, root):
    """The store is not kept as `.nooa`, whose files git would leave out."""
    shutil.copytree(release / "project", root, dirs_exist_ok=True)
    (root / "store").rename(root / ".nooa")
    return Project(root, now=NOW)


def surface_on(project):
    with contextlib.chdir(project.root):
        return {*flags(), *signatures(project), *attributes(project), *json_fields(project)}


def flags():
    for name, command in commands(cli):
        for param in command.params:
            names = param.opts if isinstance(param, click.Option) else [f"<{param.name}>"]
            choices = getattr(param.type, "choices", ())
            yield from (f"replay-tui {name} {each}" for each in names)
            yield from (f"replay-tui {name} {names[0]} {choice}" for choice in choices)


def signatures(project):
    """Of the exported classes, and of each method that the manual's page on Python names."""
    manual = (TOP / "docs/python.md").read_text(encoding="utf-8")
    exported = {name: getattr(replay_tui, name) for name in replay_tui.__all__}
    parts = {name: type(getattr(project, name)) for name in ("triage", "loop", "memory", "blocks")}
    for owner, kind in (exported | parts | {"workspace": Workspace}).items():
        yield owner
        is_made_by_users = owner in ("Project", "Analyzer", "Signal", "ReplayRequest")
        methods = {owner: kind} if is_made_by_users else {}
        for name, member in inspect.getmembers(kind, inspect.isroutine):
            is_ours = getattr(member, "__module__", None) or ""
            if is_ours.startswith("replay_tui") and re.search(rf"[`.]{name}[`(]", manual):
                methods[f"{owner}.{name}"] = member
        for name, method in methods.items():
            params = [p for p in inspect.signature(method).parameters.values() if p.name != "self"]
            needed = sum(p.default is p.empty and p.kind is not p.VAR_POSITIONAL for p in params)
            yield from (f"{name}() needs at most {n}" for n in range(needed, len(params) + 1))
            for place, param in enumerate(params, start=1):
                is_by_name = param.kind is param.KEYWORD_ONLY
                yield f"{name}({'' if is_by_name else f'{place}: '}{param.name})"
                if param.default is not param.empty:
                    yield f"{name}({param.name} is optional)"


def attributes(project):
    loop, memory, edit = project.loop, project.memory, "rescue-1:2"
    results = {
        "add": project.add("Zero"),
        "link": project.link("Publish", "Zero"),
        "fix": project.fix("Zero", "Again"),
        "show": project.show("Build"),
        "overview": project.overview(),
        "detail": project.detail(edit),
        "import_transcripts": project.import_transcripts("torn.jsonl"),
        "forget": project.forget("last"),
        "search": project.search("total"),
        "runs": project.runs(),
        "diff": project.diff("last", "last"),
        "impact": project.impact("Build"),
        "blame": project.blame("cart.py"),
        "undo_patch": project.undo_patch(edit),
        "undo_run": project.undo_run("last"),
        "find_transcripts": project.find_transcripts(),
        "blame_lines": project.blame_lines("cart.py"),
        "conversation": project.conversation("last"),
        "digest": project.digest(),
        "triage.show": project.triage.show("Rebuild"),
        "loop.run": loop.run(),
        "loop.queue": loop.queue(),
        "loop.analyzers": loop.analyzers(),
        "loop.policy": loop.policy(),
        "loop.replay": loop.replay(ReplayRequest.load("candidate.toml")),
        "Report.load": Report.load("report.json"),
        "memory.show": memory.show("LOGIN"),
        "memory.recall": memory.recall(text="login"),
        "memory.replay": memory.replay("LOGIN"),
        "blocks.extract": project.blocks.extract(os.devnull),
        "blocks.replay": project.blocks.replay("block.jsonl", dry_run=True),
        "rescue": Rescued("fixed", "", "", ()),
    }
    manual = (TOP / "docs/python.md").read_text(encoding="utf-8")
    for name, result in results.items():
        yield from _attributes_of(f"{name}()", result, manual)
    yield from _fields_of("rescue --json: ", results["rescue"].to_json())
    yield from (f"ReplayError.{name}" for name in vars(ReplayError("")))


def _attributes_of(path, value, manual):
    """Public fields, and the properties that the manual names. A class is listed only once."""
    kind = type(value)
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    else:
        names = [*(kind.model_fields if isinstance(value, BaseModel) else ())]
        names += getattr(value, "_fields", ()) if isinstance(value, tuple) else ()
    if not names and isinstance(value, list | tuple):
        for item in value:
            yield from _attributes_of(f"{path}[]", item, manual)
    if kind.__module__.startswith("replay_tui"):
        names += [n for n in dir(kind) if f"`{n}`" in manual and not callable(getattr(kind, n))]
        is_shared = kind.__name__ in (*replay_tui.__all__, "Event", "JudgedFinding", "Audit")
        for name in names:
            inner = f"{kind.__name__ if is_shared else path}.{name}"
            if name in _public_field_names():
                yield inner
                yield from _attributes_of(inner, getattr(value, name), manual)


@functools.cache
def _public_field_names():
    """The words that any page of the manual sets as code, and those that a release has promised."""
    pages = (page.read_text(encoding="utf-8") for page in (TOP / "docs").glob("*.md"))
    code = [span for page in pages for span in re.findall(r"`([^`\n]+)`", page)]
    promised = [(release / "surface.txt").read_text(encoding="utf-8") for release in releases()]
    return set(re.findall(r"\w+", " ".join(code + promised)))


def json_fields(project):
    for command in re.split(r" \| |\n", COMMANDS.strip()):
        yield from _answer_to(command, {"FINDING": project.loop.decided()[0].id})
    Path("guard.toml").write_text(GUARD)
    with contextlib.chdir("demo"):
        for command in re.split(r" \| |\n", IN_A_REPOSITORY.strip()):
            yield from (f"in the sample, {line}" for line in _answer_to(command, {}))
    asks = 'config.own.command = ["sh", "-c", "cat > asked.json; echo []"]'
    Path(".nooa/policy.toml").write_text(asks)
    project.loop.run(allow_commands=True)
    yield from _fields_of("an analyzer is given: ", json.loads(Path("asked.json").read_text()))
    Path(".nooa/ledger.jsonl").write_text("torn")
    yield from _answer_to("check", {})


def _answer_to(command, ids):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        code = run([*(ids.get(word, word) for word in command.split()), "--json", "--now", NOW])
    answer = json.loads(out.getvalue())
    yield f"{command} exits with {code} {answer.get('error', {}).get('code', '')}".strip()
    yield from _fields_of(f"{command} --json: ", answer)


def _fields_of(path, value):
    if isinstance(value, list):
        for item in value:
            yield from _fields_of(f"{path}[]", item)
    elif isinstance(value, dict):
        for name, inner in value.items():
            name = "ID" if name.startswith("node_") else name
            if not name.startswith("sha256:"):
                yield f"{path}.{name}" + ("" if inner is None else f" ({type(inner).__name__})")
                yield from _fields_of(f"{path}.{name}", inner)


def contents_of(project):
    """All that is stored, as the API gives it back."""
    details = {node.id: project.detail(node.id) for node in project.nodes()}
    memory = project.memory.with_private()
    return {
        "nodes": [node.to_json() for node in project.nodes()],
        "downstream": {i: list(project.show(i).downstream) for i in details},
        "details": json.loads(json.dumps(details, default=vars)),
        "audits": {audit.id: audit.to_json(with_gone=True)["events"] for audit in memory.audits()},
        "queue": [finding.to_json() for finding in project.loop.queue()],
        "decided": [finding.to_json() for finding in project.loop.decided()],
        "verdicts": {item.step.id: item.verdict for item in project.triage.show("Rebuild").items},
        "policy": project.loop.policy().to_json()["history"],
        "min_count": project.loop.policy().config["tool_failure"]["params"]["min_count"],
    }


def releases():
    return sorted(path.parent for path in Path(__file__).parent.glob("*/surface.txt"))
