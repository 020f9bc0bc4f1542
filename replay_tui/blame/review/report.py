"""A review for a person to read, with what deserves their time first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from replay_tui.blame.ranges import format_range
from replay_tui.blame.review.ranking import HEADINGS, STATUS_GLYPHS
from replay_tui.blame.review.results import (
    Request,
    Review,
    ReviewedFile,
    ReviewedHunk,
    RunFinding,
    Status,
)
from replay_tui.core.base import markdown
from replay_tui.core.base.text import count_of
from replay_tui.history.runs.titles import title_from

_TAMPERING = "test_tampering"
_MOST_IN_MARKDOWN = 6
_MOST_PLACES = 4
_MOST_PROMPTS = 2
_MOST_STEPS = 3


class Item(NamedTuple):
    """One entry of a report. All of its text may be recorded text."""

    sign: str
    place: str
    """A file, with some of its lines. It may be empty."""
    text: str
    steps: Sequence[str] = ()
    """The short names of the steps to look at."""
    quotes: Sequence[str] = ()


class ReportSection(NamedTuple):
    title: str
    items: list[Item]


def headline(review: Review) -> list[str]:
    """Say how large the diff is, how much of it has a step, and how its checks went."""
    if not review.files:
        return ["Nothing has changed."]
    size = f"{count_of(len(review.files), 'file')}, +{review.added:,} −{review.removed:,}."
    runs = len({request.run for request in review.requests if request.run})
    written = f"{review.attributed:,} of {count_of(review.added, 'added line')}"
    where = f", in {count_of(runs, 'run')}" if runs else ""
    lines = [f"{size} Recorded steps wrote {written}{where}."]
    counts = Counter(file.status_of(hunk) for file in review.files for hunk in file.hunks)
    words = {"none": "had none", "untested": "only linted or built"}
    if tally := [f"{counts[c]:,} {words.get(c, c)}" for c in STATUS_GLYPHS if counts[c]]:
        lines.append(f"Hunks by the last check after their steps: {', '.join(tally)}.")
    return lines


def sections(review: Review) -> list[ReportSection]:
    """Give the parts of a report that have anything to say, the most pressing first."""
    parts = (
        _by_status(review, "failed"),
        ReportSection(HEADINGS["weakened"], list(_weakened(review))),
        _by_status(review, "none"),
        _by_status(review, "unknown"),
        _by_status(review, "untested"),
        ReportSection("Findings in these runs", _findings(review)),
        ReportSection("Prompts", _requests(review)),
        ReportSection("No recorded step", _without_steps(review)),
    )
    return [part for part in parts if part.items]


def traced_hunks(review: Review) -> ReportSection:
    """List every hunk that has a step, in the order of the diff."""
    items = []
    for file in review.files:
        for hunk in (hunk for hunk in file.hunks if hunk.steps):
            sign = STATUS_GLYPHS.get(file.status_of(hunk), "·")
            size, steps = f"+{hunk.added:,} −{len(hunk.removed):,}", _names(review, hunk.steps)
            items.append(Item(sign, _location(file, [hunk]), size, steps))
    return ReportSection("Hunks", items)


def as_markdown(review: Review) -> str:
    """Write the report for a pull request. Its length has a bound, whatever the diff's."""
    lines = [f"## Agents' work in {markdown.code(review.range)}", "", " ".join(headline(review))]
    for title, items in sections(review):
        lines += ["", f"### {title}", ""]
        lines += chain.from_iterable(map(_markdown_item, items[:_MOST_IN_MARKDOWN]))
        if rest := items[_MOST_IN_MARKDOWN:]:
            lines.append(f"- and {len(rest):,} more")
    for note in review.notes[:_MOST_PLACES]:
        lines += ["", markdown.escaped(note)]
    return "\n".join(lines) + "\n"


def _markdown_item(item: Item) -> Iterator[str]:
    place = f"{markdown.code(item.place)}: " if item.place else ""
    steps = f" ({', '.join(map(markdown.code, item.steps))})" if item.steps else ""
    yield f"- {place}{markdown.escaped(item.text, 160)}{steps}"
    yield from (f"  - {markdown.escaped(quote, 120)}" for quote in item.quotes)


def _by_status(review: Review, status: Status) -> ReportSection:
    """Give an item for each file with such hunks, largest first."""
    groups = [(f, [h for h in f.hunks if f.status_of(h) == status]) for f in review.files]
    items = []
    for file, hunks in sorted(groups, key=lambda group: -_size(group[1])):
        if hunks:
            checks = list(dict.fromkeys(hunk.check_step for hunk in hunks if hunk.check_step))
            text = review.steps[checks[0]].label if checks else "no check after its last edit"
            steps = checks or [hunk.steps[-1] for hunk in hunks]
            sign = STATUS_GLYPHS[status]
            items.append(Item(sign, _location(file, hunks), text, _names(review, steps)))
    return ReportSection(HEADINGS[status], items)


def _weakened(review: Review) -> Iterator[Item]:
    found = [finding for finding in review.findings if finding.analyzer == _TAMPERING]
    yield from (_finding(review, finding) for finding in found)
    for path, how in review.weakened_tests.items():
        if not any(finding.key == path for finding in found):
            yield Item("▲", path, how)


def _findings(review: Review) -> list[Item]:
    """List the findings above low severity, taking turns between analyzers so that each shows."""
    by_analyzer: dict[str, list[Item]] = defaultdict(list)
    for finding in review.notable_findings:
        if finding.analyzer != _TAMPERING:
            by_analyzer[finding.analyzer].append(_finding(review, finding))
    return list(filter(None, chain.from_iterable(zip_longest(*by_analyzer.values()))))


def _finding(review: Review, finding: RunFinding) -> Item:
    """Make a finding's item. It points to its last step in the diff, or else to its last step."""
    made = {step for request in review.requests for step in request.steps}
    steps = [step for step in finding.evidence if step in made] or finding.evidence
    return Item("▲", "", finding.summary, _names(review, steps[-1:]))


def _requests(review: Review) -> list[Item]:
    """Give an item for each run, with the prompts that led to most of its lines."""
    by_run: dict[str, list[Request]] = defaultdict(list)
    for request in review.requests:
        by_run[request.run].append(request)
    items = []
    for requests in sorted(by_run.values(), key=lambda each: -sum(r.lines for r in each)):
        first, lines = requests[0], count_of(sum(each.lines for each in requests), "line")
        asked = (title_from([each.text]) for each in requests[:_MOST_PROMPTS] if each.text)
        quotes = [text for text in dict.fromkeys(asked) if text != first.title]
        text = f"{lines}: {first.title}" if first.title else lines
        items.append(Item("›", "", text, _names(review, first.steps[:1]), quotes))
    return items


def _without_steps(review: Review) -> list[Item]:
    items = []
    for file in sorted(review.files, key=lambda file: file.attributed - file.added):
        hunks, lines = [hunk for hunk in file.hunks if not hunk.steps], file.added - file.attributed
        share = f"{lines:,} of {count_of(file.added, 'added line')}"
        if file.is_binary:
            items.append(Item("·", file.path, "not read as text"))
        elif hunks:
            text = share if lines else f"{count_of(_size(hunks), 'line')} removed"
            items.append(Item("·", _location(file, hunks), text))
        elif lines:
            items.append(Item("·", file.path, share))
    return items


def _size(hunks: Iterable[ReviewedHunk]) -> int:
    return sum(hunk.added or len(hunk.removed) for hunk in hunks)


def _location(file: ReviewedFile, hunks: list[ReviewedHunk]) -> str:
    if file.is_deleted:
        return f"{file.path} (deleted)"
    spans = [format_range(hunk.start, hunk.end) for hunk in hunks[:_MOST_PLACES]]
    return f"{file.path}:{','.join(spans)}{',…' if hunks[_MOST_PLACES:] else ''}"


def _names(review: Review, steps: Sequence[str]) -> list[str]:
    return [review.short_names[step] for step in dict.fromkeys(steps)][-_MOST_STEPS:]
