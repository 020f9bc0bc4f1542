"""`review`: tracing each hunk of a diff to its steps, its request and its check."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from replay_tui.blame.lines import Blamer, FileVersion
from replay_tui.blame.review.checks import CheckAfter, LaterChecks
from replay_tui.blame.review.results import Request, Review, ReviewedFile, ReviewedHunk
from replay_tui.blame.review.steps import HunkSteps, WholeDiff
from replay_tui.core.base.errors import InputError
from replay_tui.core.graph.runs import is_fork, starting_call
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.diffs import FileDiff, read_diff
from replay_tui.core.repository.ranges import resolve_range
from replay_tui.core.store.detail import load_spoken
from replay_tui.history.step_context import origins_of, prompt_of

_GIT_PROCESSES = 4


class Reviewer:
    """Reviews one range. The result has no findings yet, since those are the loop's."""

    def __init__(self, blamer: Blamer, checks: LaterChecks, range_text: str | None) -> None:
        self._blamer, self._checks, self._graph = blamer, checks, blamer.actions.graph
        repository = blamer.require_repository()
        self._span = resolve_range(repository, range_text)
        self.diffs = read_diff(repository, self._span)
        self._whole = WholeDiff(blamer, self._span, self.diffs)
        self._lines_by_step: Counter[str] = Counter()

    def review(self, title_of: Callable[[str], str], on_step: Callable[[], None]) -> Review:
        files, notes = [], list[str]()
        # `git blame` takes most of the time, so it works ahead on the next files.
        pool = ThreadPoolExecutor(_GIT_PROCESSES)
        try:
            for diff, version in zip(self.diffs, pool.map(self._read, self.diffs), strict=True):
                on_step()
                files.append(self._file(diff, version))
                notes += version.notes
        finally:
            pool.shutdown(cancel_futures=True)
        steps = sorted(self._lines_by_step, key=self._graph.moment)
        checks = (hunk.check_step for file in files for hunk in file.hunks if hunk.check_step)
        named = dict.fromkeys([*steps, *checks])
        return Review(
            range=self._span.name,
            base=self._span.base,
            rev=self._span.head,
            files=tuple(files),
            steps=origins_of(self._graph, self._blamer.actions.evidence, named),
            requests=tuple(sorted(self._requests(steps, title_of), key=lambda each: -each.lines)),
            notes=tuple(dict.fromkeys(notes)),
        )

    def _read(self, diff: FileDiff) -> FileVersion:
        if not any(hunk.added for hunk in diff.hunks):
            return FileVersion(diff.path, [], [])
        try:
            return self._blamer.read(diff.path, self._span.head)
        except InputError as error:
            return FileVersion(diff.path, [], [], (error.message,))

    def _file(self, diff: FileDiff, version: FileVersion) -> ReviewedFile:
        added = {number - 1 for hunk in diff.hunks for number in hunk.new_lines}
        version = version._replace(wanted=added)
        lines = self._blamer.lines_of(version, self._whole.may_involve) if version.lines else []
        tracer = HunkSteps(self._blamer, self._whole, diff, lines)
        hunks, attributed = [], 0
        for hunk in diff.hunks:
            counts = tracer.of(hunk)
            self._lines_by_step.update(counts)
            attributed += counts.total() if hunk.added else 0
            steps = tuple(sorted(counts, key=self._graph.moment))
            check = self._checks.after(steps[-1], diff.path) if steps else CheckAfter()
            end = hunk.new_lines.stop - 1
            own = reversed(lines[hunk.new_start - 1 : end])
            firsts = {line.step: line.line for line in own if line.step and line.step in counts}
            fields = hunk.new_start, end, hunk.removed, steps, *check, firsts, hunk.old_start
            hunks.append(ReviewedHunk(*fields))
        return ReviewedFile(
            path=diff.path,
            old_path=diff.old_path,
            is_deleted=diff.new_path is None,
            is_binary=diff.is_binary,
            hunks=tuple(hunks),
            attributed=attributed,
        )

    def _requests(self, steps: list[str], title_of: Callable[[str], str]) -> Iterator[Request]:
        answers: dict[tuple[str, str | None], list[str]] = defaultdict(list)
        for step_id in steps:
            step = self._in_main_run(self._graph[step_id])
            prompt = prompt_of(self._graph, step)
            answers[step.run, prompt.id if prompt else None].append(step_id)
        for (run, prompt_id), ids in answers.items():
            lines = sum(self._lines_by_step[step_id] for step_id in ids)
            title, text = title_of(run) if run else "", self._words(prompt_id) if prompt_id else ""
            yield Request(prompt_id, run, title, text, tuple(ids), lines)

    def _words(self, prompt_id: str) -> str:
        prompt = self._graph[prompt_id]
        return load_spoken(self._blamer.actions.evidence, [prompt])[0] or prompt.label

    def _in_main_run(self, step: Node) -> Node:
        """Go from a sub-agent's step to the call that started it, in the run of a person."""
        seen = set()
        while step.run and step.run not in seen and not is_fork(self._graph, step.run):
            seen.add(step.run)
            step = self._graph[starting_call(self._graph, step.run) or step.id]
        return step
