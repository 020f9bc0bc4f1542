"""What evidence holds about one step.

`meta.output` names the output's text. `meta.input` names a JSON object with all the rest, in
which the raw records and the files before an edit are named in turn.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from replay_tui.core.base import limits
from replay_tui.core.base.jsontext import Json, compact, encode, strings_in, without_empty
from replay_tui.core.base.text import strip_escapes
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.evidence import Body, Evidence, EvidenceWriter, cut, is_reference

_BODIES_IN_A_QUERY = 200


@dataclass(frozen=True)
class Detail:
    """A step's input and output in full.

    `text` is a prompt, a message, or the brief of a sub-agent. `said` came before a call.
    """

    text: str = ""
    said: str = ""
    command: str = ""
    folder: str = ""
    arguments: Any = None
    edits: tuple[Edit, ...] = ()
    output: str | None = None
    raw_refs: tuple[str, ...] = ()
    is_missing: bool = False

    def input_words(self) -> str:
        """Give the text that a search looks through, apart from the output."""
        edited = [text for edit in self.edits for text in (edit.old, edit.new)]
        texts = [self.text, self.said, self.command, *edited, *strings_in(self.arguments)]
        return strip_escapes("\n".join(dict.fromkeys(texts)))


def bodies_of(detail: Detail) -> tuple[Json, list[Body]]:
    """Give the fields of `meta` that name a detail, and the bodies that hold it."""
    bodies, edits = [], []
    for edit in detail.edits:
        before = None if edit.before is None else Body.of(edit.before)
        bodies += [before] if before else []
        edits.append(vars(edit) | {"before": before and before.reference})
    fields = {name: getattr(detail, name) for name in ("text", "said", "command", "folder")}
    fields |= {"arguments": detail.arguments, "edits": edits, "raw": detail.raw_refs}
    named = {"input": Body.of(_within_limit(without_empty(fields)), detail.input_words())}
    if detail.output is not None:
        named["output"] = Body.of(detail.output, strip_escapes(detail.output))
    return {name: body.reference for name, body in named.items()}, [*bodies, *named.values()]


def load_detail(evidence: Evidence, node: Node, *, with_files: bool = True) -> Detail:
    """Read a step's detail. A step from `add` has no evidence, so it gets what `meta` says."""
    references = [ref for ref in (node.text("input"), node.text("output")) if ref]
    texts = evidence.texts(*references) if references else {}
    edit_from = partial(_edit_from, evidence, with_file=with_files)
    return _detail_from(texts, node, edit_from, with_output=True)


def load_details(
    evidence: Evidence, nodes: Sequence[Node], with_outputs: bool = False
) -> list[Detail]:
    """Read many steps' details, several times faster than one by one. No edit gets its `before`."""
    names = ("input", "output") if with_outputs else ("input",)
    return [
        _detail_from(texts, node, _bare_edit, with_outputs)
        for node, texts in _with_texts(evidence, nodes, names)
    ]


def load_spoken(evidence: Evidence, nodes: Sequence[Node]) -> list[str]:
    """Read the text of each prompt and message, and what was said before each call."""
    return [
        (_input_of(texts.get, node) or {}).get("said" if node.is_action else "text", "")
        for node, texts in _with_texts(evidence, nodes, ("input",))
    ]


def references_of(evidence: Evidence, node: Node) -> list[str]:
    """List every body that the node needs."""
    fields = _input_of(evidence.get, node) or {}
    befores = [edit["before"] for edit in fields.get("edits", ())]
    named = (node.text("input"), node.text("output"), *fields.get("raw", ()), *befores)
    return [ref for ref in named if ref and is_reference(ref)]


def searchable_bodies(evidence: Evidence, nodes: Iterable[Node]) -> Iterator[tuple[str, str]]:
    """Yield each body that a search looks through, with the words under which it is indexed."""
    for node in nodes:
        detail = load_detail(evidence, node, with_files=False)
        yield node.text("input"), detail.input_words()
        yield node.text("output"), strip_escapes(detail.output or "")


def copy_detail(evidence: EvidenceWriter, node: Node, bodies: Mapping[str, bytes]) -> None:
    """Store and index those of the bodies that the node needs."""
    # The input comes first, since it names the rest. Its words are known once it can be read.
    for reference in (node.text("input"), node.text("output")):
        if reference in bodies:
            evidence.put_bytes(bodies[reference], words="")
    for reference in references_of(evidence, node):
        if reference in bodies and reference not in evidence:
            evidence.put_bytes(bodies[reference])
    for reference, words in searchable_bodies(evidence, [node]):
        if reference in bodies:
            evidence.put_bytes(bodies[reference], words)


def _with_texts(
    evidence: Evidence, nodes: Sequence[Node], names: tuple[str, ...]
) -> Iterator[tuple[Node, Mapping[str, str]]]:
    """Pair each node with bodies that include those which its fields of these names refer to."""
    for start in range(0, len(nodes), _BODIES_IN_A_QUERY):
        batch = nodes[start : start + _BODIES_IN_A_QUERY]
        texts = evidence.texts(*(node.text(name) for node in batch for name in names))
        yield from ((node, texts) for node in batch)


def _detail_from(
    texts: Mapping[str, str], node: Node, edit_from: Callable[[Json], Edit], with_output: bool
) -> Detail:
    fields, output = _input_of(texts.get, node), texts.get(node.text("output"))
    is_missing = fields is None or (with_output and output is None and bool(node.text("output")))
    fields = fields or {}
    return Detail(
        text=fields.get("text", ""),
        said=fields.get("said", ""),
        command=fields.get("command", node.command),
        folder=fields.get("folder", ""),
        arguments=fields.get("arguments"),
        edits=tuple(map(edit_from, fields.get("edits", ()))),
        output=output,
        raw_refs=tuple(fields.get("raw", ())),
        is_missing=is_missing,
    )


def _bare_edit(fields: Json) -> Edit:
    bare: Json = fields | {"before": None}
    return Edit(**bare)


def _edit_from(evidence: Evidence, fields: Json, with_file: bool) -> Edit:
    """Build an edit. A write always gets its `before`, without which its change is not known."""
    is_wanted = fields["before"] and (with_file or fields["action"] == "write")
    return replace(Edit(**fields), before=evidence.get(fields["before"]) if is_wanted else None)


def _input_of(text_of: Callable[[str], str | None], node: Node) -> Json | None:
    """Give the fields of a node's input: none if it names no input, and None if that is missing."""
    reference = node.text("input")
    if not is_reference(reference):
        return {}
    try:
        fields = json.loads(text_of(reference) or "")
    except ValueError:
        return None
    return fields if isinstance(fields, dict) else None


def _within_limit(fields: Json) -> str:
    """Give JSON that fits in a body, by cutting its strings: JSON cut as a whole is unreadable."""
    text, size = compact(fields), limits.BODY_BYTES
    while len(encode(text)) > limits.BODY_BYTES and size > 256:
        size //= 2
        text = compact(_cut_strings(fields, size))
    return text


def _cut_strings(value: Any, size: int) -> Any:
    if isinstance(value, dict):
        return {key: _cut_strings(item, size) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_cut_strings(item, size) for item in value]
    return cut(value, size) if isinstance(value, str) else value
