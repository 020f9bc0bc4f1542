from difflib import unified_diff

from hypothesis import given
from hypothesis import strategies as st

from replay_tui.core.effects.patches import parse_patch
from replay_tui.core.model.edits import Edit

ENVELOPE = """\
apply_patch <<'EOF'
*** Begin Patch
*** Add File: notes/new file.md
+one
+
*** Update File: cart.py
@@ class Cart:
@@     def total(self):
     items = self.items

-    return sum(items)
+    return round(sum(items))
@@
+VERSION = 2
*** End of File

*** Delete File: old.py
*** End Patch
 EOF
"""


def test_the_envelope_form_gives_an_edit_for_each_hunk():
    context = "    items = self.items\n\n"
    assert parse_patch(ENVELOPE) == [
        Edit("notes/new file.md", new="one\n\n", action="create"),
        Edit(
            "cart.py",
            context + "    return sum(items)\n",
            context + "    return round(sum(items))\n",
        ),
        Edit("cart.py", "", "VERSION = 2\n"),
        Edit("old.py", action="delete"),
    ]


def test_a_patch_saved_with_crlf_reads_the_same():
    assert parse_patch(ENVELOPE.replace("\n", "\r\n")) == parse_patch(ENVELOPE)


def test_a_move_deletes_one_path_and_edits_the_other():
    moved = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@\n-x\n+y\n*** End Patch"
    assert parse_patch(moved) == [
        Edit("a.py", action="delete", moved_to="b.py"),
        Edit("b.py", "x\n", "y\n"),
    ]
    renamed = "diff --git a/a.py b/b.py\nsimilarity index 100%\nrename from a.py\nrename to b.py\n"
    assert parse_patch(renamed) == [Edit("a.py", action="delete", moved_to="b.py"), Edit("b.py")]


def test_a_git_diff_creates_deletes_and_edits():
    diff = r"""Subject: tidy

diff --git a/empty b/empty
new file mode 100644
diff --git "a/caf\303\251.txt" "b/caf\303\251.txt"
new file mode 100644
--- /dev/null
+++ "b/caf\303\251.txt"
@@ -0,0 +1 @@
+open
\ No newline at end of file
diff --git a/gone.py b/gone.py
deleted file mode 100644
--- a/gone.py
+++ /dev/null
@@ -1 +0,0 @@
-pass
diff --git a/q.sql b/q.sql
--- a/q.sql
+++ b/q.sql
@@ -4,2 +4,2 @@ begin
--- slow
+++ fast
 select 1;
"""
    assert parse_patch(diff + "-- \n2.43.0\n") == [
        Edit("empty", action="create"),
        Edit("café.txt", new="open", action="create"),
        Edit("gone.py", old="pass\n", action="delete"),
        Edit("q.sql", "-- slow\nselect 1;\n", "++ fast\nselect 1;\n", line=4),
    ]


def test_wrong_counts_and_backup_names_are_forgiven():
    diff = "--- x.py.orig\t2026-01-01\n+++ x.py\t2026-01-02\n@@ -1,9 +1,9 @@\n-a\n+b\n"
    diff += "--- a/y.py\n+++ b/y.py\n@@ -1 +1 @@\n-c\n+d\n+e\n"
    assert parse_patch(diff) == [
        Edit("x.py", "a\n", "b\n", line=1),
        Edit("y.py", "c\n", "d\ne\n", line=1),
    ]


def test_other_text_is_no_patch():
    assert parse_patch("") == parse_patch("- a list\n+ of things\n@@ here\n") == []


@given(st.sets(st.integers(10, 60)), st.sets(st.integers(10, 60)), st.integers(0, 3))
def test_the_edits_of_a_diff_turn_one_file_into_the_other(old, new, context):
    before, after = ([f"line {n}\n" for n in sorted(numbers)] for numbers in (old, new))
    content = "".join(before)
    for edit in parse_patch("".join(unified_diff(before, after, "a/f", "b/f", n=context))):
        content = edit.applied_to(content)
    assert content == "".join(after)
