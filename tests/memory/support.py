from tests.support import git


def event(audit="A", kind="observation", **fields):
    return {"audit_id": audit, "event_type": kind, **fields}


def check(command, exit_code=1):
    return {"command": command, "exit_code": exit_code}


def commit(root, **files):
    git("init", "-q")
    for name, content in files.items():
        (root / name).write_text(content)
    git("add", "-A")
    git("commit", "-qm", "change", "--allow-empty")
    return git("rev-parse", "HEAD").strip()
