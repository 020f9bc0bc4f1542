import json

import pytest

from replay_tui.core.model.records import Result, Step
from replay_tui.importers.formats.claude_code import FORMAT
from replay_tui.importers.reading.bookmarks import CannotResume
from replay_tui.importers.reading.source import Source
from tests.importers.formats.claude_code.scripts import Session, answers, notification
from tests.importers.formats.support import fresh_project, load
from tests.support import write_lines


def eventful():
    run = Session()
    run.prompt("<bash-input>git pull</bash-input>")
    run.prompt("Ship it")
    with run.agent("review", "Review the diff.", "Fine."):
        run.bash("git diff")
        run.bash("lint", code=1)
    run.records = run.with_progress()
    run.background("./soak", "b1")
    run.queue("enqueue", "Tag it too")
    run.say("Packing.")
    run.bash("pack")
    run.queue("remove")
    run.say("Then the tag.")
    run.attach("queued_command", prompt="As v2")
    run.bash("git tag v2")
    run.answer("Tagged.")
    run.title("Release")
    run.prompt(notification("b1", "failed", "It failed with exit code 1"))
    run.answer("The soak failed.")
    rewind_to = run.last_uuid
    run.prompt("Ignore that")
    run.answer("Ignored.")
    run.last_uuid = rewind_to
    run.prompt("Mend that")
    run.title("Release 2")
    run.say("Mending.")
    run.say("Slowly.")
    return run.records


@pytest.mark.slow
def test_after_each_record_a_growing_transcript_reads_as_if_imported_once(project, root):
    records = eventful()
    for count in range(1, len(records) + 1):
        load(project, records[:count])
        once = fresh_project(root)
        load(once, records[:count])
        assert answers(project) == answers(once), count
    assert project.check() == []


@pytest.mark.slow
def test_any_beginning_and_then_the_whole_reads_as_the_whole(project, root):
    records = eventful()
    load(project, records)
    whole = answers(project)
    for count in range(1, len(records)):
        grown = fresh_project(root)
        load(grown, records[:count])
        load(grown, records)
        assert answers(grown) == whole, count


def steps_and_results(source):
    records = FORMAT.read(source)
    return [(source.line, each) for each in records if isinstance(each, Step | Result)]


def bookmark_after(records, path):
    source = Source([write_lines(path, records)])
    steps_and_results(source)
    return source.last_bookmark


def test_a_resumed_reading_gives_the_rest_unless_it_needs_what_came_before(tmp_path):
    records, path = eventful(), tmp_path / "whole.jsonl"
    whole = steps_and_results(Source([write_lines(path, records)]))
    notified = next(n for n, each in enumerate(records, 1) if "<task-id>" in json.dumps(each))
    launched = next(n for n, each in enumerate(records, 1) if "backgroundTaskId" in str(each))
    for count in range(1, len(records)):
        bookmark = bookmark_after(records[:count], tmp_path / "part.jsonl")
        cached = bookmark._replace(state=json.loads(json.dumps(bookmark.state)))
        source = Source([path], start=cached)
        if launched <= bookmark.line < notified:
            with pytest.raises(CannotResume):
                steps_and_results(source)
        else:
            assert steps_and_results(source) == [e for e in whole if e[0] > bookmark.line], count


def test_a_bookmark_stands_at_the_end_of_the_last_turn_and_holds_nobodys_words(tmp_path):
    records = eventful()
    bookmark = bookmark_after(records, tmp_path / "t.jsonl")
    assert bookmark.line == len(records) - 2
    assert not any(words in str(bookmark) for words in ("Mend", "Release", "Ignore", "soak"))
