import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import calls, day, import_session, session


@pytest.fixture
def shop(project):
    run = session(cart="def total(items):\n    return 0\n")
    run.prompt("Add the 割引 code")
    run.read("cart.py")
    run.edit("cart.py", "return 0", "return apply_coupon(items)")
    run.bash("pytest -q", '\x1b[31mKeyError\x1b[0m: "a-b:c*" (x) -> 100% NEAR Straße', 1)
    import_session(project, run)
    project.at(day(9)).add("release", files=["docs/notes.md"], tags=["Ship"], command="rm -rf dist")
    return project


def labels(project, query):
    return [project.show(match.id).node.label.split(":")[0] for match in project.search(query)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("coupon", ["Edit cart.py +1 −1"]),
        ("error", ["pytest -q"]),
        ("status:404", []),
        ("keyerr", ["pytest -q"]),
        ("pytest STRAßE", ["pytest -q"]),
        ("pytest coupon", []),
        ("引", ["Add the 割引 code"]),
        ("notes.md", ["release"]),
        ("cart.py", ["Edit cart.py +1 −1", "Read cart.py"]),
        *((text, ["pytest -q"]) for text in ('"a-b:c*"', "c*", "->", "100%", "NEAR", "(x)")),
        *((text, []) for text in ("a-b-c", "key*", "pytest OR coupon", "'; DROP TABLE bodies;--")),
        ("tool:bash", ["pytest -q"]),
        ("tool:Read tool:Bash", ["pytest -q", "Read cart.py"]),
        ("status:error", ["pytest -q"]),
        ("status:ok items tool:Edit", ["Edit cart.py +1 −1"]),
        ("file:*.md", ["release"]),
        ("tag:ship", ["release"]),
        ("run:last tool:Read", ["Read cart.py"]),
        ("since:2026-02-02", ["release"]),
        ("since:3w", ["release"]),
        ("until:2026-02-01 status:error", ["pytest -q"]),
        ("until:2026-01-31", []),
    ],
)
def test_what_a_query_finds(shop, query, expected):
    assert labels(shop, query) == expected


def test_the_command_takes_dashes_as_words_and_shows_the_line(shop, cli):
    assert [m["excerpt"] for m in cli.json("search", "rm", "-rf")["matches"]] == ["rm -rf dist"]
    assert cli.json("search", "-q -sh")["matches"] == []
    limited = cli.json("search", "--limit=1", "cart")
    assert (len(limited["matches"]), limited["more"]) == (1, True)
    assert "return apply_coupon(items)" in cli("search", "coupon").out


@pytest.mark.parametrize("query", ["", "since:soon", "status:great", "kind:x", "commit:HEAD"])
def test_a_query_that_cannot_be_meant_is_refused(shop, cli, query):
    assert cli.error("search", query)[:2] == (2, "replay.invalid_input")


def test_any_text_finds_the_output_that_is_that_text(project):
    runs = iter(range(1000))

    @given(st.text("ab_-\"'*:^(){}%\\é東\U0001f600 ", min_size=1, max_size=8).filter(str.strip))
    def check(text):
        run = session(str(next(runs)))
        run.bash("make", f"first\n{text}\nlast")
        import_session(project, run)
        assert len(project.search(f"run:{run.id} {text}")) == 1

    check()


@pytest.mark.slow
def test_words_that_are_in_over_a_thousand_outputs_find_each_of_them_once(project):
    run, count = session(), 2600
    for number in range(count):
        age = "early" if number < 1200 else "late"
        rare = " seventh" if number % 7 == 0 else ""
        # Only the start of a word counts in an output, so `yearly` is no match for `early`.
        run.bash(f"make {number}", f"{number} {age} yearly{rare}")
    import_session(project, run)
    numbers = {node.id: int(node.command.split()[1]) for node in calls(project)}

    def found(query):
        return [numbers[match.id] for match in project.search(query)]

    newest_first = range(count)[::-1]
    assert found("yearly") == list(newest_first)
    assert found("early") == [n for n in newest_first if n < 1200]
    assert found("late make") == [n for n in newest_first if n >= 1200]
    assert found("early seventh") == [n for n in newest_first if n < 1200 and n % 7 == 0]
    assert found("early late") == []


@pytest.fixture
def two_branches(project):
    first = session("first", day(1), shell="# completion for fish\n")
    first.prompt("Add fish\ncompletion, please")
    first.bash("git commit -am fish", "[fish 4be1a07] fish\n 1 file changed")
    with first.agent("Look around", "List the shells", "There are three."):
        first.bash("ls shells")
    first.say("Completion is there now. It took a while, as it often does, but it works for fish.")
    second = session("second", day(2), shell="# fish completion\n")
    second.prompt("Tidy up")
    second.read("shell.py")
    second.bash("pytest -k 'fish and completion'", "1 failed in 0.1s", 1)
    second.bash("git log --oneline", "4be1a07 fish")
    for run, branch in ((first, "feat/fish"), (second, "main")):
        run.records[:] = [record | {"gitBranch": branch} for record in run.records]
        import_session(project, run)
    return project


def first_words(project, query, **options):
    return [project.show(m.id).node.label.split()[0] for m in project.search(query, **options)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"fish completion"', ["Read", "Add"]),
        ('"completion fish"', []),
        ("kind:prompt fish", ["Add"]),
        ("kind:answer kind:read fish", ["Read", "Completion"]),
        ("check:failed", ["pytest"]),
        ("branch:main fish kind:command", ["git", "pytest"]),
        ("branch:feat/* kind:command", ["ls", "git"]),
        ("branch:feat", []),
        ("agent:claude tidy", ["Tidy"]),
        ("agent:codex", []),
        ("commit:4be1 kind:command", ["ls", "git"]),
        ("commit:4be1a07c0ffee kind:command", ["ls", "git"]),
        ("commit:4be1a08", []),
    ],
)
def test_phrases_and_the_filters_of_runs(two_branches, query, expected):
    assert first_words(two_branches, query) == expected


def test_by_relevance_prompts_and_answers_come_before_commands_and_file_contents(two_branches):
    assert first_words(two_branches, "fish completion") == ["pytest", "Read", "Completion", "Add"]
    by_relevance = first_words(two_branches, "fish completion", sort="relevance")
    assert by_relevance == ["Add", "Completion", "pytest", "Read"]


@pytest.mark.parametrize(
    ("query", "hint"),
    [
        ("kinds:prompt", "Did you mean kind:prompt?"),
        ("author:me", "The filters are kind, file,"),
        ("http://example.com", None),
        ('"kinds:prompt"', None),
    ],
)
def test_a_word_that_looks_like_a_filter_gets_a_hint(shop, cli, query, hint):
    given_hint = cli.json("search", query)["hint"]
    assert hint in given_hint if hint else given_hint is None


def test_by_relevance_a_run_that_is_named_for_the_words_comes_first(two_branches):
    later = session("later", day(3))
    later.title("Lunch")
    later.prompt("Order fish")
    import_session(two_branches, later)
    assert first_words(two_branches, "kind:prompt fish", sort="relevance") == ["Add", "Order"]
