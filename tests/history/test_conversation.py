import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import import_session, session

LONG_PROMPT = "Round the total.\n\n" + "Mind the cents. " * 100 + "That is all."


@pytest.fixture
def shop(project):
    run = session(cart="total = 0\n")
    run.prompt(LONG_PROMPT)
    run.read("cart.py")
    run.edit("cart.py", "= 0", "= round(0)", why="Rounding belongs here.")
    run.bash("pytest -q", "1 failed in 0.1s", 1)
    run.say("One test fails.")
    run.prompt("```\n![x](http://example.com/x.png)\x1b[2J")
    run.say("I cannot see it.")
    import_session(project, run)
    return project


def test_turns_have_prompts_and_answers_in_full_and_a_line_for_each_call(shop, cli):
    first, second = cli.json("conversation", "last")["turns"]
    assert (first["prompt"], first["answer"]) == (LONG_PROMPT, "One test fails.")
    assert [(step["kind"], step["text"], step.get("check")) for step in first["steps"]] == [
        ("read", "", None),
        ("edit", "Rounding belongs here.", None),
        ("command", "", "failed"),
        ("message", "One test fails.", None),
    ]
    assert second["answer"] == shop.conversation("last").turns[1].answer == "I cannot see it."
    printed = cli("conversation", "last").out
    assert "That is all." in printed
    assert "✗ pytest -q: 1 failed" in printed
    assert "\x1b" not in printed


def test_recorded_text_stays_text_in_markdown(shop, cli):
    markdown = cli("conversation", "last", "--format", "markdown").out
    assert "````text\n```\n![x](http://example.com/x.png)\n````" in markdown
    assert "- `pytest -q: 1 failed` (failed)" in markdown


def test_without_evidence_the_labels_are_left(shop, root):
    (root / ".nooa/evidence.db").unlink()
    assert shop.conversation("last").turns[0].prompt.startswith("Round the total.")


def test_show_gives_a_steps_prompt_reason_and_diff(shop, cli):
    context = cli.json("show", "last:2")["context"]
    assert (context["prompt"], context["reason"]) == (LONG_PROMPT, "Rounding belongs here.")
    assert context["diff"].endswith("-total = 0\n+total = round(0)")
    assert "+total = round(0)" in cli("show", "last:2").out


def net_change(project, run, prompt=""):
    """Each file's changed lines and notes."""
    return {
        change.path: (
            [line.sign + line.text for hunk in change.hunks for line in hunk if line.sign != " "],
            " ".join(change.notes),
        )
        for change in project.snapshot().net_change(run.id, prompt)
    }


def test_a_net_change_merges_edits_and_leaves_out_what_cancels(project):
    run = session(a="one\n", b="same\n")
    run.prompt("First")
    run.read("a.py")
    run.edit("a.py", "one", "two")
    run.read("b.py")
    run.edit("b.py", "same", "other")
    run.create("scratch.py", "print(1)\n")
    run.prompt("Second")
    run.edit("b.py", "other", "same")
    run.edit("a.py", "not there", "refused")
    run.bash("rm scratch.py")
    with run.agent("Finish", "Finish it", "Done."):
        run.edit("a.py", "two", "three")
        run.create("c.py", "new\n")
    import_session(project, run)
    assert net_change(project, run) == {
        "a.py": (["-one", "+three"], ""),
        "c.py": (["+new"], "New file."),
    }
    second = net_change(project, run, project.show("Second").node.id)
    assert second["a.py"] == (["-two", "+three"], "")
    assert second["scratch.py"][1].startswith("Deleted.")


@pytest.mark.parametrize(
    ("command", "note"),
    [("sed -i 's/^t.*/x/;2d' a.py", "A command changed it"), ("git restore a.py", "Git then")],
)
def test_a_net_change_says_what_it_cannot_show(project, command, note):
    run = session(a="one\n")
    run.read("a.py")
    run.edit("a.py", "one", "two")
    run.bash(command)
    import_session(project, run)
    assert note in net_change(project, run)["a.py"][1]


def test_any_edits_add_up_to_the_difference_between_first_and_last(project):
    names = iter(range(1000))

    @given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("xyz")), min_size=1, max_size=5))
    def check(edits):
        first = [f"{number}x" for number in range(4)]
        run, last = session(str(next(names)), a="\n".join(first) + "\n"), list(first)
        run.read("a.py")
        for number, letter in edits:
            run.edit("a.py", last[number], f"{number}{letter}")
            last[number] = f"{number}{letter}"
        import_session(project, run)
        lines, _ = net_change(project, run).get("a.py", ([], ""))
        removed, added = set(first) - set(last), set(last) - set(first)
        assert set(lines) == {f"-{line}" for line in removed} | {f"+{line}" for line in added}

    check()


def test_the_costs_of_a_runs_turns_add_up_to_its_own(sample):
    conversation = sample.conversation("last")
    costs = [turn.cost_usd for turn in conversation.turns]
    assert len(costs) > 1
    assert sum(costs) == pytest.approx(conversation.run.cost_usd)
    assert 0 < sum(turn.active_ms for turn in conversation.turns) <= conversation.run.active_ms
