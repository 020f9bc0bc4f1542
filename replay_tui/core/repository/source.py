"""Identifying the source that an event is about: a commit, and the changes on top of it."""

from pathlib import Path

from replay_tui.core.base import limits
from replay_tui.core.base.jsontext import Json
from replay_tui.core.repository.git import NOT_THE_STORE, commit_named, tracked_changes
from replay_tui.core.store.evidence import EvidenceWriter, reference_to
from replay_tui.core.store.store import Store

_FILES_WITHOUT_A_FILTER = ("--", ":(top,attr:!filter)**", ":(top,attr:-filter)**", NOT_THE_STORE)


def identify_source(store: Store, keep_changes: bool) -> Json:
    """Give an event's field `source_identity`. Needs the store's lock."""
    with EvidenceWriter(store.evidence_path) as evidence:
        identity = source_identity(store.root, evidence if keep_changes else None)
        evidence.commit()
    return {"source_identity": identity}


def source_identity(root: Path, evidence: EvidenceWriter | None = None) -> Json:
    """Identify the commit and the changes to tracked files, which `evidence` keeps as a patch.

    Untracked files are left out: they are where people keep what must not be passed on. So are
    files with a filter, as for LFS or git-crypt: to compare them, git would run the filter.
    """
    commit = commit_named(root, "HEAD")
    changes = tracked_changes(root, _FILES_WITHOUT_A_FILTER) if commit else b""
    identity: Json = {"commit": commit, "dirty": bool(changes)}
    if changes:
        identity["changes"] = reference_to(changes)
        if evidence is not None and len(changes) < limits.BODY_BYTES:
            identity["patch"] = evidence.put_attachment(changes)
    return identity
