"""`review`: tracing each hunk of a diff to its steps, its prompt and its check."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from replay_tui.blame.lines import Blamer
from replay_tui.blame.prompts import step_in_top_run
from replay_tui.blame.review.checks import CheckAfter, LaterChecks
from replay_tui.blame.review.hunk_steps import DiffScope, HunkSteps
from replay_tui.blame.review.results import Request, Review, ReviewedFile, ReviewedHunk
from replay_tui.blame.versions import FileVersion
from replay_tui.core.base.errors import InputError
from replay_tui.core.graph.runs import prompt_of
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.diffs import FileDiff, read_diff
from replay_tui.core.repository.git import MOST_GIT_PROCESSES
from replay_tui.core.repository.ranges import resolve_range
from replay_tui.history.step_context import origins_of, prompt_text


class Reviewer:
    """Reviews one range. The API adds the findings, since blame may not import the analyzers."""

    def __init__(self, blamer: Blamer, checks: LaterChecks, range_text: str | None) -> None:
        self._blamer, self._checks, self._graph = blamer, checks, blamer.graph
        repository = blamer.require_repository()
        self._span = resolve_range(repository, range_text)
        self.diffs = read_diff(repository, self._span)
        self._scope = DiffScope(blamer, self._span, self.diffs)
        self._lines_by_step: Counter[str] = Counter()

    def review(self, title_of: Callable[[str], str], on_step: Callable[[], None]) -> Review:
        files, notes = [], list[str]()
        # `git blame` takes most of the time, so it works ahead on the next files.
        pool = ThreadPoolExecutor(MOST_GIT_PROCESSES)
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
        lines = self._blamer.lines_of(version, self._scope.may_involve) if version.lines else []
        tracer = HunkSteps(self._blamer, self._scope, diff, lines)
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
            hunks.append(
                ReviewedHunk(
                    start=hunk.new_start,
                    end=end,
                    removed=hunk.removed,
                    steps=steps,
                    check=check.check,
                    check_step=check.step,
                    is_tested=check.is_tested,
                    first_lines=firsts,
                    old_start=hunk.old_start,
                )
            )
        return ReviewedFile(
            path=diff.path,
            old_path=diff.old_path,
            is_deleted=diff.new_path is None,
            is_binary=diff.is_binary,
            hunks=tuple(hunks),
            attributed=attributed,
        )

    def _requests(self, steps: list[str], title_of: Callable[[str], str]) -> Iterator[Request]:
        """Group the steps by the prompt that led to them."""
        by_prompt: dict[tuple[str, Node | None], list[str]] = defaultdict(list)
        for step_id in steps:
            step = step_in_top_run(self._graph, self._graph[step_id])
            by_prompt[step.run, prompt_of(self._graph, step)].append(step_id)
        for (run, prompt), ids in by_prompt.items():
            yield Request(
                prompt=prompt.id if prompt else None,
                run=run,
                title=title_of(run) if run else "",
                text=prompt_text(self._blamer.actions.evidence, prompt),
                steps=tuple(ids),
                lines=sum(self._lines_by_step[step_id] for step_id in ids),
            )
