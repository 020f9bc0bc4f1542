"""git, and the forges' command lines."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from replay_tui.core.base.paths import is_absolute, is_within
from replay_tui.core.effects.effects import Effect
from replay_tui.core.effects.shell.arguments import Arguments
from replay_tui.core.effects.shell.file_tools import apply_patch, move, remove

_ONLY_LOOKS = (
    *("status", "log", "branch", "remote", "rev-parse", "rev-list", "ls-files", "ls-remote"),
    *("config", "fetch", "tag", "describe", "shortlog", "reflog", "merge-base", "symbolic-ref"),
    *("check-ignore", "worktree", "init", "clone", "switch", "ls-tree", "for-each-ref", "help", ""),
)
_IS_A_FILE = re.compile(r"[^.]\.[A-Za-z]\w*$")
_COMMIT_VALUES = ("-m", "-am", "-qm", "-sm", "-qam", "-F", "-C", "--message", "--author", "--date")


def subcommand(arguments: Arguments) -> Arguments:
    """Read `git -C folder commit -a` as if `commit` were the program, called in that folder."""
    words, folder = arguments.words, arguments.call.folder
    while words and words[0].startswith("-"):
        if words[0] == "-C" and words[1:]:
            folder = posixpath.join(folder, words[1])
        words = words[2 if words[0] in ("-C", "-c", "--git-dir", "--work-tree") else 1 :]
    return replace(arguments, call=replace(arguments.call, words=words or [""], folder=folder))


def git(arguments: Arguments) -> Iterator[Effect]:
    inner = subcommand(arguments)
    folder, project = inner.path("."), arguments.project
    is_outside = project and is_absolute(folder) and not is_within(project, folder)
    for effect in _effects(inner):
        yield replace(
            effect, program=f"git {inner.program}", git_folder=folder if is_outside else ""
        )


def _effects(git: Arguments) -> Iterator[Effect]:
    everything = [git.project or "."]
    match git.program:
        case "add" if not git.has("-n", "--dry-run"):
            yield git.effect("stage", git.operands() or everything)
        case "commit" if not git.has("--dry-run"):
            files = everything if git.has("-a", "--all") else git.operands(_COMMIT_VALUES)
            if git.has("--amend"):
                yield git.effect("uncommit")
            yield git.effect("commit", files)
        case "push" if not git.has("-n", "--dry-run", "-d", "--delete"):
            yield replace(git.effect("push"), destination=" ".join(git.operands()))
        case "diff" | "show" | "blame" | "grep" | "cat-file":
            paths = [word.rpartition(":")[2] for word in git.operands() if _IS_A_FILE.search(word)]
            yield git.effect("search", paths if paths and git.program != "grep" else everything)
        case "log" if git.has("-p", "--patch"):
            yield git.effect("search", everything)
        case "restore" if not git.has("--staged", "-S") or git.has("--worktree", "-W"):
            yield git.effect("restore", git.operands(("-s", "--source")))
        case "restore":
            yield git.effect("unstage", git.operands(("-s", "--source")))
        case "checkout" if not git.has("-b", "-B"):
            # A branch's name is taken for a path too, and then simply matches no file.
            yield git.effect("restore", git.operands())
        case "reset" if git.has("--hard"):
            yield git.effect("restore", everything)
        case "reset":
            paths = [word for word in git.operands() if not word.startswith(("HEAD", "@"))]
            if re.search("[~^]", "".join(git.words)):
                yield git.effect("uncommit")
            if not git.has("--soft"):
                yield git.effect("unstage", paths or everything)
        case "stash" if git.words[:1] not in (["list"], ["show"]):
            yield git.effect("stash", everything)
        case "rm" if not git.has("--cached"):
            yield from remove(git)
            yield git.effect("stage", git.operands())
        case "mv":
            yield from move(git)
            yield git.effect("stage", git.operands())
        case "apply" if not git.has("--check", "--stat"):
            yield from apply_patch(git)
        case "add" | "commit" | "push" | "checkout" | "stash" | "rm" | "apply":
            pass
        case name if name not in _ONLY_LOOKS:
            yield git.effect("unknown")


def forge(arguments: Arguments) -> Iterator[Effect]:
    """Give the effects of a call to `gh` or `glab`."""
    match arguments.operands():
        case ["pr" | "mr", ("create" | "merge") as action, *_]:
            yield replace(arguments.effect("propose"), destination=action)
        case ["release", "create" | "upload", *_]:
            yield arguments.effect("publish", ["."])
        case ["pr" | "mr", "diff", *_]:
            yield arguments.effect("search", ["."])
        case ["pr" | "mr", "checkout", *_] | ["workflow", "run", *_]:
            yield arguments.effect("unknown")
        case ["api", *_] if arguments.has("-X", "--method", "-f", "-F", "--input"):
            yield arguments.effect("unknown")
