"""Git commands in a run. Each changes the repository, and prints what git would."""

from replay_tui.api.text import count_of
from replay_tui.sample.repository import Checkout
from replay_tui.sample.scripted import Script


def commit(run: Script, checkout: Checkout, message: str) -> None:
    checkout.commit(message, run.next_command_time)
    run.bash(f'git add -A && git commit -m "{message}"', _committed(checkout))


def amend(run: Script, checkout: Checkout) -> None:
    checkout.amend(run.next_command_time)
    run.bash("git commit -a --amend --no-edit", _committed(checkout))


def push(run: Script, checkout: Checkout) -> None:
    run.bash("git push", f"   {_push(checkout, '..')}")


def force_push(run: Script, checkout: Checkout) -> None:
    run.bash("git push --force", f"+ {_push(checkout, '...')} (forced update)")


def _committed(checkout: Checkout) -> str:
    head = checkout.head
    changed = head.files.items() - head.parents[0].files.items()
    title = f"[{checkout.branch} {head.id[:7]}] {head.message}"
    return f"{title}\n {count_of(len(changed), 'file')} changed"


def _push(checkout: Checkout, dots: str) -> str:
    assert checkout.pushed is not None
    ids = f"{checkout.pushed.id[:7]}{dots}{checkout.head.id[:7]}"
    checkout.push()
    return f"{ids}  {checkout.branch} -> {checkout.branch}"
