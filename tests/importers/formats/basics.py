"""The story that the examples of all formats tell, and the ways of writing one down."""

import json

FOLDER = "/home/dev/shop"
TASK = "Round the total."
OLD, NEW = "    return sum(items)\n", "    return round(sum(items))\n"
CART = "def total(items):\n" + OLD
FAILS, PASSES = "E   assert 3.1 == 3\n1 failed in 0.1s", "1 passed in 0.1s"
PATCH = f"*** Begin Patch\n*** Update File: cart.py\n@@\n-{OLD}+{NEW}*** End Patch\n"


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def document(value):
    return json.dumps(value, indent=1) + "\n"


def at(second):
    return f"2026-02-01T09:{second // 60:02}:{second % 60:02}Z"


def ms(second):
    return (1_769_936_400 + second) * 1000
