"""How two cases are alike, and how they differ."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from replay_tui.core.base.jsontext import Json, as_text
from replay_tui.core.base.normalization import normalize_message
from replay_tui.core.base.text import one_line
from replay_tui.memory.audits import Audit

_WORD = re.compile(r"[^\W\d_]{2,}")
_STOP_WORDS = frozenset(
    """the an of to in on at for and or is it was with not no by as be this that from failed times
    runs py src bash edit read run error""".split()  # noqa: SIM905
)
NAMED_FACTS = ("finding_code", "target_type", "journey")


@dataclass(frozen=True)
class Case:
    """What two problems are compared by.

    `facts` are single values by name, such as `error` or `environment.os`.
    """

    facts: dict[str, str] = field(default_factory=dict)
    files: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()
    step_ids: frozenset[str] = frozenset()

    def merged(self, other: "Case") -> "Case":
        return Case(
            self.facts | other.facts,
            self.files | other.files,
            self.words | other.words,
            self.step_ids | other.step_ids,
        )


def words_of(*texts: str) -> frozenset[str]:
    """Collect the words of the texts, in lower case, without stop words or a plural's s."""
    found = (
        word.removesuffix("s")
        for text in texts
        for word in _WORD.findall(text.lower())
        if word not in _STOP_WORDS
    )
    return frozenset(found)


def case_from(fields: Json, *texts: str, step_ids: Iterable[str] = ()) -> Case:
    """Build a case from an event's fields, or those that an event about some steps would have."""
    case, check = fields.get("case") or {}, fields.get("check") or {}
    facts = {name: fields.get(name) for name in NAMED_FACTS}
    facts |= {"command": case.get("command") or check.get("command"), "error": case.get("error")}
    facts |= {
        f"environment.{key}": value for key, value in (fields.get("environment") or {}).items()
    }
    facts["commit"] = (fields.get("source_identity") or {}).get("commit")
    stated = {name: as_text(value) for name, value in facts.items() if value not in (None, "")}
    files = frozenset(
        map(as_text, case["files"] if isinstance(case.get("files"), list | tuple) else ())
    )
    texts_of_facts = (
        stated.get(name, "") for name in ("finding_code", "journey", "command", "error")
    )
    return Case(stated, files, words_of(*texts, *texts_of_facts, *files), frozenset(step_ids))


def case_of(audit: Audit) -> Case:
    """Merge an audit's events into one case.

    Of each fact the latest value counts, but of the commit the first.
    """
    case, commits = Case(), []
    for event in audit.claims:
        if event.subject_kind not in ("triage", "replay", "outcome"):
            texts = (event.summary, *event.competing_explanations)
            own = case_from(event.to_json(), *texts, step_ids=event.trace_refs)
            case = case.merged(own)
            if "commit" in own.facts:
                commits.append(own.facts["commit"])
    return case.merged(Case({"commit": commits[0]} if commits else {}, words=words_of(audit.title)))


@dataclass(frozen=True)
class Similarity:
    is_exact: bool
    score: float
    reasons: list[str]


def similarity(now: Case, then: Case) -> Similarity:
    """Score how alike two cases are, and give the reasons.

    It depends on these two cases alone, so no other audit can move an audit's score.
    """

    def is_same(name: str) -> bool:
        ours, theirs = now.facts.get(name), then.facts.get(name)
        if ours is None or theirs is None:
            return False
        if name == "error":
            return normalize_message(ours) == normalize_message(theirs)
        return ours == theirs

    same = [name for name in ("finding_code", "error", "command", "journey") if is_same(name)]
    files, words = sorted(now.files & then.files), sorted(now.words & then.words)
    reasons = ["it is about the same step"] if now.step_ids & then.step_ids else []
    reasons += [
        f"the same {name.replace('_', ' ')}: {one_line(then.facts[name], 80)}" for name in same
    ]
    reasons += [f"the same file: {path}" for path in files[:2]]
    # The cosine similarity of the two sets of words.
    share = len(words) / (len(now.words) * len(then.words)) ** 0.5 if words else 0.0
    if words and not reasons and (len(words) > 1 or len(now.words) <= 3):
        reasons.append(f"similar text: {', '.join(words[:6])}")
    is_exact = "finding_code" in same or "error" in same
    score = len(same) + (0.5 if files else 0) + share
    return Similarity(is_exact, round(score, 9), reasons)


def differences(now: Case, then: Case) -> Iterator[str]:
    """Describe each fact in which the present case differs from the earlier one."""
    for name in sorted({*now.facts, *then.facts}):
        ours, theirs = (
            one_line(case.facts.get(name, ""), 12 if name == "commit" else 120)
            for case in (now, then)
        )
        if now.facts.get(name) == then.facts.get(name) or (
            name == "commit" and not (ours and theirs)
        ):
            continue
        if ours or name.startswith("environment."):
            yield f"{name}: then {theirs or 'not recorded'}, now {ours or 'not known'}"
    if now.files and now.files != then.files:
        yield (
            f"files: then {', '.join(sorted(then.files)) or 'none'}, now "
            f"{', '.join(sorted(now.files))}"
        )
