"""The runs behind the `Entire-Checkpoint` trailers of commits."""

import json
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from replay_tui.core.repository.git import git
from replay_tui.core.repository.objects import CHECKPOINT_REFS, blobs_named, read_blobs


def runs_of_checkpoints(root: Path, checkpoints: Collection[str]) -> dict[str, set[str]]:
    """Give the ids of the runs in each checkpoint that this clone has. No transcript is read."""
    if not checkpoints:
        return {}
    tips = git(root, "for-each-ref", "--format=%(objectname)", *CHECKPOINT_REFS).split()
    runs = defaultdict(set)
    for _, content in read_blobs(root, blobs_named(root, tips, "metadata.json")):
        with suppress(ValueError, RecursionError, TypeError, KeyError):
            about = json.loads(content)
            if about["checkpoint_id"] in checkpoints:
                runs[about["checkpoint_id"]].add(about["session_id"])
    return runs
