"""Impact crosses into another checkout once the change is seen there, and not before."""

import pytest

from tests.core.repository.support import GAME, SHOP, import_at, repository, scripted, working_on

RATE = "def coupon_rate(code):\n    return COUPONS[code]\n"


@pytest.fixture
def ann(project, root):
    """A run whose step 2 adds `coupon_rate`, and leaves it uncommitted."""
    repository(root)
    run = scripted("ann")
    run.read("src/cart.py")
    run.edit("src/cart.py", "def total(", RATE + "def total(")
    return import_at(project, run, "/ann/shop")


def graded(project, name, **options):
    steps = project.impact(name, **options).steps
    return [(project.show(step.id).node.label, step.grade) for step in steps]


def building_on(ann, number=2):
    run = scripted("builds", number, ann.files)
    run.read("src/cart.py")
    run.edit("src/cart.py", "COUPONS[code]", "COUPONS.get(code)")
    run.bash("git commit -am lenient")
    return run


BUILT_ON = [
    ("Read src/cart.py", "likely"),
    ("Edit src/cart.py +1 −1", "breaks"),
    ("git commit -am lenient", "escaped"),
]


@pytest.mark.parametrize("top", ["/bob/store", "/ann/shop/.worktrees/x", "C:\\bob\\store"])
def test_impact_crosses_to_a_checkout_that_has_the_change(project, ann, top):
    bob = import_at(project, building_on(ann), top)
    assert graded(project, f"{ann.id}:2") == BUILT_ON
    assert ("Edit src/cart.py +2", "breaks") in graded(project, f"{bob.id}:2", upstream=True)


def test_a_new_name_shows_the_change_in_another_checkout(project, ann):
    bob = scripted("bob", 2, ann.files)
    bob.create("src/offer.py", "print(coupon_rate('SPRING'))\n")
    import_at(project, bob, "/bob/store")
    assert graded(project, f"{ann.id}:2") == [("Write src/offer.py +1", "likely")]


def test_a_checkout_without_the_change_neither_carries_it_nor_discards_it(project, ann):
    bob = working_on("bob", "src/cart.py", number=2)
    bob.bash("pytest src/cart.py")
    bob.bash("git add src/cart.py && git commit -m mine && git push")
    bob.bash("git reset --hard")
    import_at(project, bob, "/bob/store")
    assert graded(project, f"{ann.id}:2") == []
    assert "Edit src/cart.py +2" not in dict(graded(project, f"{bob.id}:4", upstream=True))
    import_at(project, building_on(ann, 3), "/ann/shop")
    assert graded(project, f"{ann.id}:2") == BUILT_ON


def test_a_common_line_does_not_show_the_change(project, root):
    repository(root)
    run = scripted("ann")
    run.read("src/cart.py")
    run.edit("src/cart.py", "def total(", "import logging\n" + RATE + "def total(")
    import_at(project, run, "/ann/shop")
    files = {"src/cart.py": "import decimal\nimport logging\n" + SHOP["src/cart.py"]}
    import_at(project, working_on("bob", "src/cart.py", files=files, number=2), "/bob/store")
    assert graded(project, f"{run.id}:2") == []


def test_each_checkout_commits_only_what_was_changed_in_it(project, ann):
    bob = scripted("bob", 2, ann.files)
    bob.read("src/cart.py")
    bob.bash("git commit -am unrelated && git push")
    import_at(project, bob, "/bob/store")
    later = scripted("later", 3, ann.files)
    later.bash("git commit -am rate")
    import_at(project, later, "/ann/shop", "/ann/shop/src")
    assert graded(project, f"{ann.id}:2") == [
        ("Read src/cart.py", "likely"),
        ("git commit -am rate", "escaped"),
    ]


def test_git_counts_in_another_checkout_but_not_in_another_repository(project, root):
    repository(root)
    import_at(project, working_on("earlier", "src/tax.py"), "/ann/hotfix")
    run = working_on("ann", "src/cart.py", number=2)
    run.bash("git -C /ann/game commit -am other")
    run.bash("git -C /ann/hotfix commit -am ours")
    import_at(project, run, "/ann/hotfix", "/ann/shop")
    assert [grade for _, grade in graded(project, f"{run.id}:2")] == ["order", "escaped"]


def test_impact_does_not_cross_into_another_repository_or_out_of_it(project, ann, tmp_path):
    game = repository(tmp_path / "game", GAME)
    copied = import_at(project, building_on(ann), game)
    again = scripted("again", 3, SHOP | copied.files)
    again.read("src/cart.py")
    import_at(project, again, "/ann/shop")
    assert graded(project, f"{ann.id}:2") == [("Read src/cart.py", "likely")]
    assert graded(project, f"{copied.id}:2") == [("git commit -am lenient", "escaped")]
