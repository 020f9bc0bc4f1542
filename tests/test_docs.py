"""The manual names every command and flag, and its examples run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

import replay_tui
from replay_tui.cli.dispatch import cli
from tests.tui.support import explore, press, screen_text

TOP = Path(__file__).resolve().parents[1]
PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def commands(group, prefix=""):
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        yield prefix + name, command
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")


def test_every_command_flag_and_public_name_is_in_the_manual():
    wanted = set(replay_tui.__all__)
    for name, command in commands(cli):
        wanted |= {name, *(opt for param in command.params for opt in param.opts if opt[0] == "-")}
    assert {word for word in wanted if not re.search(rf"[` ]{word}\b(?!-)", MANUAL)} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / path if path else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
        assert not anchor or anchor in [re.sub(r"\W+", "-", h.lower()) for h in headings], anchor


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if re.search("```(console|python)", p.read_text("utf-8"))],
    ids=lambda p: p.name,
)
def test_examples_run_on_the_sample_and_print_what_they_show(page, sample):
    """`…` stands for any text."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"capture_output": True, "text": True, "env": os.environ | {"PATH": path}}
    text = page.read_text(encoding="utf-8")
    for block in blocks(text, "console"):
        for command, *shown in (part.splitlines() for part in re.split(r"(?m)^\$ ", block)[1:]):
            done = subprocess.run(command, shell=True, **options)
            assert done.returncode == 0, (command, done.stderr)
            for line in shown:
                assert re.search(".*".join(map(re.escape, line.split("…"))), done.stdout), (
                    command,
                    done.stdout,
                )
    done = subprocess.run([sys.executable, "-c", "".join(blocks(text, "python"))], **options)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("size", [(80, 24), (160, 50)], ids=str)
async def test_the_keys_of_the_tour_show_what_it_says(sample, size):
    names = {"esc": "escape", "[": "left_square_bracket"}
    tour = (TOP / "docs/tour.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| (`.*?`) \| `(.*?)`", tour)
    assert len(rows) > 10
    async with explore(sample, size) as pilot:
        for keys, shown in rows:
            await press(pilot, *(names.get(key, key) for key in keys.replace("`", "").split()))
            assert shown in screen_text(pilot), keys
