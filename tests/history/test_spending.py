"""Usage and cost. Claude Opus 4.5 costs $5 for a million tokens of input, and $25 for output."""

import stat
from datetime import UTC, datetime

import genai_prices
import pytest
from hypothesis import given
from hypothesis import strategies as st

from replay_tui import InputError, Project
from replay_tui.core.model.records import Usage
from replay_tui.history.runs.rates import list_price
from tests.support import NOW, day, git, import_session, session, unpacked_store, write_lines

OPUS, HAIKU = "claude-opus-4-5-20251101", "claude-haiku-4-5-20251001"


def answer(run, dollars=1, *, model=OPUS, branch="main", **usage):
    """Add a response that costs so many dollars at Opus's prices, or else has this usage."""
    run.say(f"Answer {len(run.records)}")
    record = run.records[-1]
    usage = usage or {"output_tokens": 40_000 * dollars}
    record["message"] |= {"id": f"msg_{record['uuid']}", "model": model, "usage": usage}
    record["gitBranch"] = branch
    return record


def asked(name="one", start=None, text="make the tests pass"):
    run = session(name, start or day(1))
    run.prompt(text)
    return run


def costs(spending):
    return {name: group.cost_usd for name, group in spending.groups.items()}


@pytest.fixture
def month(project):
    """A run that crosses midnight and changes its branch, and a later one."""
    late = asked("late", day(8, 23, 59))
    answer(late, 1)
    late.prompt("now on a branch of its own")
    answer(late, 2, branch="fix/tax")
    later = asked("later", day(10))
    answer(later, 4, branch="maintenance")
    for run in (late, later):
        import_session(project, run)
    return late, later


def test_each_kind_of_token_has_its_own_price(project):
    run = asked()
    answer(
        run,
        input_tokens=1_000,
        output_tokens=2_000,
        cache_read_input_tokens=100_000,
        cache_creation_input_tokens=30_000,
        cache_creation={"ephemeral_1h_input_tokens": 10_000},
    )
    import_session(project, run)
    millionths = 1_000 * 5 + 2_000 * 25 + 100_000 * 0.5 + 20_000 * 6.25 + 10_000 * 10
    assert project.runs()[0].cost_usd == millionths / 1e6


COUNTS = st.integers(0, 150_000) | st.sampled_from([0, 199_999, 200_000, 200_001])


@pytest.mark.parametrize(
    "model", [OPUS, "claude-sonnet-4-5", "gemini-2.5-pro", "gpt-5-codex", "deepseek-chat"]
)
@given(
    counts=st.tuples(*[COUNTS] * 5),
    at=st.datetimes(datetime(2025, 1, 1), datetime(2027, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
)
def test_a_price_is_the_librarys_at_every_size_and_time(model, counts, at):
    fresh, output, read, short, long = counts
    theirs = genai_prices.Usage(
        input_tokens=fresh + read + short + long,
        output_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=short + long,
        cache_write_1h_tokens=long,
    )
    expected = genai_prices.calc_price(theirs, model, genai_request_timestamp=at).total_price
    assert list_price(Usage(fresh, output, read, short + long, long), model, at) == expected


def test_a_response_is_priced_on_its_own_day(project):
    for name, start in (("winter", day(1)), ("a year later", day(330))):
        run = asked(name, start)
        answer(run, model="gemini-2.5-pro", input_tokens=100_000)
        import_session(project, run)
    assert [run.cost_usd for run in project.runs()] == [0.125, 0.075]


def test_a_response_counts_once_at_its_fullest_whichever_runs_hold_it(project):
    first, second = asked("first"), asked("second", day(2))
    start, whole, copy = answer(first, 1), answer(first, 3), answer(second, 2)
    whole["message"]["id"] = copy["message"]["id"] = start["message"]["id"]
    answer(second, 5)
    for run in (first, second):
        import_session(project, run)
    assert project.runs()[0].cost_usd == 3
    assert project.spending().total.cost_usd == 8


def test_a_sub_agent_counts_for_its_run_and_for_the_prompt_behind_it(project):
    run = asked()
    answer(run, 1)
    run.prompt("have the change reviewed")
    with run.agent("review the diff", "Look at it all", "Fine"):
        answer(run, 10, model=HAIKU)
    for record in run.records:
        if "model" not in record["message"]:
            record["message"].pop("usage", None)
    import_session(project, run)
    assert [(each.title, each.cost_usd) for each in project.runs()] == [
        ("make the tests pass", 3),
        ("review the diff", 2),
    ]
    total = project.spending().total
    assert (total.runs, total.cost_usd) == ((run.id,), 3)
    assert costs(project.spending(by="model")) == {HAIKU: 2, OPUS: 1}
    by_prompt = costs(project.spending(run="last", by="prompt")).items()
    assert [(project.show(prompt).node.label, cost) for prompt, cost in by_prompt] == [
        ("have the change reviewed", 2),
        ("make the tests pass", 1),
    ]


def test_what_has_no_price_is_null_and_is_reported(project, cli):
    homemade = asked()
    answer(homemade, model="our-own-model", input_tokens=700)
    import_session(project, homemade)
    project.add("By hand", run="notes")
    assert [run["cost_usd"] for run in cli.json("runs")["runs"]] == [None, None]
    assert cli.json("runs")["total"]["cost_usd"] is None
    assert "$" not in cli("runs").out

    answer(homemade, 2)
    import_session(project, homemade)
    total = cli.json("runs")["total"]
    assert (total["cost_usd"], total["unpriced_tokens"], total["runs_without_usage"]) == (2, 700, 1)
    text = cli("runs", "--by", "model").out
    assert "No price is known for 700 tokens of our-own-model." in text
    assert "No usage was recorded for 1 run." in text


def test_a_run_is_split_between_its_days_and_its_branches(project, month):
    by_day = costs(project.spending(by="day"))
    assert list(by_day.items()) == [("2026-02-08", 1), ("2026-02-09", 2), ("2026-02-10", 4)]
    by_branch = costs(project.spending(by="branch"))
    assert list(by_branch.items()) == [("maintenance", 4), ("fix/tax", 2), ("main", 1)]
    assert costs(project.spending(by="agent")) == {"claude-code": 7}
    assert costs(project.spending(by="checkout")) == {"/home/dev/shop": 7}


@pytest.mark.parametrize(
    ("flags", "runs", "cost"),
    [
        ("--since 2026-02-09", 2, 6),
        ("--until 2026-02-08", 1, 1),
        ("--since 2026-02-09 --until 2026-02-09", 1, 2),
        ("--now 2026-02-11 --since 1d", 1, 4),
        ("--branch main", 1, 1),
        ("--branch fix/*", 1, 2),
        ("--agent claude", 2, 7),
        ("--agent codex", 0, None),
        ("--run last", 1, 4),
    ],
)
def test_a_total_holds_only_the_responses_that_match(cli, month, flags, runs, cost):
    listed, grouped = (cli.json("runs", *flags.split(), *by) for by in ([], ["--by", "day"]))
    assert (len(listed["runs"]), listed["total"]["runs"]) == (runs, runs)
    assert listed["total"]["cost_usd"] == cost
    assert grouped["total"] == listed["total"]
    assert sum(group["cost_usd"] for group in grouped["groups"]) == (cost or 0)


def test_bad_choices_are_named(cli, project, month):
    assert "'monday' is not a time" in cli.error("runs", "--since", "monday")[2]
    assert "No run is named 'nope'" in cli.error("runs", "--run", "nope")[2]
    with pytest.raises(InputError, match="not by 'week'"):
        project.spending(by="week")
    assert cli("runs", "--branch", "nope").out == "No run matches.\n"


@pytest.mark.parametrize("width", [80, 160])
def test_columns_are_aligned_and_fit_the_terminal(cli, project, month, monkeypatch, width):
    wordy = asked("wordy", day(11), "tell \x1b[2J me " + "much more " * 30)
    answer(wordy, 25)
    import_session(project, wordy)
    monkeypatch.setenv("COLUMNS", str(width))
    for flags in ([], ["--by", "branch"]):
        text = cli("runs", *flags).out
        heading, *rows = text.split("\n\n")[0].splitlines()
        assert [len(row) for row in rows] == [len(heading)] * 3
        assert len(heading) <= width
        assert "\x1b" not in text
        assert "an estimated $32.00" in text


def test_pieces_read_through_the_cache_give_the_answers_of_one_import(project, tmp_path):
    run = asked(text="hi")
    first = answer(run, 1)
    answer(run, 2)["message"]["id"] = first["message"]["id"]
    run.prompt("add a price list")
    run.create("prices.py", "a = 1\nb = 2\n")
    with run.agent("review the diff", "Look at it all", "Fine"):
        answer(run, 3, branch="prices")
    run.bash("pytest", "1 passed in 0.1s")
    run.title("Price list")
    answer(run, 4, branch="prices")

    def answers(root):
        fresh = Project(root, now=NOW)
        return [fresh.spending(by=by).to_json() for by in (None, "branch", "prompt")]

    for length in range(1, len(run.records) + 1):
        project.import_transcripts(write_lines(tmp_path / "run.jsonl", run.records[:length]))
        in_pieces = answers(project.root)
    (whole := tmp_path / "other/shop").mkdir(parents=True)
    Project(whole, now=NOW).import_transcripts(tmp_path / "run.jsonl")
    assert in_pieces == answers(whole) == answers(project.root)
    assert in_pieces[0]["total"]["cost_usd"] > 9


def test_the_cache_is_private_and_may_be_damaged_or_deleted(cli, root, month):
    expected = cli.json("runs")
    files = list((root / ".nooa/cache").glob("*.runs"))
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    for path in files:
        path.write_bytes(path.read_bytes().replace(b"make the", b"fake the"))
    assert cli.json("runs") == expected
    for path in files:
        path.unlink()
    assert cli.json("runs") == expected


def test_the_cache_follows_the_repository(cli, root, project, tmp_path):
    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "Start")
    run = asked()
    for record in run.records:
        record["cwd"] = str(tmp_path / "other")
    import_session(project, run)
    assert not cli.json("runs")["runs"][0]["is_elsewhere"]
    git("init", "-q", tmp_path / "other")
    git("-C", tmp_path / "other", "commit", "-q", "--allow-empty", "-m", "Another start")
    assert cli.json("runs")["runs"][0]["is_elsewhere"]


def test_the_cache_outlasts_a_commit_but_not_a_new_file(cli, root, month):
    def cached():
        cli.json("runs")
        return (root / ".nooa/cache/summaries.runs").read_bytes()

    def commit(name, text):
        (root / "src" / name).write_text(text)
        git("add", "src")
        git("commit", "-q", "-m", text)

    git("init", "-q")
    (root / "src").mkdir()
    commit("cart.py", "one")
    before = cached()
    commit("cart.py", "two")
    assert cached() == before
    commit("tax.py", "three")
    assert cached() != before


def test_forgetting_a_run_takes_it_out_of_the_cache(project, root, month):
    import_session(project, asked("secret", day(12), "log in with swordfish42"))
    assert len(project.runs()) == 3
    assert b"swordfish42" in unpacked_store(root)["cache/summaries.runs"]
    project.forget("last", confirm=True)
    assert not [name for name, data in unpacked_store(root).items() if b"swordfish42" in data]
    assert len(project.runs()) == 2
