"""What the main screens share: the frame, the session, and reporting what went wrong."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Protocol, TypeVar, cast

from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding, BindingType
from textual.containers import Container
from textual.message import Message
from textual.screen import Screen

from replay_tui.api.project import Project
from replay_tui.api.results.blame import BlamedLine
from replay_tui.api.results.loop import Draft
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import printable
from replay_tui.tui.background import OnError, WriteQueue, in_background
from replay_tui.tui.opening import Opening
from replay_tui.tui.state import Preparation, State
from replay_tui.tui.widgets.key_bar import KeyBar
from replay_tui.tui.widgets.notice import Notice
from replay_tui.tui.widgets.top_bar import TopBar

T = TypeVar("T")


@dataclass
class Session:
    """The open project, and the latest state that was read from it."""

    project: Project
    opening: Opening
    state: State
    line_left: tuple[str, BlamedLine] | None = None
    """The path and the line from which Code last led to a step. `g` on that step is about it."""


class _Explorer(Protocol):
    session: Session
    writes: WriteQueue


class View(Screen[None]):
    """A main screen. It draws one state at a time, and `show` must move all of it to the next."""

    NAME: ClassVar[str]
    LEGEND: ClassVar[Sequence[tuple[str, str]]] = ()
    ALLOW_IN_MAXIMIZED_VIEW = "TopBar, KeyBar"
    AUTO_FOCUS = "RowList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("z", "zoom", "zoom the pane", show=False, id="zoom")
    ]

    class StoreChanged(Message):
        """Sent when this process has written to the store."""

    class OpenSample(Message):
        pass

    @dataclass
    class ShowSteps(Message):
        ids: Sequence[str]
        title: str
        with_impact: bool = False

    @dataclass
    class ShowLines(Message):
        """Show in Code the lines of a step that stand today."""

        step_id: str
        spans: Mapping[str, Sequence[range]]

    @dataclass
    class Recall(Message):
        """Ask memory whether it has seen a step or a finding before."""

        like: str
        title: str

    @dataclass
    class OpenRule(Message):
        """Open a drafted rule in Compare."""

        draft: Draft

    def __init__(self) -> None:
        super().__init__()
        self._shown: State | None = None

    @property
    def session(self) -> Session:
        return cast(_Explorer, self.app).session

    @property
    def project(self) -> Project:
        return self.session.project

    @property
    def state(self) -> State:
        """Give the state that is on the screen, which the session may have left behind."""
        return self._shown or self.session.state

    @property
    def snapshot(self) -> Snapshot:
        return self.state.snapshot

    def compose(self) -> ComposeResult:
        yield TopBar(self.NAME)
        with Container(id="body"):
            yield from self.compose_body()
        with Container(id="instead"):
            yield Notice()
        yield KeyBar()

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def show(self, state: State) -> None:
        raise NotImplementedError

    def clear(self) -> None:
        """Drop all that refers to an earlier state, because the store can no longer be read."""

    def preparation(self) -> Preparation:
        """Give a job that loads from a new snapshot what this screen will need to draw it."""
        return lambda snapshot: None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not self.has_notice

    def hidden_keys(self) -> Collection[str]:
        """Give the ids of the bindings that the footer leaves out for now. They still work."""
        return ()

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """Order the footer: the screen's keys, those that it took over from a list, the app's."""
        bindings, hidden = super().active_bindings, self.hidden_keys()
        for key, active in bindings.items():
            if active.binding.id in hidden:
                bindings[key] = active._replace(binding=replace(active.binding, show=False))

        def rank(item: tuple[str, ActiveBinding]) -> tuple[bool, bool]:
            return item[1].node is self.app, item[1].binding.priority

        return dict(sorted(bindings.items(), key=rank))

    def on_screen_resume(self) -> None:
        self.catch_up()

    def on_resize(self) -> None:
        top_bar = self.query_one(TopBar)
        # A newer state may have been shown by then.
        self.call_after_refresh(lambda: top_bar.show(self.state))
        self.call_after_refresh(self.refresh_bindings)

    def catch_up(self) -> None:
        """Show the session's latest state, unless it is on the screen already."""
        state = self.session.state
        if state is self._shown:
            return
        self._shown = state
        self.query_one(TopBar).show(state)
        if state.error:
            self.clear()
            self.show_notice("The store cannot be read", state.error, is_error=True)
        else:
            self.show(state)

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
        """Show a message in the corner, in place of the one before."""
        self.app.clear_notifications()
        self.notify(
            printable(message), markup=False, severity="error" if is_error else "information"
        )

    def tell_error(self, message: str) -> None:
        self.tell(message, is_error=True)

    def write(
        self,
        job: Callable[[], T],
        then: Callable[[T], object] = lambda result: None,
        otherwise: OnError | None = None,
    ) -> None:
        """Queue a write, and read the store again after it. By default, an error is shown."""

        def written(result: T) -> None:
            then(result)
            self.post_message(self.StoreChanged())

        cast(_Explorer, self.app).writes.submit(self, job, written, otherwise or self.tell_error)

    def in_background(
        self,
        group: str,
        job: Callable[[], T],
        then: Callable[[T], object],
        otherwise: OnError | None = None,
    ) -> None:
        """Run `job` off the UI thread. A later job of the same group cancels it."""
        in_background(self, group, job, then, otherwise or self.tell_error)

    def copy(self, text: str, name: str) -> None:
        self.app.copy_to_clipboard(printable(text))
        self.tell(f"Copied {name}.")

    def action_zoom(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused:
            self.maximize(self.focused, container=False)
