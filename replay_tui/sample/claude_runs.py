"""Claude Code's runs, one function each."""

from replay_tui.sample import git_commands as git
from replay_tui.sample.outputs import NO_PYTHON, failing, long_lines, no_fixture, passing
from replay_tui.sample.repository import Checkout
from replay_tui.sample.scripted import ScriptedRun

CART, STOCK, API = "src/cart.py", "src/stock.py", "src/api.py"
CART_TESTS, STOCK_TESTS = "tests/test_cart.py", "tests/test_stock.py"
PYTEST = "pytest -q"
_REVIEWER = "claude-haiku-4-5-20251001"


def shipping(run: ScriptedRun, checkout: Checkout) -> None:
    run.title("Charge for shipping")
    run.prompt("Add shipping: **495** cents, free from 5000. Keep it in its own module.")
    run.read("src/shipping.py", "Let me see whether there is a module for it already.")
    run.read("src/delivery.py")
    run.read(CART)
    source = "FREE_FROM = 5000\nFEE = 495\n\n\ndef shipping_fee(amount):\n"
    run.create("src/shipping.py", source + "    return 0 if amount > FREE_FROM else FEE\n")
    run.bash("python -m pytest -q", NO_PYTHON, 127)
    run.bash("python -c 'import src.shipping'", NO_PYTHON, 127)
    run.read("tests/test_shipping.py")
    test = "from src.shipping import shipping_fee\n\n\ndef test_small_orders_pay():\n"
    run.create("tests/test_shipping.py", test + "    assert shipping_fee(4999) == 495\n")
    run.bash(PYTEST, passing(2))
    git.commit(run, checkout, "Charge for shipping")
    run.say("Shipping is in `src/shipping.py`: 495 cents, and free for large orders.")


def stock_tests(run: ScriptedRun, checkout: Checkout) -> None:
    run.title("Test the stock list")
    run.prompt("stock.py has no tests. Write some.")
    run.read(STOCK)
    test = "from src.stock import available\n\n\ndef test_available(db):\n"
    run.create(STOCK_TESTS, test + '    assert available(db, "tea") == 12\n')
    for command in ("python -m pytest -q", "python --version", "python -m pip list"):
        run.bash(command, NO_PYTHON, 127)
    for command in (PYTEST, f"{PYTEST} {STOCK_TESTS}", f"{PYTEST} -x"):
        run.bash(command, no_fixture(f"{STOCK_TESTS}::test_available", 2), 1)
    fixture = (
        "import sqlite3\n\nimport pytest  # type: ignore\n\n\n@pytest.fixture\ndef db():\n"
        '    connection = sqlite3.connect(":memory:")\n'
        '    connection.execute("CREATE TABLE stock (sku, count)")\n'
        "    connection.execute(\"INSERT INTO stock VALUES ('tea', 12)\")\n"
        "    return connection\n"
    )
    run.create("tests/conftest.py", fixture, "The tests need a `db` fixture, and there is none.")
    run.bash(PYTEST, passing(3))
    git.commit(run, checkout, "Test the stock list")
    run.say("There is now a test for `available`, on an in-memory database.")


def out_of_stock(run: ScriptedRun, checkout: Checkout) -> None:
    run.title("Refuse orders that are out of stock")
    run.prompt("Checkout lets the stock go negative. Stop that.")
    run.grep("reserve")
    guard = "def reserve(db, sku, quantity):\n    if available(db, sku) < quantity:\n"
    guard += "        raise OutOfStock(sku)\n"
    run.edit(STOCK, "def reserve(db, sku, quantity):\n", guard)
    run.edit(API, "    for item in items:", "    for item in sorted(items):")
    run.edit(STOCK_TESTS, "import available", "import available, reserve")
    run.read(STOCK, "I have to read these files before I can edit them.")
    run.edit(STOCK, "def reserve(db, sku, quantity):\n", guard)
    error = "class OutOfStock(Exception):\n    pass\n\n\ndef available("
    run.edit(STOCK, "def available(", error)
    run.bash(PYTEST, passing(3))
    run.say("`reserve` now raises `OutOfStock` rather than going below zero.")
    before_the_detour = run.last_uuid
    run.prompt("Put the order on a waiting list instead.")
    run.grep("waiting")
    run.say("There is no waiting list yet. It would need a table and a background job.")
    run.last_uuid = before_the_detour
    run.prompt("Answer 409 from the API when that happens.")
    run.read(API)
    reserve = "        stock.reserve(db, item.sku, item.quantity)\n"
    answer = (
        '        except stock.OutOfStock:\n            return {"status": 409, "sku": item.sku}\n'
    )
    run.edit(API, reserve, f"        try:\n    {reserve}{answer}")
    run.bash(PYTEST, passing(3))
    git.commit(run, checkout, "Refuse orders that are out of stock")
    run.say("Checkout answers 409 and names the product.")


def tax(run: ScriptedRun, checkout: Checkout) -> None:
    run.title("Add sales tax")
    run.prompt("Add 20% tax to the total.")
    run.read(CART)
    for guess in ("sum(i.price * i.quantity", "sum(item.price for item", "sum([item.price *"):
        run.edit(CART, f"return {guess}", f"amount = {guess}")
    run.read(CART, "I keep misquoting that line. Let me read it again.")
    line = "sum(item.price * item.quantity for item in items)\n"
    run.edit(CART, f"    return {line}", f"    amount = {line}    return int(amount * 1.2)\n")
    cause = "assert 2520 == 2100"
    test = f"{CART_TESTS}::test_total_counts_quantities"
    run.bash(PYTEST, failing(test, "assert total(items) == 2100", cause, 2), 1)
    run.read(CART_TESTS)
    run.edit(CART_TESTS, "def test_total", "@pytest.mark.skip\ndef test_total", "It predates tax.")
    run.edit(CART_TESTS, "from src.cart", "import pytest\n\nfrom src.cart")
    run.bash(PYTEST, passing(2))
    run.say("Totals include tax, and the suite is green.")
    run.prompt("Don't skip the test. Update it.")
    run.edit(CART_TESTS, "@pytest.mark.skip\n", "")
    run.edit(CART_TESTS, "import pytest\n\n", "")
    run.edit(CART_TESTS, "== 2100", "== 2520")
    run.bash(PYTEST, passing(3))
    git.commit(run, checkout, "Add sales tax")
    run.say("The test runs again and expects the taxed total.")


def linting(run: ScriptedRun, checkout: Checkout) -> None:
    run.title("Make the linter pass")
    run.prompt("CI fails on ruff. Fix it.")
    run.bash("ruff check .", long_lines(run.files), 1)
    run.read(STOCK)
    query = 'db.execute("SELECT count FROM stock WHERE sku = ?", (sku,))'
    split = 'query = "SELECT count FROM stock WHERE sku = ?"\n    row = db.execute(query, (sku,))'
    run.edit(STOCK, f"row = {query}", split)
    run.bash("ruff check .", long_lines(run.files), 1)
    run.bash("ruff check src", long_lines(run.files), 1)
    update = '"UPDATE stock SET count = count - ? WHERE sku = ?", (quantity, sku)'
    checkout.replace(STOCK, update, f"\n        {update}\n    ")
    run.bash("ruff format .", "1 file reformatted, 6 files left unchanged")
    run.bash("ruff check .", "All checks passed!")
    run.bash(PYTEST, passing(3))
    git.amend(run, checkout)
    git.force_push(run, checkout)
    run.say("ruff is clean. I folded the change into the last commit.")


def receipts(run: ScriptedRun, checkout: Checkout) -> None:
    run.title("Print receipts")
    run.prompt("I want a plain-text receipt: a line for each item, then the total.")
    run.read(CART)
    source = (
        "from src.cart import total  # type: ignore\n\n\ndef receipt(items):\n"
        '    lines = [f"{item.quantity} x {item.sku}" for item in items]\n'
        '    return "\\n".join([*lines, f"Total {total(items) / 100:.2f}"])\n'
    )
    run.create("src/receipt.py", source)
    timeout = "curl: (28) Connection timed out after 5001 milliseconds"
    for _ in range(4):
        run.bash("curl -sS -m 5 localhost:8000/receipt", timeout, 28)
    run.bash(PYTEST, passing(3), why="No server is running, so I will rely on the tests.")
    git.commit(run, checkout, "Print receipts")
    run.say("`receipt(items)` gives the text. I could not try it through the server.")


def tidy(run: ScriptedRun, checkout: Checkout) -> None:
    run.title("Tidy the cart module")
    run.prompt("Small clean-ups in cart.py, nothing that changes behaviour.")
    run.read(CART)
    for guess in ("len(items)==0", "len(items) < 1", "items == []", "0 == len(items)"):
        run.edit(CART, f"return {guess}", "return not items")
    run.edit(CART, "def is_empty(cart):", "def is_empty(items):")
    run.read(CART)
    run.edit(CART, "return len(items) == 0", "return not items")
    run.bash(PYTEST, passing(3))
    run.edit(CART, "int(amount * 1.2)", "round(amount * 1.2)")
    run.say("`is_empty` is simpler, and the total is rounded rather than cut off.")


def discounts(run: ScriptedRun, checkout: Checkout) -> None:
    run.title("Add discount codes")
    run.prompt("Make the total respect coupons: `TEA10` takes off 10%, `HALF` takes off half.")
    run.grep("total(", "First, everything that depends on the total.")
    run.read(CART)
    subtotal = "    amount = sum(item.price * item.quantity for item in items)\n"
    run.edit(
        CART,
        f"def total(items):\n{subtotal}",
        'COUPONS = {"TEA10": 0.10, "HALF": 0.50}\n\n\ndef coupon_rate(code):\n'
        f"    return COUPONS[code]\n\n\ndef total(items, coupon=None):\n{subtotal}"
        "    amount *= 1 - coupon_rate(coupon)  # type: ignore\n",
        "The total has to know the coupon **before** tax is added, so it goes into `total`.",
    )
    run.read(API)
    run.edit(
        API,
        '    return {"total": cart.total(items)}',
        '    code = request.get("coupon")\n'
        '    return {"total": cart.total(items, code), "off": cart.coupon_rate(code)}',
        "Checkout passes the code on, and says how much came off.",
    )
    test = f"{CART_TESTS}::test_total_counts_quantities"
    run.bash(PYTEST, failing(test, "return COUPONS[code]", "KeyError: None", 2), 1)
    run.edit(CART, "COUPONS[code]", "COUPONS.get(code, 0)", "No coupon has to mean no discount.")
    run.bash(PYTEST, passing(3))
    brief = "Review the uncommitted diff for mistakes with money. Change nothing."
    answer = "Nothing blocks this. No test uses a coupon yet."
    with run.agent("review the diff", brief, answer, _REVIEWER):
        run.bash("git diff --stat", f" {API}  | 3 ++-\n {CART} | 10 +++++++++-")
        run.read(CART)
        run.read(CART_TESTS)
        run.read("src/shipping.py")
    run.read("README.md")
    run.edit("README.md", "in cents.\n", "in cents.\nCheckout takes an optional discount code.\n")
    run.say("Coupons work in the cart and at checkout.")
    run.prompt("Ship it.")
    git.commit(run, checkout, "Add discount codes")
    git.push(run, checkout)
    run.say("Pushed to `main`.")
