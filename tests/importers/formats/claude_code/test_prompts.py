import pytest

from tests.importers.formats.claude_code.scripts import Session, notification
from tests.importers.formats.support import load, story

ASIDE = "Keep the old flags"


def prompts(project):
    return [label for kind, label in story(project) if kind == "prompt"]


@pytest.fixture
def run():
    run = Session()
    run.prompt("Port the parser")
    run.bash("ls")
    return run


@pytest.mark.parametrize("content", [ASIDE, [{"type": "text", "text": ASIDE}]])
@pytest.mark.parametrize("records", ["queue", "attachment", "queue and attachment"])
def test_a_prompt_typed_in_mid_turn_stands_once_where_the_agent_got_it(
    project, run, content, records
):
    if "queue" in records:
        run.queue("enqueue", content)
        run.queue("remove")
    if "attachment" in records:
        run.attach("queued_command", prompt=content, commandMode="prompt")
    run.bash("make")
    assert load(project, run.records).warnings == ()
    assert story(project)[1:] == [("command", "ls"), ("prompt", ASIDE), ("command", "make")]


def test_a_prompt_may_share_a_record_with_a_result(project, run):
    run.records[-1]["message"]["content"].append({"type": "text", "text": ASIDE})
    load(project, run.records)
    assert prompts(project) == ["Port the parser", ASIDE]


def test_a_queued_prompt_that_starts_the_next_turn_stands_once(project, run):
    run.queue("enqueue", ASIDE)
    run.answer("Ported.")
    run.queue("dequeue")
    run.prompt(ASIDE)
    run.answer("Kept.")
    load(project, run.records)
    assert [label for _, label in story(project)[2:]] == ["Ported.", ASIDE, "Kept."]


def test_a_queued_prompt_that_was_taken_back_is_no_step(project, run):
    run.queue("enqueue", ASIDE)
    run.queue("popAll", ASIDE)
    run.answer("Ported.")
    load(project, run.records)
    assert prompts(project) == ["Port the parser"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<bash-input>git log -1</bash-input>", "! git log -1"),
        ("<bash-stdout></bash-stdout><bash-stderr>no repo</bash-stderr>", "Output: no repo"),
        (notification("b1", "completed", "Agent finished"), "Agent finished"),
        ('<teammate-message teammate_id="a">Ready</teammate-message>', "From a teammate: Ready"),
        ("Operation stopped by hook: commit first", "Operation stopped by hook: commit first"),
        ("Stop hook feedback: run the tests", "Stop hook feedback: run the tests"),
        ("[Request interrupted by user]", "[Request interrupted by user]"),
    ],
)
def test_what_was_not_asked_of_the_agent_is_neither_prompt_nor_title(project, text, shown):
    run = Session()
    run.prompt(text)
    run.prompt("Port the parser")
    load(project, run.records)
    assert story(project) == [("message", shown), ("prompt", "Port the parser")]
    assert project.runs()[0].title == "Port the parser"


def test_added_context_is_left_out_of_a_prompt_and_a_mention_of_it_stays(project):
    run = Session()
    run.prompt("<ide_selection>x</ide_selection>\nPort it\n<system-reminder>y</system-reminder>")
    run.prompt("Why is <task-notification> shown?")
    load(project, run.records)
    assert prompts(project) == ["Port it", "Why is <task-notification> shown?"]


def test_a_later_title_replaces_an_earlier_one_unless_the_user_chose_that(project, run):
    def title_after(**record):
        run.records.append({"sessionId": run.id} | record)
        load(project, run.records)
        return project.runs()[0].title

    assert title_after(type="summary", summary="Other", leafUuid="elsewhere") == "Port the parser"
    assert title_after(type="summary", summary="Summed", leafUuid=run.last_uuid) == "Summed"
    assert title_after(type="ai-title", aiTitle="Given") == "Given"
    assert title_after(type="custom-title", customTitle="Chosen") == "Chosen"
    assert title_after(type="ai-title", aiTitle="Given again") == "Chosen"
    assert title_after(type="custom-title", customTitle="Other", sessionId="other") == "Chosen"
    assert title_after(type="custom-title", customTitle="Chosen again") == "Chosen again"
    assert len(project.runs()) == 1
