"""Reads and writes the `.nooa/` folder. Reading takes no lock, and creates nothing but a cache."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from replay_tui.core.base.errors import InputError, ReplayError, describe_os_error
from replay_tui.core.base.files import Signature, replace_file, signature_of
from replay_tui.core.base.lock import locked
from replay_tui.core.graph.document import Document, parse_document
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.index_file import IndexFile
from replay_tui.core.graph.open_file import open_version
from replay_tui.core.graph.text import GraphText, text_as_found
from replay_tui.core.graph.transaction import GraphTransaction, graph_of, rebuilt_on_damage

if TYPE_CHECKING:
    from replay_tui.core.store.evidence import Evidence
    from replay_tui.core.store.ledger import Ledger

_READ_ATTEMPTS = 3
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
        self._index_file = IndexFile(self.cache_folder / "index.db", self.graph_path)
        self._graph: tuple[Signature, Graph] | None = None
        self._ledger: tuple[Signature, Ledger] | None = None

    def version(self) -> tuple[Signature, ...]:
        """Give a value that changes whenever any process changes what a reader would see."""
        paths = self.graph_path, self.ledger_path, self.policy_path, self.evidence_path
        return tuple(map(signature_of, paths))

    def is_initialized(self) -> bool:
        """Tell whether replay-tui has written to this store. Until then, no cache is made."""
        return (self.folder / "replay.lock").exists()

    def private(self) -> "Store":
        """Give the store under `private/`, which has a ledger and evidence but no graph."""
        return Store(self.root, self.private_folder)

    def has_lost_evidence(self) -> bool:
        return not self.evidence_path.exists() and self.graph().has_evidence

    def outside(self, path: "str | PathLike[str]") -> Path:
        """Give a path for an output file, or raise if it is inside the store."""
        if Path(path).resolve().is_relative_to(self.folder.resolve()):
            raise InputError(f"{path} is inside the store. Write it somewhere else.")
        return Path(path)

    def graph(self) -> Graph:
        """Give the graph as it is now. It is read again only if its file has changed."""
        with _translate_errors("read"):
            cached = self._graph
            if cached is None or cached[0] != signature_of(self.graph_path):
                cached = self._graph = self._read_graph()
            return cached[1]

    def is_current(self, graph: Graph) -> bool:
        """Tell cheaply whether a result of `graph` is still the graph on disk."""
        return self._graph == (signature_of(self.graph_path), graph)

    def _read_graph(self) -> tuple[Signature, Graph]:
        # A writer may replace the file at any moment, and another try is cheaper than a parse.
        for _ in range(_READ_ATTEMPTS):
            signature = signature_of(self.graph_path)
            if signature is None:
                return None, graph_of(Document())
            indexed = self._indexed_graph(signature)
            if signature_of(self.graph_path) == signature:
                break
            indexed = None
        return signature, self._parsed_graph(signature) if indexed is None else indexed

    def _indexed_graph(self, signature: Signature) -> Graph | None:
        if found := self._index_file.open(signature):
            layout, index = found
            text = GraphText(open_version(self.graph_path), layout)
            return Graph(text, rebuilt_on_damage(index, text))
        return None

    def _parsed_graph(self, signature: Signature) -> Graph:
        data = self.graph_path.read_bytes()
        with _without_garbage_collection():
            document, text = parse_document(self.graph_path, data), text_as_found(data)
            graph = graph_of(document, text)
        if text and self.is_initialized():
            self._index_file.save(graph.index, text.layout(), signature)
        return graph

    def document(self) -> Document:
        """Give all that `replay.json` holds, with the nodes and edges that `graph` skips."""
        return self.graph().document(self.graph_path)

    def ledger(self) -> "Ledger":
        from replay_tui.core.store.ledger import Ledger

        with _translate_errors("read"):
            signature, cached = signature_of(self.ledger_path), self._ledger
            if cached is None or cached[0] != signature:
                cached = self._ledger = (signature, Ledger(self.ledger_path))
            return cached[1]

    def evidence(self) -> "Evidence":
        from replay_tui.core.store.evidence import Evidence

        return Evidence(self.evidence_path)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Hold the writers' lock. Every write, to any of the files, happens inside this."""
        with _translate_errors("write"):
            self.folder.mkdir(exist_ok=True)
            with locked(self.folder / "replay.lock"):
                self._keep_out_of_git()
                self._remove_leftovers()
                yield

    @contextmanager
    def write(self) -> Iterator[GraphTransaction]:
        """Append to the graph: all that the block adds, or nothing if it raises."""
        with self.lock():
            graph = self.graph()
            try:
                index = self._index_file.writable_copy(graph.index)
                transaction = GraphTransaction(graph.text.copy(), index)
                yield transaction
                if transaction.has_grown:
                    self.replace_graph(transaction)
            finally:
                self._index_file.discard_copy()

    def replace_graph(self, graph: Graph) -> None:
        """Write the graph's file and its index. Needs the lock."""
        is_fully_indexed = graph.is_fully_indexed
        replace_file(self.graph_path, graph.text.pieces(), private=True)
        if is_fully_indexed:
            signature = signature_of(self.graph_path)
            self._index_file.save(graph.index, graph.text.layout(), signature)
            self._graph = (signature, graph)

    def _remove_leftovers(self) -> None:
        """Delete the temporary files of writers that were killed."""
        for path in (self.graph_path, self.ledger_path, self.policy_path, self._index_file.path):
            for leftover in path.parent.glob(f"{path.name}.*.tmp"):
                leftover.unlink(missing_ok=True)

    def _keep_out_of_git(self) -> None:
        """Have git ignore the private files. It is done once, so a deleted line stays deleted."""
        path = self.folder / ".gitignore"
        existing = path.read_bytes() if path.exists() else b""
        is_done = b"# replay-tui" in existing or b"/evidence.db*" in existing
        if not is_done:
            ours = "\n".join((_IGNORE_HEADING, *_IGNORED, "")).encode()
            replace_file(path, [existing.rstrip(b"\n") + b"\n\n" if existing else b"", ours])


@contextmanager
def _translate_errors(verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ReplayError(f"Cannot {verb} the store. {describe_os_error(error)}") from error


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Pause the collector, which would go over a parsed graph many times and free nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
