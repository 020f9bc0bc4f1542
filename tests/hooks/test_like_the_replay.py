"""For every recorded call, the hook meets the guards that a replay says it would."""

import json
import random
import re

import pytest
import tomlkit

from replay_tui import ReplayRequest
from replay_tui.hooks.agents import AGENTS
from tests.loop.support import set_policy
from tests.support import calls, shared_table

CASES = [row for row in shared_table("corpus/manifest.tsv") if row["format"] in AGENTS]
BROAD = [
    *({"kind": kind} for kind in ("edit", "command", "read", "search", "agent", "other")),
    *({"path": "*"}, {"kind": "read", "path": "/*/*"}, {"added": r"\w"}, {"removed": r"\w"}),
    {"command": "git|go|npm|cargo|python|pytest"},
]
DRAWN = 30
AFTER_THE_CORPUS = "2027-01-01"


def draw_guards(project, runs, seed):
    """Make guards from the history's own paths, lines and commands, so that each meets some."""
    matches, chance = [], random.Random(seed)
    for call in calls(project):
        detail = project.detail(call.id)
        kind = {"kind": "read"} if call.kind in ("read", "search") else {}
        matches += [kind | {"path": f"/{path}"} for path in call.files if re.match(r"\w", path)]
        commands = re.split(r"&&|\||;", detail.command)
        texts = [("command", " ".join(command.split()[:2])) for command in commands]
        for edit in detail.edits:
            sides = (("added", edit.new), ("removed", edit.old))
            texts += [(key, chance.choice(text.split("\n"))) for key, text in sides]
        # The events are moved to another folder, so a guard must not name the recorded one.
        folder = runs[call.run].folder or "/"
        matches += [{key: re.escape(text.split(folder)[0].strip()[:40])} for key, text in texts]
    usable = [m for m in matches if all(v and v.isascii() for v in m.values())]
    drawn = chance.sample(usable, min(DRAWN, len(usable)))
    guards = [{"match": match} for match in BROAD + drawn]
    guards += [{"match": chance.choice(BROAD), "unless": match} for match in drawn[:5]]
    actions = ("warn", "ask", "deny")
    return {f"g{n}": guard | {"guard": chance.choice(actions)} for n, guard in enumerate(guards)}


def events_of(project, run, call):
    """The events that the agent would have sent, had it made the call in this project."""
    agent, detail, tool = run.agent, project.detail(call.id), call.tool
    if (detail.output or "").startswith("<tool_use_error>"):
        return []  # Claude Code threw the call out before any hook.
    arguments, folder = detail.arguments, ""
    if agent == "codex" and detail.command:
        tool, arguments, folder = "Bash", {"command": detail.command}, detail.folder
    elif agent == "codex" and tool == "apply_patch" and isinstance(arguments, str):
        arguments, folder = {"command": arguments}, detail.folder
    elif "dir_path" not in (arguments or {}):
        folder = detail.folder
    text = json.dumps(arguments or {})
    if run.folder:
        text = text.replace(json.dumps(run.folder)[1:-1], str(project.root))
    content = {"tool_name": tool, "tool_input": json.loads(text), "cwd": str(project.root / folder)}
    names = {AGENTS[agent].before_call, AGENTS[agent].warns_at}
    return [content | {"hook_event_name": name} for name in names]


def assert_alike(project, seed):
    runs = {run.id: run for run in project.runs()}
    guards = draw_guards(project, runs, seed)
    replayed = project.loop.replay(ReplayRequest(config=guards)).to_json()["candidate"]["guards"]
    set_policy(project, tomlkit.dumps({"config": guards}))
    assert sum(bool(each["steps"]) for each in replayed.values()) >= 2
    for call in calls(project):
        run = runs[call.run]
        agent = run.agent
        answers = json.dumps([project.hook(agent, e) for e in events_of(project, run, call)])
        expected = {name for name, each in replayed.items() if call.id in each["steps"]}
        assert set(re.findall(r"guard `(\w+)`", answers)) == expected, call.label
        actions = {guards[name]["guard"] for name in expected}
        is_denied = "deny" in actions or ("ask" in actions and agent != "claude-code")
        assert ('"deny"' in answers) == is_denied, call.label
        assert ('"ask"' in answers) == ("ask" in actions and not is_denied), call.label


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_on_real_transcripts(project, shared, case):
    project.import_transcripts(shared / "corpus" / case["case"])
    assert_alike(project.at(AFTER_THE_CORPUS), case["case"])


@pytest.mark.parametrize("seed", range(3))
def test_on_the_sample(sample, seed):
    set_policy(sample, "")
    assert_alike(sample, seed)
