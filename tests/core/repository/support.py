"""Runs in any folder, and repositories to hold them against."""

import json

from replay_tui.core.repository.checkouts import Checkouts
from replay_tui.core.repository.root import open_store
from replay_tui.sample.scripted import FOLDER, ScriptedRun
from tests.support import day, git, import_session

SHOP = {
    "README.md": "# The shop\n\nIt sells things.\n",
    "src/cart.py": "def total(items):\n    return sum(items)\n",
    "src/tax.py": "def tax_on(amount):\n    return amount * 0.2\n",
    "src/pay/card.py": "def charge(card):\n    return card.authorise()\n",
}
GAME = {
    "src/cart.py": "class MineCart:\n    speed_on_rails = 4\n",
    "src/level.py": "def load_level(name):\n    return LEVELS[name]\n",
    "engine/loop.py": "def run_forever(world):\n    world.advance()\n",
}


def write_files(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content)


def repository(folder, files=SHOP):
    write_files(folder, files)
    git("init", "-q", str(folder))
    commit(folder)
    return folder


def commit(folder):
    git("-C", str(folder), "add", "-A")
    git("-C", str(folder), "commit", "-qm", "Work")


def worktree(main, folder):
    git("-C", str(main), "worktree", "add", "-q", "--detach", str(folder))
    return folder


def scripted(name, number=1, files=SHOP):
    return ScriptedRun(name, day(number), dict(files))


def working_on(name, *paths, files=SHOP, number=1):
    """A run that reads each file and adds a line to it."""
    run = scripted(name, number, files)
    for path in paths:
        run.read(path)
        first = files[path].partition("\n")[0]
        run.edit(path, first, f"# Looked over by {name}\n{first}")
    return run


def placed(run, top, cwd=None):
    """The run with its files under `top`, started in `cwd` or else there."""
    text = json.dumps(run.records).replace(FOLDER, json.dumps(str(top))[1:-1])
    run.records = [record | {"cwd": str(cwd or top)} for record in json.loads(text)]
    return run


def import_at(project, run, top, cwd=None):
    import_session(project, placed(run, top, cwd))
    return run


def checkouts(project):
    store = open_store(project.root)
    return Checkouts(store, store.graph())


def writers(project, place):
    """The runs that blame finds, newest first."""
    return [project.show(step.id).node.run for step in project.blame(place).steps]
