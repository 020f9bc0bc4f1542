"""Which lines use a name, in each language. `USE` marks those that do, in a comment."""

import pytest

from tests.support import day, import_session, session

GO = {
    "go.mod": "module example.com/shop\n",
    "cart/cart.go": """\
package cart

type Cart struct{ Total int }

func New() *Cart {
	return &Cart{Total: OLD}
}
""",
    "cart/other.go": """\
package cart

var empty = New() // USE
var names = map[string]any{"New": New} // USE

// New is only named here.
func shadowed(New func()) { New() }
func later() {
	New := New() // USE
	_ = New
	_ = struct{ New int }{New: 1}
	_ = errors.New("New")
}
""",
    "cart/cart_test.go": 'package cart_test\nimport "example.com/shop/cart"\n'
    "var c = cart.New() // USE\n",
    "tax/tax.go": "package tax\nfunc New() int { return 0 }\nvar rate = New()\n",
    "main.go": """\
package main

import (
	basket "example.com/shop/cart"
	"example.com/shop/tax"
	"other.org/cart"
)

var a = basket.New() // USE
var b = tax.New()
var c = cart.New()
""",
}
PYTHON = {
    "src/shop/__init__.py": "from .cart import total  # USE\n",
    "src/shop/cart.py": """\
@cache
def total(items):
    return OLD

def double(items):
    return f"{total(items)}"  # USE

def shadowed(total):
    "total"
    return total + call(total=1)
""",
    "src/shop/tax.py": "def total(): ...\nprint(total())\n",
    "src/shop/api.py": """\
from . import cart, tax
from .cart import total as cart_total  # USE

cart.total([])  # USE
cart_total([])  # USE
tax.total()
order.total
""",
    "tests/test_cart.py": """\
import cart
import shop.cart
from shop import total  # USE

total([])  # USE
shop.cart.total([])  # USE
cart.total([])
""",
    "tests/test_all.py": "from shop.cart import *\ntotal([])  # USE\n",
}
JAVASCRIPT = {
    "src/cart.js": "export const total = (items) => {\n  return OLD;\n};\no = { total: 1 };\n",
    "src/index.js": 'export * from "./cart.js";\n',
    "src/tax.js": "function total() {}\ntotal();\n",
    "src/view.jsx": """\
import { total as sum } from "./cart"; // USE
import * as tax from "./tax";
const a = <b>{sum([])}</b>; // USE
const b = tax.total("total");
const c = (sum) => sum + 1;
""",
    "bin/run.cjs": """\
const { total } = require("../src"); // USE
const cart = require("../src/cart");
total(); // USE
cart.total(`${cart.total()}`); // USE
""",
}
TYPESCRIPT = {
    "src/lib/cart.ts": "export default function total(items: Item[]) {\n  return OLD;\n}\n",
    "src/page.tsx": """\
import sum from "@/lib/cart"; // USE
import total from "./other";
const a = <Price value={sum([])} />; // USE
const b = total();
""",
}
RUST = {
    "Cargo.toml": '[package]\nname = "my-shop"\n',
    "src/lib.rs": "pub mod cart;\npub mod tax;\npub use cart::total; // USE\n",
    "src/cart.rs": """\
pub fn total() -> u32 {
    OLD
}
mod tests {
    use super::*;
    fn adds() { assert_eq!(total(), 1); } // USE
}
""",
    "src/tax.rs": """\
use crate::cart::{self, total as sum}; // USE
fn total() {}
fn a() { total(); }
fn b() { sum(); } // USE
fn c() { cart::total(); } // USE
fn d() { println!("{}", super::cart::total()); } // USE
fn e(order: Order) { order.total(); "total"; }
""",
    "tests/cart.rs": "fn a() { my_shop::total(); } // USE\nfn b() { other::total(); }\n",
}
JAVA = {
    "src/shop/Cart.java": """\
package shop;
public class Cart {
    public static int total() {
        return OLD;
    }
    int twice() { return total() + this.total(); } // USE
}
""",
    "src/shop/Tax.java": """\
package shop;
class Tax {
    static int total() { return 0; }
    int a = total();
    int b = Cart.total(); // USE
}
""",
    "src/web/Page.java": """\
package web;
import static shop.Cart.total; // USE
class Page {
    int a = total(); // USE
    int b = Tax.total();
    int c = shop.Cart.total(); // USE
    String d = "total";
}
""",
}
RUST_METHOD = {
    "src/cart.rs": "pub struct Cart;\nimpl Cart {\n    pub fn new() {\n        OLD\n    }\n}\n",
    "src/main.rs": "use cart::Cart;\nfn a() { Cart::new(); } // USE\nfn b() { Vec::new(); }\n",
}
PYTHON_CONSTRUCTOR = {
    "cart.py": "class Cart:\n    def __init__(self):\n        self.rate = OLD\n",
    "api.py": "import cart\ncart.Cart()  # USE\n",
}


def changed(project, files, old="OLD", new="NEW + 1"):
    """Give the short answer for a step that changed one file, with all of them in the project."""
    run = session(start=day(1))
    run.files.update(files)
    [path] = [path for path, content in files.items() if old in content]
    run.read(path)
    run.edit(path, old, new)
    import_session(project, run)
    for path, content in run.files.items():
        (project.root / path).parent.mkdir(parents=True, exist_ok=True)
        (project.root / path).write_text(content)
    return project.impact("last:2").short_answer


def marked(files):
    lines = ((path, content.splitlines()) for path, content in files.items())
    return sorted(
        (path, n) for path, own in lines for n, line in enumerate(own, 1) if "USE" in line
    )


@pytest.mark.parametrize(
    "files",
    [GO, PYTHON, JAVASCRIPT, TYPESCRIPT, RUST, JAVA, RUST_METHOD, PYTHON_CONSTRUCTOR],
    ids=["go", "python", "javascript", "typescript", "rust", "java", "method", "constructor"],
)
def test_a_change_of_a_body_finds_the_users_of_that_function_alone(project, files):
    uses = changed(project, files).uses
    assert [(use.path, use.line) for use in uses] == marked(files)
    assert not any(use.is_guess for use in uses)


def test_a_method_that_two_types_have_is_a_guess_where_it_can_be_meant(project):
    files = {
        "cart.py": "class Cart:\n    def clear(self):\n        return OLD\n",
        "cache.py": "class Cache:\n    def clear(self): ...\n    def stop(self): self.clear()\n",
        "api.py": "from cart import Cart\ndef leave(cart: Cart):\n    cart.clear()  # USE\n",
        "jobs.py": "def nightly(cache):\n    cache.clear()\n",
    }
    uses = changed(project, files).uses
    assert [(use.path, use.line, use.is_guess) for use in uses] == [("api.py", 3, True)]


def test_a_changed_comment_changes_no_definition(project):
    files = {"cart.py": "def total():\n    # OLD\n    return 1\ntotal()\n"}
    assert changed(project, files).uses == ()


def test_a_removed_name_is_found_where_it_is_still_used(project):
    files = {"cart.py": "RATE = 19\nLIMIT = 5\n", "api.py": "import cart\ncart.RATE\ncart.LIMIT\n"}
    [use] = changed(project, files, "RATE = 19\n", "").uses
    assert (use.name, use.text) == ("RATE", "cart.RATE")


def test_another_language_is_guessed_by_the_look_of_its_lines(project):
    files = {"cart.rb": "# OLD\n", "api.rb": "puts coupon_rate(code)\n", "a.md": "coupon_rate\n"}
    [use] = changed(project, files, "# OLD", "def coupon_rate(code)\nend").uses
    assert (use.path, use.name, use.is_guess) == ("api.rb", "coupon_rate", True)


def test_a_file_that_does_not_parse_gives_what_it_can(project):
    files = {
        "cart.py": "def total():\n    return OLD\n",
        "api.py": "import cart\ncart.total()\ndef (:\n",
    }
    assert [use.line for use in changed(project, files).uses] == [2]
