"""The files that a replay is given: blocks, and manifests that list blocks."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from replay_tui.blocks.model import Block, Location
from replay_tui.blocks.reading import parse_block
from replay_tui.core.base.decoding import UnreadableText, open_text


def read_blocks(paths: Sequence[Path]) -> Iterator[Block]:
    """Give the blocks in these files, and those that manifests among them list."""
    for path in paths:
        lines, opening = _lines_of(path), []
        for line in lines:
            opening.append(line)
            if line.strip():
                break
        if "".join(opening).lstrip().startswith("["):
            yield from _listed_in("".join(chain(opening, lines)), path)
        else:
            yield parse_block(chain(opening, lines), str(path))


def _listed_in(text: str, manifest: Path) -> Iterator[Block]:
    """Read the blocks that a manifest lists. Their paths are from its own folder."""
    try:
        items = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Location(str(manifest)).invalid(
            "the manifest", f"is not valid JSON ({error})"
        ) from None
    for number, item in enumerate(items, start=1):
        match item if isinstance(item, dict) else {"path": item}:
            case {"path": str(name), **rest} if isinstance(rest.get("sha256", ""), str):
                path = manifest.parent / name
                yield parse_block(_lines_of(path, rest.get("sha256")), str(path))
            case _:
                raise Location(str(manifest)).invalid(
                    f"item {number}", "must be a path, or have a path and a sha256"
                )


def _lines_of(path: Path, sha256: object = None) -> Iterator[str]:
    location = Location(str(path))
    try:
        if sha256 is not None and str(sha256).removeprefix("sha256:").lower() != _hash_of(path):
            raise location.invalid("sha256", "is not the one in the manifest")
        with open_text(path) as file:
            yield from file
    except OSError as error:
        raise location.invalid("the file", f"cannot be read ({error.strerror})") from None
    except (UnreadableText, ValueError) as error:
        raise location.invalid("the file", f"cannot be read ({error})") from None


def _hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
