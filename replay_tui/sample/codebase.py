"""The shop before the agent's first run."""

LINE_LENGTH = 79
FILES = {
    ".gitignore": "__pycache__/\n.nooa/\n.worktrees/\ncandidate.toml\n",
    "pyproject.toml": f"""\
[tool.pytest.ini_options]
pythonpath = ["."]

[tool.ruff]
line-length = {LINE_LENGTH}
lint.select = ["E", "F"]
""",
    "README.md": "# shop\n\nA cart, a stock list and a small HTTP API. Prices are in cents.\n",
    "src/cart.py": '''\
"""What is in a cart, and what it costs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Item:
    sku: str
    price: int
    quantity: int = 1


def total(items):
    return sum(item.price * item.quantity for item in items)


def is_empty(items):
    return len(items) == 0
''',
    "src/stock.py": '''\
"""How many of each product are on the shelf."""


def available(db, sku):
    row = db.execute("SELECT count FROM stock WHERE sku = ?", (sku,)).fetchone()
    return row[0]


def reserve(db, sku, quantity):
    db.execute("UPDATE stock SET count = count - ? WHERE sku = ?", (quantity, sku))
''',
    "src/api.py": '''\
"""The HTTP handlers."""

from src import cart, stock


def checkout(db, request):
    items = [cart.Item(**line) for line in request["items"]]
    for item in items:
        stock.reserve(db, item.sku, item.quantity)
    return {"total": cart.total(items)}
''',
    "tests/test_cart.py": """\
from src.cart import Item, total


def test_total_counts_quantities():
    assert total([Item("tea", 450, 2), Item("mug", 1200)]) == 2100
""",
}
