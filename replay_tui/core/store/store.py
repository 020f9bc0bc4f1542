"""The `.nooa/` folder. Reading takes no lock, and creates nothing but a cache."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from replay_tui.core.base.errors import InputError, ReplayError, describe_os_error
from replay_tui.core.base.files import Signature, replace_file, signature_of
from replay_tui.core.base.lock import locked
from replay_tui.core.graph.cache import load_index, save_index
from replay_tui.core.graph.document import Document, parse_document
from replay_tui.core.graph.graph import Graph, GraphTransaction, graph_of
from replay_tui.core.graph.text import GraphText, text_as_found

if TYPE_CHECKING:
    from replay_tui.core.store.evidence import Evidence
    from replay_tui.core.store.ledger import Ledger

_IGNORE_HEADING = (
    "# replay-tui: prompts and commands are private. Delete a line to share that file."
)
_IGNORED = (
    "/replay.json",
    "/ledger.jsonl",
    "/evidence.db*",
    "/private/",
    "/cache/",
    "/replay.lock",
    "/*.tmp",
)


class Store:
    def __init__(self, root: Path, folder: Path | None = None) -> None:
        self.root = root
        self.folder = folder or root / ".nooa"
        self.graph_path = self.folder / "replay.json"
        self.ledger_path = self.folder / "ledger.jsonl"
        self.evidence_path = self.folder / "evidence.db"
        self.policy_path = self.folder / "policy.toml"
        self.private_folder = self.folder / "private"
        self.cache_folder = self.folder / "cache"
        self._index_path = self.cache_folder / "graph.index"
        self._graph: tuple[Signature, Graph] | None = None
        self._ledger: tuple[Signature, Ledger] | None = None

    def version(self) -> tuple[Signature, ...]:
        """Changes whenever any process changes what a reader would see."""
        return tuple(map(signature_of, (self.graph_path, self.ledger_path, self.policy_path)))

    def is_ours(self) -> bool:
        """Whether it has been written to. Before that, not even a cache is made."""
        return (self.folder / "replay.lock").exists()

    def has_lost_evidence(self) -> bool:
        return not self.evidence_path.exists() and self.graph().has_evidence

    def outside(self, path: "str | PathLike[str]") -> Path:
        """For a file that is to be written on request, which must not replace one of the
        store's."""
        if Path(path).resolve().is_relative_to(self.folder.resolve()):
            raise InputError(f"{path} is inside the store. Write it somewhere else.")
        return Path(path)

    def graph(self) -> Graph:
        with translate_errors("read"):
            signature, cached = signature_of(self.graph_path), self._graph
            if cached is None or cached[0] != signature:
                cached = self._graph = (signature, self._read_graph(signature))
            return cached[1]

    def _read_graph(self, signature: Signature) -> Graph:
        if signature is None:
            return graph_of(Document())
        data = self.graph_path.read_bytes()
        is_steady = signature_of(self.graph_path) == signature
        if is_steady and (known := load_index(self._index_path, signature, len(data))):
            return Graph(GraphText(data, known[0]), known[1])
        document, text = parse_document(self.graph_path, data), text_as_found(data)
        graph = graph_of(document, text)
        if text and is_steady and self.is_ours():
            save_index(self._index_path, signature, len(data), text.layout(), graph.index)
        return graph

    def document(self) -> Document:
        """All that the file holds, with what `graph` passes over."""
        return parse_document(self.graph_path, b"".join(self.graph().text.pieces()))

    def ledger(self) -> "Ledger":
        from replay_tui.core.store.ledger import Ledger

        with translate_errors("read"):
            signature, cached = signature_of(self.ledger_path), self._ledger
            if cached is None or cached[0] != signature:
                cached = self._ledger = (signature, Ledger(self.ledger_path))
            return cached[1]

    def evidence(self) -> "Evidence":
        from replay_tui.core.store.evidence import Evidence

        return Evidence(self.evidence_path)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Every write, to any of the files, happens inside this."""
        with translate_errors("write"):
            self.folder.mkdir(exist_ok=True)
            with locked(self.folder / "replay.lock"):
                self._keep_out_of_git()
                for path in (self.graph_path, self.ledger_path, self.policy_path, self._index_path):
                    for leftover in path.parent.glob(f"{path.name}.*.tmp"):
                        leftover.unlink(missing_ok=True)
                yield

    @contextmanager
    def write(self) -> Iterator[GraphTransaction]:
        """Append to the graph: all that the block adds, or nothing if it raises."""
        with self.lock():
            draft = GraphTransaction(self.graph())
            yield draft
            if draft.has_grown:
                self.replace_graph(draft)

    def replace_graph(self, graph: Graph) -> None:
        """Needs the lock."""
        pieces = graph.text.pieces()
        replace_file(self.graph_path, pieces)
        if graph.index.is_complete:
            signature, size = signature_of(self.graph_path), sum(map(len, pieces))
            save_index(self._index_path, signature, size, graph.text.layout(), graph.index)
            self._graph = (signature, graph)

    def _keep_out_of_git(self) -> None:
        """Done once, as the heading shows: a line that the user then deletes stays deleted."""
        path = self.folder / ".gitignore"
        existing = path.read_bytes() if path.exists() else b""
        is_ours = b"# replay-tui" in existing or b"/evidence.db*" in existing
        if not is_ours:
            ours = "\n".join((_IGNORE_HEADING, *_IGNORED, "")).encode()
            replace_file(path, [existing.rstrip(b"\n") + b"\n\n" if existing else b"", ours])


@contextmanager
def translate_errors(verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ReplayError(f"Cannot {verb} the store. {describe_os_error(error)}") from error
