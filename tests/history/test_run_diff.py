from tests.support import day, import_session, session


def attempt(project, name, number, fix, *commands):
    run = session(name, day(number), cart="rate = 1\n")
    run.prompt(f"Attempt {name}")
    run.read("cart.py")
    run.edit("cart.py", "rate = 1", fix)
    for command, code in commands:
        run.bash(command, "out", code)
    import_session(project, run)
    return run.id


def test_two_attempts_are_aligned_around_what_they_share(project, cli):
    first = attempt(project, "a", 1, "rate = 2", ("pytest", 1), ("git status", 0))
    second = attempt(project, "b", 2, "rate = 3", ("ruff", 0), ("pytest", 0), ("git status", 0))
    answer = cli.json("diff", first[:6], "last")
    assert [p["relation"] for p in answer["pairs"]] == ["same", "text", "right", "outcome", "same"]
    assert answer["parted_at"]["right"] == project.show(f"{second}:2").node.id
    assert (
        "They part at step 2: the same file, edited differently." in cli("diff", first, second).out
    )


def test_a_run_that_only_goes_on_parts_where_the_other_ends(project):
    first = attempt(project, "a", 1, "rate = 2")
    second = attempt(project, "b", 2, "rate = 2", ("pytest", 0))
    assert project.diff(first, second).parted_at == 2
    assert project.diff(second, second).parted_at is None


def test_an_unknown_run_is_named(project, cli):
    first = attempt(project, "a", 1, "rate = 2")
    assert cli.error("diff", first, "nope")[:2] == (2, "replay.not_found")
