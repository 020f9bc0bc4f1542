"""What the main screens share: the frame, the session, and reporting what went wrong."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Protocol, TypeVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Footer
from textual.worker import get_current_worker

from replay_tui.api.project import Project
from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.text import printable
from replay_tui.tui.opening import Opening
from replay_tui.tui.snapshot import Preparation, Snapshot
from replay_tui.tui.widgets.notice import Notice
from replay_tui.tui.widgets.top_bar import TopBar

T = TypeVar("T")


@dataclass
class Session:
    project: Project
    opening: Opening
    snapshot: Snapshot


class _HasSession(Protocol):
    session: Session


class Cancelled(BaseException):
    """Ends background work whose answer is no longer wanted. It is no `Exception`, which an
    analyzer's failure would be taken for."""


def stop_if_cancelled() -> None:
    if get_current_worker().is_cancelled:
        raise Cancelled


class View(Screen[None]):
    NAME: ClassVar[str]
    LEGEND: ClassVar[Sequence[tuple[str, str]]] = ()
    ALLOW_IN_MAXIMIZED_VIEW = "TopBar, Footer"
    AUTO_FOCUS = "RowList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("z", "zoom", "zoom the pane", show=False, id="zoom")
    ]

    class StoreChanged(Message):
        """This process has written to the store."""

    class OpenSample(Message):
        pass

    @dataclass
    class ShowSteps(Message):
        ids: Sequence[str]
        title: str

    @dataclass
    class Recall(Message):
        """Ask memory whether it has seen a step or a finding before."""

        like: str
        title: str

    def __init__(self) -> None:
        super().__init__()
        self._shown: Snapshot | None = None

    @property
    def session(self) -> Session:
        return cast(_HasSession, self.app).session

    @property
    def project(self) -> Project:
        return self.session.project

    @property
    def snapshot(self) -> Snapshot:
        """The one that is on the screen."""
        return self._shown or self.session.snapshot

    def compose(self) -> ComposeResult:
        yield TopBar(self.NAME)
        with Container(id="body"):
            yield from self.compose_body()
        with Container(id="instead"):
            yield Notice()
        yield Footer(show_command_palette=False, compact=True)

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def show(self, snapshot: Snapshot) -> None:
        raise NotImplementedError

    def preparation(self) -> Preparation:
        return lambda snapshot: None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not self.has_notice

    def on_screen_resume(self) -> None:
        self.catch_up()

    def on_resize(self) -> None:
        self.call_after_refresh(self.query_one(TopBar).show, self.snapshot)

    def catch_up(self) -> None:
        snapshot = self.session.snapshot
        if snapshot is self._shown:
            return
        self._shown = snapshot
        self.query_one(TopBar).show(snapshot)
        if snapshot.error:
            self.show_notice("The store cannot be read", snapshot.error, is_error=True)
        else:
            self.show(snapshot)

    def show_notice(
        self, title: str, body: str, *keys: tuple[str, str], is_error: bool = False
    ) -> None:
        """Show a notice instead of the panes."""
        self.query_one(Notice).show_notice(title, body, *keys, is_error=is_error)
        self.minimize()
        self.add_class("-notice")
        self.refresh_bindings()

    def show_panes(self) -> None:
        if self.has_notice:
            self.remove_class("-notice")
            self.query(self.AUTO_FOCUS or "*").first().focus()
            self.refresh_bindings()

    @property
    def has_notice(self) -> bool:
        return self.has_class("-notice")

    def tell(self, message: str, *, is_error: bool = False) -> None:
        self.app.clear_notifications()
        self.notify(
            printable(message), markup=False, severity="error" if is_error else "information"
        )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A refusal is told to the person, and a change shows at once."""
        try:
            yield
        except ReplayError as error:
            self.tell(error.message, is_error=True)
        self.post_message(self.StoreChanged())

    def in_background(
        self,
        group: str,
        job: Callable[[], T],
        then: Callable[[T], object],
        otherwise: Callable[[str], object] | None = None,
    ) -> None:
        """Run `job` off the UI thread. A later job of the same group cancels it."""
        report = otherwise or (lambda message: self.tell(message, is_error=True))

        def run() -> None:
            worker = get_current_worker()
            try:
                outcome = partial(then, job())
            except ReplayError as error:
                outcome = partial(report, error.message)
            except Cancelled:
                return
            if not worker.is_cancelled:
                self.app.call_from_thread(lambda: worker.is_cancelled or outcome())

        self.run_worker(run, group=group, exclusive=True, thread=True)

    def copy(self, text: str, name: str) -> None:
        self.app.copy_to_clipboard(printable(text))
        self.tell(f"Copied {name}.")

    def action_zoom(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused:
            self.maximize(self.focused, container=False)
