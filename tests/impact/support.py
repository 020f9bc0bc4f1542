from tests.support import day, import_session, session

CART = "def total(items):\n    return sum(items)\n\n\ndef is_empty(items):\n    return not items\n"
RATE = "def coupon_rate(code):\n    return COUPONS[code]\n\n\n"


def after_the_target(name="one", number=1):
    """A run whose step 3 adds `coupon_rate` to cart.py."""
    run = session(name, day(number), cart=CART, api="def checkout(request):\n    return 0\n")
    run.read("cart.py")
    run.read("api.py")
    run.edit("cart.py", "def total(", RATE + "def total(")
    return run


def without_file_contents(run):
    for record in run.records:
        record.pop("toolUseResult", None)
    return run


def from_the_edits_alone(run):
    """Nor does the first read show the file."""
    run.records[1]["message"]["content"][0]["content"] = "(not shown)"
    return without_file_contents(run)


def grades(project, run, target=3):
    """Of the calls after the target, in order."""
    import_session(project, run)
    steps = project.impact(f"{run.id}:{target}").steps
    return [step.grade for step in steps if project.show(step.id).node.tool]


def worked_on():
    run = after_the_target()
    run.edit("cart.py", "return not items", "return len(items) == 0")
    run.edit("cart.py", "return COUPONS[code]", "return COUPONS.get(code)")
    run.edit("api.py", "return 0", "return coupon_rate(request)")
    return run


def checked_out(project, run):
    """The project with the run imported, and its files as the run left them."""
    import_session(project, run)
    for path, content in run.files.items():
        (project.root / path).write_text(content)
    return project


def numbers(project, ids):
    calls = [node.id for node in project.nodes()]
    return [calls.index(node_id) + 1 for node_id in ids]
