import subprocess

from tests.impact.support import CART, RATE, numbers
from tests.support import git, session

API = "def checkout(request):\n    return 0\n"


def applied(project, undo, path="cart.py"):
    """A file after `git apply`, or None if it is gone."""
    assert undo.conflicts == {}
    subprocess.run(["git", "apply"], input=undo.patch.encode(), cwd=project.root, check=True)
    file = project.root / path
    return file.read_bytes().decode() if file.exists() else None


def taken_back(project, undo):
    return numbers(project, undo.steps)


def commit_all():
    git("init", "-q")
    git("add", "--all", "--", ":!.nooa")
    git("commit", "-qm", "Work")


def having_read(*name_and_start, **files):
    """A run whose first steps read these files, so that it may edit them."""
    run = session(*name_and_start, **files)
    for path in run.files:
        run.read(path)
    return run


def with_coupons():
    run = having_read(cart=CART, api=API)
    run.prompt("Add coupons")
    run.edit("cart.py", "def total(", RATE + "def total(")
    run.edit("cart.py", "COUPONS[code]", "COUPONS.get(code)")
    with run.agent("Wire it up", "Use the rate", "Done"):
        run.edit("api.py", "return 0", "return coupon_rate(request)")
        run.create("coupons.py", "COUPONS = {'SPRING': 0.1}\n")
    return run


def first_prompt(project):
    return next(node.id for node in project.nodes() if node.kind == "prompt")
