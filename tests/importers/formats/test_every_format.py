import gzip
import json
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from replay_tui.core.base.errors import InputError
from replay_tui.importers.formats import FORMATS
from tests.importers.formats import examples
from tests.importers.formats.basics import CART, NEW, OLD, TASK, document, lines
from tests.importers.formats.support import beginnings, chooser, damage, fresh_project, load, story
from tests.support import calls, stored

EXAMPLES = examples.EXAMPLES | examples.OTHER_FORMS
KNOW_THE_FILE_BEFORE = ("claude-code", "gemini-cli", "openhands", "qwen-code", "cursor chat")
every_format = pytest.mark.parametrize("name", EXAMPLES)
VARIANTS = {
    "bom": lambda example: example.text.encode("utf-8-sig"),
    "utf-16": lambda example: example.text.encode("utf-16"),
    "crlf": lambda example: example.text.replace("\n", "\r\n"),
    "gzip": lambda example: gzip.compress(example.text.encode()),
    "indented": lambda example: "".join(map(document, example.records)),
    "one list": lambda example: json.dumps(example.records),
    "sorted keys": lambda example: json.dumps(example.records, sort_keys=True, indent="\t"),
}


def facts(project):
    return sorted((call.id, call.tool, call.status, call.error) for call in calls(project))


def chain(project):
    """Each step with its words, and the steps that it leads to."""
    return [
        (node.id, node.label, project.detail(node.id).text, project.show(node.id).downstream)
        for node in project.nodes()
    ]


def test_every_format_has_an_example():
    assert examples.EXAMPLES.keys() == {known.name for known in FORMATS}


@every_format
def test_an_example_gives_its_counts_once(project, name):
    example = EXAMPLES[name]
    report = load(project, example.text)
    assert (report.runs, report.tool_calls, report.failed) == (
        1,
        example.tool_calls,
        example.failed,
    )
    assert report.warnings == ()
    assert project.nodes()[0].meta["runInfo"]["format"] == name.split()[0]
    assert load(project, example.text, "elsewhere/renamed.txt").steps == 0
    assert project.check() == []


@every_format
def test_only_its_own_format_claims_an_example(name):
    records = EXAMPLES[name].records
    assert [known.name for known in FORMATS if any(map(known.recognises, records))] == name.split()[
        :1
    ]


@pytest.mark.parametrize("name", sorted(set(EXAMPLES) - {"nova"}))
def test_the_prompt_is_the_task_without_boilerplate(project, name):
    load(project, EXAMPLES[name].text)
    assert [label for kind, label in story(project) if kind == "prompt"] == [TASK]
    assert project.runs()[0].title == TASK


@pytest.mark.parametrize("name", sorted(set(EXAMPLES) - {"nova", "mini-swe-agent"}))
def test_an_edit_arrives_in_the_common_form(project, name):
    load(project, EXAMPLES[name].text)
    detail = project.detail("Edit cart.py +1 −1")
    (edit,) = detail.edits
    assert (edit.path, edit.old, edit.new) == ("cart.py", OLD, NEW)
    assert edit.before == (CART if name in KNOW_THE_FILE_BEFORE else None)
    assert detail.said == "It needs rounding."
    assert calls(project)[-1].command == "pytest -q"


@pytest.mark.slow
@every_format
def test_any_beginning_and_then_the_whole_equals_the_whole(project, root, name):
    load(project, EXAMPLES[name].text)
    for beginning in beginnings(EXAMPLES[name].records):
        grown = fresh_project(root)
        load(grown, beginning)
        load(grown, EXAMPLES[name].text)
        assert load(grown, beginning).steps == 0
        assert (chain(grown), facts(grown)) == (chain(project), facts(project))
        assert len(grown.runs()) == 1
        assert grown.check() == []
        assert load(project, beginning).steps == 0


@every_format
def test_however_it_was_saved_it_reads_the_same(project, root, name):
    load(project, EXAMPLES[name].text)
    for variant, save in VARIANTS.items():
        other = fresh_project(root)
        assert load(other, save(EXAMPLES[name])).warnings == (), variant
        assert (story(other), facts(other)) == (story(project), facts(project)), variant


@pytest.mark.slow
@every_format
@settings(max_examples=25, deadline=timedelta(seconds=20))
@given(data=st.data())
def test_damage_ends_in_a_sound_store_or_a_clear_refusal(root, name, data):
    records = EXAMPLES[name].records
    for _ in range(data.draw(st.integers(1, 8))):
        damage(records, chooser(data))
    text = lines(records)
    project = fresh_project(root)
    try:
        report = load(project, text[: len(text) - data.draw(st.sampled_from([0, 0, 0, 9, 300]))])
    except InputError as error:
        assert "is not a transcript in a known format" in str(error)
    else:
        assert report.tool_calls == len(calls(project))
        assert report.steps == 0 or project.check() == []


@pytest.mark.parametrize(
    "content",
    [
        {"name": "shop", "version": "1.0.0", "type": "module", "scripts": {"test": "jest"}},
        {"messages": [{"role": "user", "content": "Hello"}], "info": {"title": "A chat"}},
        {"schema_version": "2", "steps": [{"action": "checkout"}], "batches": [{"size": 3}]},
        {"ts": 1, "timestamp": 1, "event": "start", "id": "a", "source": "web", "kind": "Pod"},
        {"id": "7", "timestamp": "2026-01-01", "instructions": "Stir.", "dish": "soup"},
        {"trajectory": [{"action": 1, "observation": [0.5], "reward": 0}], "history": [1]},
    ],
)
def test_ordinary_json_is_no_transcript(project, content):
    with pytest.raises(InputError, match="not a transcript"):
        load(project, content)


def test_the_store_is_no_transcript(project, root):
    load(project, EXAMPLES["codex"].text)
    with pytest.raises(InputError, match="not a transcript"):
        load(project, stored(root))
