from tests.importers.formats.agents import pi, pi_reply, pi_session, text
from tests.importers.formats.basics import at
from tests.importers.formats.support import assert_same_in_pieces, following, load, story
from tests.support import calls


def user(words, **fields):
    return {"role": "user", "content": words, **fields}


def test_two_children_of_one_entry_fork_the_run(project, root):
    session = pi_session(
        user("One."),
        pi_reply(text("Done one.")),
        user("Two."),
        pi_reply(text("Done two.")),
        user("Instead.", after=2),
        {"role": "bashExecution", "command": "rm a", "output": ""},
    )
    assert load(project, session).tool_calls == 0
    assert sorted(following(project, "Done one.")) == ["Instead.", "Two."]
    assert following(project, "Done two.") == []
    assert following(project, "Instead.") == ["User shell command: rm a"]
    assert_same_in_pieces(root, session)


def test_a_call_of_an_aborted_reply_changed_nothing(project):
    write = {"type": "toolCall", "id": "t", "name": "write", "arguments": {"path": "a.py"}}
    load(project, pi_session(pi_reply(write, ending="aborted")))
    (call,) = calls(project)
    assert (call.label, call.status, list(call.files)) == ("write (never ran) a.py", "unknown", [])


def test_an_early_file_is_the_same_run_once_it_has_ids(project):
    header, *entries = pi()
    load(project, [header, *({k: e[k] for k in ("type", "timestamp", "message")} for e in entries)])
    assert load(project, pi()).steps == 0


def test_a_forked_session_repeats_no_step(project):
    load(project, pi())
    more = {"type": "message", "timestamp": at(30), "message": user("Try again.")}
    assert load(project, [*pi(name="pi-2"), more], "fork.jsonl").steps == 1
    assert following(project, "Done.") == ["Try again."]


def test_a_skill_is_a_prompt_as_it_was_typed(project):
    skill = '<skill name="tidy" location="/skills/tidy/SKILL.md">\nRemove dead code.\n</skill>'
    load(project, pi_session(user(skill), user(f"{skill}\n\nOnly in cart.py.")))
    assert story(project) == [("prompt", "/skill:tidy"), ("prompt", "/skill:tidy Only in cart.py.")]
