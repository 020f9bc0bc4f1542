import tempfile
from copy import deepcopy
from pathlib import Path

from hypothesis import strategies as st

from replay_tui import Project
from tests.importers.formats.basics import lines
from tests.support import NOW, calls

ODD_VALUES = [None, True, -1, 10**30, 1e308, "", "x", "{", "\x00", [], [None], [[]], {}, {"a": {}}]


def fresh_project(beside):
    return Project(tempfile.mkdtemp(dir=beside.parent), now=NOW)


def load(project, content, name="transcript.json"):
    """Import records, text or bytes as a file."""
    if isinstance(content, dict):
        content = [content]
    if isinstance(content, list):
        content = lines(content)
    path = Path(project.root, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return project.import_transcripts(path)


def beginnings(records):
    """The transcript as it was each time that its agent wrote to it."""
    first = records[0]
    for key in first.keys() & {"steps", "trajectory", "messages"}:
        # SWE-agent fills in `info` only at the end.
        first = first | {"info": {}} if key == "trajectory" else first
        return [[first | {key: first[key][:n]}] for n in range(1, len(first[key]))]
    return [records[:count] for count in range(1, len(records))]


def answers(project):
    """All that a reader decides: the steps, what each leads to, and the runs."""
    steps = {
        node.id: (
            *(node.kind, node.label, node.status, node.files, node.meta.get("tokens")),
            sorted(later.id for later in project.show(node.id).relations["next"]),
        )
        for node in project.nodes()
    }
    return steps, [run.to_json() for run in project.runs()]


def assert_same_in_pieces(root, content):
    """Import a transcript after each line that it gains, and compare with importing it once."""
    text = content if isinstance(content, str) else lines(content)
    whole, grown, so_far = fresh_project(root), fresh_project(root), ""
    load(whole, text)
    for line in text.splitlines(keepends=True):
        so_far += line
        load(grown, so_far)
    assert answers(grown) == answers(whole)
    assert grown.check() == []


def story(project):
    return [(node.kind, node.label) for node in project.nodes()]


def outcomes(project):
    return [(call.label, call.status) for call in calls(project)]


def following(project, label):
    return [node.label for node in project.show(label).relations["next"]]


def places(value):
    """Every container and key inside a JSON value."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def damage(records, choose):
    """Drop one value, cut it short or give it another type. `choose` picks one of a list."""
    holder, key = choose(list(places(records)))
    value = holder[key]
    match choose(["drop", "cut", "swap", "swap"]):
        case "drop" if holder is not records:
            del holder[key]
        case "cut" if isinstance(value, str | list):
            holder[key] = value[: len(value) // 2]
        case _:
            holder[key] = deepcopy(choose(ODD_VALUES))


def chooser(data):
    return lambda options: options[data.draw(st.integers(0, len(options) - 1))]
