"""Each command and flag is on its page of the manual, and the examples run."""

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
DOCS = TOP / "docs"
PAGES = [TOP / "README.md", *sorted(DOCS.glob("*.md"))]
INDEX = (DOCS / "README.md").read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def commands(group, prefix=""):
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        yield prefix + name, command
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")


def flags_of(command):
    return {name for param in command.params for name in param.opts if name.startswith("-")}


def missing_from(page, words):
    text = (DOCS / page).read_text(encoding="utf-8")
    return {word for word in words if not re.search(rf"[` ]{word}\b(?!-)", text)}


def page_of(command):
    """The index names each command's page. A subcommand that it leaves out is on its group's."""
    rows = re.findall(r"(?m)^\| \[.*?\]\((.*?)\) \|.*\|(.*)\|$", INDEX)
    pages = {name: page for page, names in rows for name in re.findall("`(.*?)`", names)}
    return pages.get(command) or pages[command.split()[0]]


@pytest.mark.parametrize("name", dict(commands(cli)))
def test_a_commands_page_names_it_and_its_flags(name):
    own_flags = flags_of(dict(commands(cli))[name]) - flags_of(cli)
    assert missing_from(page_of(name), {name, *own_flags}) == set()


def test_the_flags_of_all_commands_are_on_one_page():
    assert missing_from("commands.md", flags_of(cli)) == set()


def test_the_page_on_python_has_every_public_name():
    assert missing_from("python.md", replay_tui.__all__) == set()


def test_the_index_lists_every_page():
    listed = set(re.findall(r"(?m)^\| \[.*?\]\((.*?)\)", INDEX))
    assert listed == {page.name for page in DOCS.glob("*.md")} - {"README.md"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(TOP)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / path if path else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
        assert not anchor or anchor in [re.sub(r"\W+", "-", h.lower()) for h in headings], anchor


@pytest.mark.slow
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
@pytest.mark.slow
async def test_the_keys_of_the_tour_show_what_it_says(sample, size):
    names = {"esc": "escape", "[": "left_square_bracket"}
    tour = (DOCS / "tour.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| (`.*?`) \| `(.*?)`", tour)
    assert len(rows) > 10
    async with explore(sample, size) as pilot:
        for keys, shown in rows:
            await press(pilot, *(names.get(key, key) for key in keys.replace("`", "").split()))
            assert shown in screen_text(pilot), keys
