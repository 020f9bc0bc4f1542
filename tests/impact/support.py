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
