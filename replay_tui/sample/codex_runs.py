"""Codex's runs, one function each."""

from replay_tui.sample import git_commands as git
from replay_tui.sample.claude_runs import PYTEST
from replay_tui.sample.outputs import failing, passing
from replay_tui.sample.repository import Checkout
from replay_tui.sample.scripted_codex import ScriptedCodexRun

RECEIPT, REFUND, REFUND_TESTS = "src/receipt.py", "src/refund.py", "tests/test_refund.py"


def receipt_prices(run: ScriptedCodexRun, checkout: Checkout) -> None:
    run.title("Show prices on the receipt")
    run.prompt("Each line of the receipt should end in its price.")
    run.read(RECEIPT)
    run.edit(
        RECEIPT,
        '    lines = [f"{item.quantity} x {item.sku}" for item in items]\n',
        "    lines = [\n"
        '        f"{item.quantity} x {item.sku} at {item.price / 100:.2f}"\n'
        "        for item in items\n"
        "    ]\n",
        "Prices are in cents, so I will format them as the total is.",
    )
    run.bash(PYTEST, passing(3))
    git.commit(run, checkout, "Show prices on the receipt")
    run.say("A line now reads `2 x tea at 4.50`. No test covers the receipt.")


def refunds(run: ScriptedCodexRun, checkout: Checkout) -> None:
    run.title("Refund returned items")
    run.prompt("Add refunds: give back what was paid for the items that are returned.")
    whole = "def refund(paid):\n    return paid\n"
    run.create(REFUND, whole, "A whole order is the simple case, so I will start there.")
    test = "def test_a_whole_order():\n    assert refund(2520) == 2520\n"
    run.create(REFUND_TESTS, f"from src.refund import refund\n\n\n{test}")
    run.bash(PYTEST, passing(4))
    git.commit(run, checkout, "Refund a whole order")
    run.say("A whole order can be refunded. Part of one cannot yet.")
    run.prompt("Now part of an order. The refunds must add up to what was paid.")
    run.edit(
        REFUND,
        whole,
        "def refund(paid, returned=1, bought=1):\n    return paid * returned // bought\n",
        "Each returned item gets its share of the payment.",
    )
    check = "assert 3 * refund(1000, 1, 3) == 1000"
    run.edit(REFUND_TESTS, test, f"{test}\n\ndef test_parts_add_up():\n    {check}\n")
    cause = "assert (3 * 333) == 1000"
    run.bash(PYTEST, failing(f"{REFUND_TESTS}::test_parts_add_up", check, cause, 4), 1)
    run.say("Three refunds of a third leave a cent over, so a test fails. Who should get it?")
