from itertools import product

from pathspec import GitIgnoreSpec

from replay_tui.core.model.edits import Edit
from replay_tui.loop.rules.call import Call
from replay_tui.loop.rules.rule import Rule

PIECES = ["a", "/b", "b/", "*", "**/", "?", "[ab]", "\\*", "a ", "\nb", "\n!a"]
PATHS = ["a", "b", "ab", "a b", "*", "a/b", "b/a", "a/ab/b", "b/*/a"]


def test_the_glance_at_a_path_hides_no_match():
    for pattern in map("".join, product(PIECES, repeat=3)):
        spec = GitIgnoreSpec.from_lines(pattern.splitlines(), backend="simple")
        rule = Rule.from_table("rule", {"match": {"path": pattern}})
        matched = [
            path for path in PATHS if rule.matches(Call("edit", "Edit", edits=(Edit(path),)))
        ]
        assert matched == [p for p in PATHS if spec.match_file(p) or spec.match_file(f"{p}/")], (
            pattern
        )
