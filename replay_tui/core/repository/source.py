"""Identifying the source that an event is about: a commit, and the changes on top of it."""

from pathlib import Path

from replay_tui.core.base import limits
from replay_tui.core.base.jsontext import Json
from replay_tui.core.repository.git import commit_named, tracked_changes
from replay_tui.core.store.evidence import EvidenceWriter, reference_to
from replay_tui.core.store.store import Store


def identify_source(store: Store, keep_changes: bool) -> Json:
    """Give the fields that tell an event which source it is about. Needs the store's lock."""
    with EvidenceWriter(store.evidence_path) as evidence:
        identity = source_identity(store.root, evidence if keep_changes else None)
        evidence.commit()
    return {"source_identity": identity}


def source_identity(root: Path, evidence: EvidenceWriter | None = None) -> Json:
    """Identify the commit and the changes to tracked files, which `evidence` keeps as a patch.

    Untracked files are left out: they are where people keep what must not be passed on.
    """
    commit = commit_named(root, "HEAD")
    changes = tracked_changes(root) if commit else b""
    identity: Json = {"commit": commit, "dirty": bool(changes)}
    if changes:
        identity["changes"] = reference_to(changes)
        if evidence is not None and len(changes) < limits.BODY_BYTES:
            identity["patch"] = evidence.put_attachment(changes)
    return identity
