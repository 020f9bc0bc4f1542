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


@pytest.mark.parametrize("query", ["", "since:soon", "status:great"])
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
