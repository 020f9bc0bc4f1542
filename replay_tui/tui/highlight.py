"""Making some steps of the tree stand out: a search's matches, an impact, a finding's evidence."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from replay_tui.api.glyphs import GRADE_GLYPHS
from replay_tui.api.results.impact import Grade, Graded, Impact
from replay_tui.api.snapshot import SearchResult, Snapshot
from replay_tui.api.text import count_of, one_line

MOST_MATCHES = 2000
_BEST_PER_RUN = 4
_LEAD_IN = 10
ROLES: dict[Grade, str] = {
    "breaks": "error",
    "escaped": "accent",
    "likely": "warning",
    "unknown": "secondary",
    "order": "muted",
}
GRADE_LEGEND = (
    ("■ breaks", "without the step, this one no longer applies"),
    ("▲ escaped", "it carried the change out of the working tree"),
    ("◆ likely", "it used what the step made or found"),
    ("? unknown", "we cannot tell"),
    ("· order", "it only came later"),
)


@dataclass(frozen=True)
class Mark:
    """What is written beside a step that stands out. `role` names a colour of the palette."""

    word: str
    role: str
    reason: str = ""
    is_minor: bool = False


@dataclass(frozen=True)
class Highlight:
    """The marks on the tree. Other steps are dimmed, and `words` are underlined everywhere."""

    title: str
    marks: dict[str, Mark] = field(default_factory=dict)
    origin: str | None = None
    words: tuple[str, ...] = ()
    graded: dict[str, Graded] = field(default_factory=dict)
    is_upstream: bool = False
    is_impact: bool = False
    short: Impact | None = None
    """The impact, if the marks are those of its short answer and not all its grades."""
    ranked_runs: tuple[str, ...] = ()
    """The order in which to list the runs while the unmarked rows are hidden."""

    @property
    def major_ids(self) -> list[str]:
        return [node_id for node_id, mark in self.marks.items() if not mark.is_minor]

    def fits(self, snapshot: Snapshot) -> bool:
        """Tell whether a snapshot has every node that the grades name."""
        named = (i for step in self.graded.values() for i in step.node_ids)
        return all(i in snapshot for i in (*named, *(self.marks if self.short else ())))


def of_matches(snapshot: Snapshot, found: SearchResult) -> Highlight:
    """Mark matches, the best first. Where several runs have the words, only their best show."""
    words, by_run = found.words, snapshot.matches_by_run(found)
    most = _BEST_PER_RUN if words and len(by_run) > 1 else MOST_MATCHES
    marks = {
        match.id: Mark(
            "",
            "warning",
            "" if match.where == "label" else _from_word(match.excerpt, words),
            is_minor=bool(run) and rank >= most,
        )
        for run, matches in by_run.items()
        for rank, match in enumerate(matches)
    }
    runs = tuple(filter(None, by_run))
    title = ("The first " if found.has_more else "") + count_of(len(marks), "match", "matches")
    if len(runs) > 1:
        title += f" in {len(runs):,} runs"
    if any(mark.is_minor for mark in marks.values()):
        title += f", the best {most} of each"
    is_ranked = bool(words) and len(runs) > 1
    return Highlight(title, marks, words=words, ranked_runs=runs if is_ranked else ())


def _from_word(excerpt: str, words: tuple[str, ...]) -> str:
    """Start an excerpt just before the first word that matched, as a row has little room."""
    start = min((at for word in words if (at := excerpt.lower().find(word)) >= 0), default=0)
    return excerpt if start <= _LEAD_IN else "…" + excerpt[start - _LEAD_IN :]


def of_evidence(title: str, node_ids: Iterable[str]) -> Highlight:
    return Highlight(title, dict.fromkeys(node_ids, Mark("◆ evidence", "warning")))


def of_impact(snapshot: Snapshot, impact: Impact, is_upstream: bool = False) -> Highlight:
    marks = {impact.target: Mark("", "accent")}
    for step in impact.steps:
        reason, via = step.reasons[0], step.vias[0]
        inherited = ""
        if via and via in snapshot:
            inherited = f" (via {snapshot.number_beside(via, step.id) or snapshot[via].short_id})"
        why = reason.detail + inherited if reason.adds_to_grade else " "
        word = f"{GRADE_GLYPHS[step.grade]} {step.grade}"
        marks[step.id] = Mark(word, ROLES[step.grade], why, is_minor=not step.is_affected)
    kind = "Upstream" if is_upstream else "Impact"
    title = f"{kind} of {_name_of(snapshot, impact.target)}: {impact.sentence()}"
    graded = {step.id: step for step in impact.steps}
    return Highlight(title, marks, impact.target, (), graded, is_upstream, is_impact=True)


def of_short_answer(snapshot: Snapshot, impact: Impact) -> Highlight:
    """Mark only the changes that rest on a step, and the steps that carried it out."""
    summary, marks = impact.summary(), {impact.target: Mark("", "accent")}
    for row in summary.step_rows():
        if row.step and row.grade:
            word = f"{GRADE_GLYPHS[row.grade]} {row.grade}"
            marks.setdefault(row.step, Mark(word, ROLES[row.grade], row.note))
    title = f"Impact of {_name_of(snapshot, impact.target)}: {summary.sentence()}"
    graded = {step.id: step for step in impact.affected if step.id in marks}
    return Highlight(title, marks, impact.target, graded=graded, is_impact=True, short=impact)


def _name_of(snapshot: Snapshot, node_id: str) -> str:
    node = snapshot.get(node_id)
    if node is None:
        return ""
    number = snapshot.number(node_id) if node.run else None
    return f"step {number}" if number else one_line(node.label, 24)
