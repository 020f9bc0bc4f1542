import json
import os
from contextlib import asynccontextmanager
from pathlib import Path

from mcp import Client, StdioServerParameters

from tests.loop.support import fail, run_pass
from tests.memory.support import commit, event
from tests.support import COMMAND, NOW, calls, day, every_byte, git, import_session, session

CART = "def total(items):\n    return sum(items)\n"
ROUNDED = "    return round_half_even(sum(items))"


@asynccontextmanager
async def connected():
    arguments = [*COMMAND[1:], "mcp", "--now", NOW]
    started = StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))
    async with Client(started) as client:
        yield client


async def ask(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    (block,) = result.content
    assert not result.is_error, block.text
    assert json.loads(block.text) == result.structured_content
    assert len(block.text.encode()) <= 8000
    assert result.structured_content["label"] == "historical_context"
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


def mend_the_cart(project):
    run = session(cart=CART)
    run.prompt("Totals are a cent off.")
    run.read("cart.py")
    run.bash("pytest -q", "E   RoundingError: 'basket' is off by one cent\n1 failed in 0.1s", 1)
    run.edit("cart.py", "    return sum(items)", ROUNDED, why="The bank rounds to even.")
    run.bash("pytest -q", "1 passed in 0.1s")
    Path("cart.py").write_text(run.files["cart.py"])
    git("init", "-q")
    git("add", "cart.py")
    git("commit", "-qm", "Round")
    import_session(project, run)


async def test_the_five_tools_answer_from_what_is_imported_while_it_runs(project, root):
    async with connected() as client:
        tools = (await client.list_tools()).tools
        names = ["search_history", "why", "impact", "seen_before", "open_work"]
        assert [(tool.name, tool.annotations.read_only_hint) for tool in tools] == [
            (name, True) for name in names
        ]
        assert all(f"`{name}`" in client.instructions for name in names)
        assert (
            "Nothing is imported" in (await ask(client, "search_history", query="cent"))["summary"]
        )

        mend_the_cart(project)
        fail(project, day(1))
        run_pass(project, 1)
        project.fix(calls(project)[2].id, "It must round up")
        before = {name: data for name, data in every_byte(root).items() if "cache" not in name}

        found = await ask(client, "search_history", query="cent")
        assert found["items"][0]["text"] == "Totals are a cent off."
        line, writer = (await ask(client, "why", path="cart.py", line=2))["items"]
        assert (line["text"], writer["asked"], writer["agent_said"]) == (
            *(ROUNDED, "Totals are a cent off."),
            "The bank rounds to even.",
        )
        assert writer["later_found_wrong"] == ["It must round up"]
        rests = await ask(client, "impact", step=writer["step"])
        assert rests["items"][1] == {"about": "1 line still stands", "rows": ["cart.py:2"]}
        error = "tests/test_api.py:7: RoundingError: 'order' is off by one cent"
        items = (await ask(client, "seen_before", text=error))["items"]
        (case,) = (item for item in items if "passed" in item)
        assert case["between"] == [f"{writer['step']} Edit cart.py +1 −1"]
        assert ROUNDED in case["last_diff"]
        audits = (await ask(client, "seen_before", text="must round up"))["items"]
        assert audits[0]["summary"].endswith("It must round up")
        fix, finding = (await ask(client, "open_work"))["items"]
        assert (fix["fix"], fix["open_steps"]) == ("It must round up", 1)
        assert ("boom" in finding["finding"], finding["review"]) == (True, "not judged")
        assert before.items() <= every_byte(root).items()
        project.loop.review(finding["id"], "approved")
        assert (await ask(client, "open_work"))["items"][1]["review"] == "approved"


async def test_a_different_call_that_worked_is_not_called_a_pass(project):
    run = session()
    run.bash("gh api pulls/1/replies", "gh: Not Found (HTTP 404)", 1)
    run.bash("gh api pulls/1/comments", "[]")
    import_session(project, run)
    async with connected() as client:
        answer = await ask(client, "seen_before", text="gh: Not Found (HTTP 404)")
    assert "after 0 of which" in answer["summary"]
    assert answer["items"][0]["then_a_different_call_worked"].endswith("pulls/1/comments")


async def test_why_shows_the_line_in_a_long_diff_and_the_neighbours_of_a_line_with_no_step(project):
    run, content = session(), "".join(f"PRICE_OF_ITEM_{n} = {n} * 100\n" for n in range(300))
    run.create("prices.py", content)
    head = commit(project.root, **{"prices.py": content + "import by_somebody_else\n"})
    import_session(project, run)
    async with connected() as client:
        _, writer = (await ask(client, "why", path="prices.py", line=251))["items"]
        line, neighbour = (await ask(client, "why", path="prices.py", line=301))["items"]
    assert "+PRICE_OF_ITEM_250 " in writer["diff"]
    assert (line["commit"], neighbour["role"]) == (head[:12], "wrote line 300, nearby")


async def test_long_answers_come_in_pages_that_lose_no_item(project):
    run = session()
    for number in range(40):
        run.prompt(f"needle {number} \x1b[31m" + "購物車 " * 2000)
    import_session(project, run)
    async with connected() as client:
        steps, page = [], {"more": True}
        while page["more"]:
            page = await ask(client, "search_history", query="needle", offset=len(steps))
            steps += [item["step"] for item in page["items"]]
            assert page["items"] and "\x1b" not in page["items"][0]["text"]
            assert page["more"] is None or f"offset={len(steps)}" in page["more"]
    assert len(set(steps)) == len(steps) == 40


async def test_bad_arguments_are_explained_and_nothing_private_is_reached(project, root, tmp_path):
    mend_the_cart(project)
    project.memory.record([event(summary="The hidden walrus leaks", visibility="private")])
    assert project.memory.with_private().recall(text="hidden walrus")
    (tmp_path / "outside.txt").write_text("walrus\n")
    (root / "link.txt").symlink_to(tmp_path / "outside.txt")
    (root / ".env").write_text("KEY=walrus\n")
    private = next((root / ".nooa/private").glob("*.jsonl"))
    async with connected() as client:
        for path in ("../outside.txt", str(tmp_path / "outside.txt"), "link.txt"):
            assert "outside the project" in await refusal(client, "why", path=path, line=1)
        for path in (str(private), ".git/config", "gone.py"):
            assert "no source file" in await refusal(client, "why", path=path, line=1)
        assert "walrus" not in str(await ask(client, "why", path=".env", line=1))
        assert (await ask(client, "seen_before", text="hidden walrus"))["items"] == []
        for line in (3, 99):
            assert f"has 2 lines, so it has no line {line}" in await refusal(
                client, "why", path="cart.py", line=line
            )
        assert "line" in await refusal(client, "why", path="cart.py", line="two")
        assert "nothing" in await refusal(client, "impact", step="nothing")
        assert "Give something" in await refusal(client, "search_history", query=" ")
