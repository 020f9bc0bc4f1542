from tests.blame.support import add_rate

PRICE = """\
from cart import coupon_rate


def discounted_price(amount, code):
    return amount * (1 - coupon_rate(code))
"""
RECEIPT = """\
from price import discounted_price


def receipt_line(amount, code):
    return f"To pay: {discounted_price(amount, code)}"
"""


def with_chain(team):
    """Commit three runs' work: `receipt` uses `price`, which uses `rate`."""

    def rate(run):
        add_rate(run)
        run.bash("pytest -q | tail -3", "1 passed in 0.01s")

    team.agent("rate", rate)
    team.agent("price", lambda run: run.create("price.py", PRICE))
    team.agent("receipt", lambda run: run.create("receipt.py", RECEIPT))
    team.commit()
    return team


def mend_rate(team):
    """Commit an agent's fix of the rate, which also uses the names of `rate` and `price`."""

    def mend(run):
        run.edit("cart.py", "/ 100", "/ 1000")
        imports = "from cart import coupon_rate\nfrom price import discounted_price as priced\n"
        run.create("audit.py", imports + "\nSAMPLE = coupon_rate('TEN'), priced(1, 'TEN')\n")

    team.agent("mend", mend)
    return team.commit("fix: rates are in thousandths")
