"""Guessing from a run's files whether its folder on another machine was a checkout."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from replay_tui.core.base.paths import is_absolute, is_prose, is_within, join, relative_to
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.project_tree import ProjectTree
from replay_tui.core.repository.working_tree import read_working_file
from replay_tui.core.store.detail import load_detail
from replay_tui.core.store.evidence import Evidence

_MOST_FILES_COMPARED = 12
_ENOUGH_VOTES = 3
# A file with the same name but other lines is stronger evidence than a file that is absent.
_VOTES_OF_A_NAMESAKE = 2
_SHORTEST_TELLING_LINE = 8
_LINE_NUMBER = re.compile(r"\n[ \t]*+\d++[→\t:|]")
_INSTALLED_COPY = re.compile(r"/(?:site-packages|dist-packages|node_modules|vendor|pkg/mod)/")


def likeliest_top(tree: ProjectTree, folder: str, files: list[str]) -> str | None:
    """Find the top, at or above `folder`, from which most of the absolute `files` are ours."""
    votes = Counter(top for top, _ in _matches(tree, files) if is_within(folder, top))
    # In a tie, the run was most likely started in the project's own folder.
    return max(
        votes, key=lambda top: (votes[top], tree.in_checkout(top) == folder, len(top)), default=None
    )


def tops_among(tree: ProjectTree, files: list[str]) -> list[str]:
    """Find the folders in which several absolute `files` lie as they do in the project.

    A file at the top, such as `README.md`, is in every project and so shows nothing.
    """
    own = [file for file in files if not _INSTALLED_COPY.search(file)]
    votes = Counter(top for top, path in _matches(tree, own) if "/" in path)
    return [top for top, count in votes.most_common() if count > 1]


def _matches(tree: ProjectTree, files: list[str]) -> Iterator[tuple[str, str]]:
    """Split each file, in every way that fits, into a folder and a file of the project."""
    for file in files:
        slash = 0
        while (slash := file.find("/", slash + 1)) > 0:
            if tree.has_file(path := file[slash + 1 :]):
                yield file[:slash], path


@dataclass
class Resemblance:
    """The votes for and against a folder being a checkout of this repository."""

    alike: int = 0
    unlike: int = 0

    @property
    def is_another_repository(self) -> bool:
        """Tell whether the votes against are beyond doubt. A branch has files of its own too."""
        return self.unlike >= _ENOUGH_VOTES and self.unlike > _ENOUGH_VOTES * self.alike


def resemblance(
    tree: ProjectTree, evidence: Evidence, project: str, steps: Iterable[tuple[Node, str]]
) -> Resemblance:
    """Compare the first files that some steps found in `project` with those of the working tree.

    Each step comes with the folder that its paths start from.
    """
    top = tree.top_of(project)
    alike = int(posixpath.basename(top) == tree.top.name)
    absent: list[str] = []
    different: dict[str, str] = {}
    for found, seen in islice(_files_found(evidence, top, steps), _MOST_FILES_COMPARED):
        # Where only the project's folder of a monorepo was mounted, that folder is the top.
        path = join(tree.prefix, found) if top == project else found
        if (content := read_working_file(tree.top, path)) is not None:
            theirs = {line for line in _bare_lines(seen) if len(line) >= _SHORTEST_TELLING_LINE}
            shared = len(theirs.intersection(_bare_lines(content)))
            if shared and shared * 2 >= len(theirs):
                alike += 1
            elif len(theirs) > 1 and shared * 10 <= len(theirs):
                different[path] = max(sorted(theirs), key=len)
        elif path.count("/") > 1 and tree.has_folder(posixpath.dirname(path)):
            alike += 1
        elif not is_prose(path):
            absent.append(path)
        if alike >= _ENOUGH_VOTES:
            break
    votes = Resemblance(alike, _VOTES_OF_A_NAMESAKE * len(different) + len(absent))
    return _with_history(tree, alike, different, absent) if votes.is_another_repository else votes


def _with_history(
    tree: ProjectTree, alike: int, different: dict[str, str], absent: list[str]
) -> Resemblance:
    """Count the votes again, allowing for files that git shows were rewritten or deleted since.

    `different` gives a line of each file that has other lines here.
    """
    rewritten = sum(tree.once_had(path, line) for path, line in different.items())
    votes = Resemblance(alike + rewritten, _VOTES_OF_A_NAMESAKE * (len(different) - rewritten))
    never_ours = tree.never_committed(absent)
    if never_ours is not None:
        votes.alike += len(absent) - len(never_ours)
        votes.unlike += len(never_ours)
    elif votes.unlike:
        # Without git, files that are absent prove nothing by themselves.
        votes.unlike += len(absent)
    return votes


def _files_found(
    evidence: Evidence, top: str, steps: Iterable[tuple[Node, str]]
) -> Iterator[tuple[str, str]]:
    """Give each file that was under `top` before a step touched it, and the text seen of it."""
    touched: set[str] = set()
    for step, folder in steps:
        for file in step.files if step.kind != "search" and not step.failed else ():
            path = relative_to(file, top, folder)
            if path in touched or is_absolute(path) or path.startswith("."):
                continue
            touched.add(path)
            if text := _text_seen(evidence, step, file):
                yield path, text


def _text_seen(evidence: Evidence, step: Node, file: str) -> str:
    if step.kind == "read":
        return evidence.get(step.text("output")) or ""
    edits = load_detail(evidence, step).edits
    return next((edit.before or edit.old for edit in edits if edit.path == file), "")


def _bare_lines(text: str) -> Iterator[str]:
    return map(str.strip, _LINE_NUMBER.sub("\n", f"\n{text}").split("\n"))
