"""How long a warm call of each MCP tool takes on a project of your own. It only reads.

python benchmarks/mcp_speed.py CLONE

CLONE has its transcripts imported. The questions are drawn from its own history.
"""

import asyncio
import random
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from harness.costs import OURS, cost_of
from mcp import Client, StdioServerParameters

from replay_tui import Project

QUESTIONS = 15
MOST_SECONDS = 1


def questions_for(root: str) -> list[tuple[str, dict[str, Any]]]:
    steps, chance = Project(root).nodes(), random.Random(1)
    edits = [
        step
        for step in steps
        if step.kind == "edit" and step.files and not step.failed
        if not Path(step.files[0]).is_absolute() and Path(root, step.files[0]).is_file()
    ]
    asked: list[tuple[str, dict[str, Any]]] = []
    for _ in range(QUESTIONS):
        edit = chance.choice(edits)
        lines = Path(root, edit.files[0]).read_bytes().count(b"\n")
        words = chance.choice([s for s in steps if s.kind == "prompt"]).label.split()
        asked += [
            ("search_history", {"query": " ".join(sorted(words, key=len)[-2:])}),
            ("why", {"path": edit.files[0], "line": chance.randint(1, max(lines, 1))}),
            ("impact", {"step": edit.id}),
            ("seen_before", {"text": chance.choice([s for s in steps if s.error]).error}),
            ("open_work", {}),
        ]
    return asked


async def main(root: str) -> None:
    asked, seconds = questions_for(root), defaultdict(list)
    async with Client(
        StdioServerParameters(command=OURS[0], args=[*OURS[1:], "mcp"], cwd=root)
    ) as client:
        for tool, arguments in asked:
            start = perf_counter()
            result = await client.call_tool(tool, arguments)
            seconds[tool].append(perf_counter() - start)
            if result.is_error:
                sys.exit(f"{tool} failed on {arguments}: {result.content}")
    unit = cost_of([*OURS, "--version"], root).seconds
    for tool, (first, *warm) in seconds.items():
        within = sum(each <= MOST_SECONDS for each in warm)
        print(
            f"{tool}: first {first:.2f} s; then median {median(warm):.2f} s "
            f"({median(warm) / unit:.1f} × --version), worst {max(warm):.2f} s; "
            f"{within} of {len(warm)} within the target of {MOST_SECONDS} s"
        )


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
