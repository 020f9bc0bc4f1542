"""A fix and its list in Markdown, to paste into an agent or a pull request."""

from collections.abc import Iterator, Sequence

from replay_tui.core.base.markdown import code, escaped
from replay_tui.core.base.text import count_of
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import short_name
from replay_tui.impact.triage.lists import Item, Triage


def brief(graph: Graph, triage: Triage) -> str:
    return "\n".join(_lines(graph, triage))


def _lines(graph: Graph, triage: Triage) -> Iterator[str]:
    fix = triage.fix
    yield f"# Fix: {escaped(fix.label)}\n"
    if fix.fix_of in graph:
        yield f"## What was wrong\n\nStep {_step(graph, fix.fix_of)}\n"
    if summary := fix.text("summary"):
        yield escaped(summary, 2000) + "\n"
    waiting = {item.step.id: item for item in triage.items if item.is_open}
    in_order = [waiting[node_id] for node_id in graph.in_order(waiting)]
    inside = [item for item in in_order if not item.step.has_escaped]
    redo = [i for i in inside if i.verdict == "redo" or i.step.grade == "breaks"]
    check = [i for i in inside if i.verdict is None and i.step.grade in ("likely", "unknown")]
    yield from _section(graph, "Redo, in this order", redo, numbered=True)
    yield from _section(graph, "Check whether these still hold", check)
    yield from _section(
        graph,
        "Already out of the working tree: editing files will not take these back",
        [item for item in triage.groups.escaped if item.is_open],
    )
    settled, unlisted = len(triage.items) - len(waiting), len(inside) - len(redo) - len(check)
    yield f"Not listed: {count_of(settled, 'step')} settled, and {unlisted} that only came later."


def _section(
    graph: Graph, title: str, items: Sequence[Item], numbered: bool = False
) -> Iterator[str]:
    if not items:
        return
    yield f"## {title}\n"
    for number, item in enumerate(items, start=1):
        via = item.step.vias[0]
        why = escaped(item.step.reasons[0].detail)
        why += f", by way of {code(short_name(graph, via))}" if via else ""
        note = f" Note: {escaped(item.note, 1000)}" if item.note else ""
        bullet = f"{number}." if numbered else "-"
        yield f"{bullet} {_step(graph, item.step.id)} — **{item.step.grade}**: {why}.{note}"
    yield ""


def _step(graph: Graph, node_id: str) -> str:
    return f"{code(short_name(graph, node_id))} {code(graph[node_id].label)}"
