"""After `setup`, the real clients find the tools and get an answer from one."""

import pytest

from tests.agents.clients import Codex, CodexInCodeMode, GeminiCli
from tests.server.test_mcp import mend_the_cart
from tests.support import process

pytestmark = pytest.mark.agents


@pytest.mark.parametrize("kind", [Codex, CodexInCodeMode, GeminiCli])
def test_the_tools_are_listed_and_why_is_answered(project, root, tmp_path, kind):
    mend_the_cart(project)
    client = kind(root, tmp_path / "home")
    assert process("setup", "--agent", client.name, "--yes").returncode == 0

    told = client.run(client.list_tools(), client.ask("why", path="cart.py", line=2))

    for tool in ("search_history", "impact", "seen_before", "open_work"):
        assert f'{tool}"' in told or f"__{tool}" in told, tool
    assert "The bank rounds to even." in told
