"""The files that a replay is given: blocks, and manifests that list blocks."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from replay_tui.blocks.model import Block, Origin
from replay_tui.blocks.reading import parse_block
from replay_tui.core.base.files import UnreadableText, decode_text


def load_blocks(paths: Sequence[Path]) -> list[Block]:
    """Read and check the blocks in these files, and those that manifests among them list."""
    blocks: list[Block] = []
    for path in paths:
        text = _read(path)
        blocks += (
            _listed_in(text, path)
            if text.lstrip().startswith("[")
            else [parse_block(text, str(path))]
        )
    return blocks


def _listed_in(text: str, manifest: Path) -> Iterator[Block]:
    """Read the blocks that a manifest lists. Their paths are from its own folder."""
    try:
        items = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Origin(str(manifest)).invalid(
            "the manifest", f"is not valid JSON ({error})"
        ) from None
    for number, item in enumerate(items, start=1):
        match item if isinstance(item, dict) else {"path": item}:
            case {"path": str(name), **rest} if isinstance(rest.get("sha256", ""), str):
                path = manifest.parent / name
                yield parse_block(_read(path, rest.get("sha256")), str(path))
            case _:
                raise Origin(str(manifest)).invalid(
                    f"item {number}", "must be a path, or have a path and a sha256"
                )


def _read(path: Path, sha256: object = None) -> str:
    origin = Origin(str(path))
    try:
        data = path.read_bytes()
        if (
            sha256 is not None
            and str(sha256).removeprefix("sha256:").lower() != hashlib.sha256(data).hexdigest()
        ):
            raise origin.invalid("sha256", "is not the one in the manifest")
        return decode_text(data)
    except OSError as error:
        raise origin.invalid("the file", f"cannot be read ({error.strerror})") from None
    except (UnreadableText, ValueError) as error:
        raise origin.invalid("the file", f"cannot be read ({error})") from None
