"""What a command line is taken to do."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from replay_tui.core.effects.shell.commands import effects_of_command


def effects(command):
    return [" ".join((e.verb, *e.paths)) for e in effects_of_command(command, "/shop")]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd src && cat cart.py | grep -n total", ["read src/cart.py"]),
        ("(cd src; head -n 5 a.py); tail b.py", ["read src/a.py", "read b.py"]),
        ('F=src/a.py; wc -l < "$F"', ["read src/a.py"]),
        ("rg -g '*.py' total /shop/src 2>/dev/null", ["search src"]),
        ("sed -n 1,5p 'my file.py' > /tmp/out", ["read my file.py", "write /tmp/out"]),
        ("sed -i '' -e '3d' a.py", ["write a.py"]),
        ("mv a.py lib/ && rm -rf build", ["move a.py lib/a.py", "delete build"]),
        ("CI=1 timeout 60 uv run python -m pytest -k cart tests/a.py::x", ["test tests/a.py"]),
        ("bash -lc 'go test ./cart/... && go vet ./...'", ["test cart", "lint ."]),
        ("go test -c ./cart/... -o /dev/null; cargo test --no-run", ["build cart", "build ."]),
        ("go test -race -cover ./cart", ["test cart"]),
        ("ruff format --check src; prettier -w .", ["lint src", "format ."]),
        ("npm run test:unit && make deploy", ["test .", "publish ."]),
        ("python manage.py migrate", ["run manage.py", "publish ."]),
        ("git -C /shop/src add a.py && git commit -m 'fix b.py'", ["stage src/a.py", "commit"]),
        ("git push --dry-run; git status; git restore --staged a.py", ["unstage a.py"]),
        ("git push && gh pr create --fill", ["push", "propose"]),
        ("echo 'git push; rm -rf src' # pytest", []),
        ("echo $(cat a.py)", ["read a.py"]),
        ("frobnicate a.py", ["unknown"]),
        ("rm $(cat list)", ["read list", "unknown"]),
        ("find . -name '*.py' | xargs sed -i 1d", ["list .", "unknown"]),
        ("if true; then", ["unknown"]),
        ("ls && " * 5000 + "ls", ["unknown"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_the_effects_of_a_command(command, expected):
    assert effects(command) == expected


@pytest.mark.parametrize(
    ("command", "action", "old", "new"),
    [
        ("cat > a.py <<'EOF' && pytest\nx = 1\nEOF", "write", "", "x = 1\n"),
        ("cat <<EOF | tee -a a.py\nx = 1\nEOF", "replace", "", "x = 1\n"),
        ("true && echo x >> a.py", "replace", "", "x\n"),
        (r"sed -i 's|a\.b(1)|a/b|g' a.py", "replace", "a.b(1)", "a/b"),
        (
            "apply_patch <<'E'\n*** Begin Patch\n*** Update File: a.py\n-x\n+y\n*** End Patch\nE",
            "replace",
            "x\n",
            "y\n",
        ),
    ],
)
def test_the_text_of_an_edit_is_read_from_the_command(command, action, old, new):
    edit = effects_of_command(command)[0].edit
    assert (edit.path, edit.action, edit.old, edit.new) == ("a.py", action, old, new)


WORDS = "git sed cat mv cp tee find xargs bash python"
WORDS += " -c -i -m -C -- s/a/b/ a.py | && > << ' \" $( ) \n \ud83d"


@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=8))
def test_an_unknown_program_is_never_taken_for_harmless_whatever_follows(words):
    assert "unknown" in effects("frobnicate; " + " ".join(words))
