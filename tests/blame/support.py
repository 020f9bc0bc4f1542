import os
from unittest.mock import patch

from tests.support import day, git, import_session, session

CART = """\
def total(items):
    subtotal = sum(item.price for item in items)
    return subtotal
"""
RATE = """\
def coupon_rate(code):
    if code not in KNOWN_COUPONS:
        return 0
    return KNOWN_COUPONS[code].percent / 100
"""


class Team:
    """A repository in which agents and people take turns, a day for each."""

    def __init__(self, project, transform=lambda run: run):
        self.project, self.root, self._transform = project, project.root, transform
        self._day, self._names = 0, {}
        git("init", "--quiet", "--initial-branch=main")

    def agent(self, name, work):
        """Import a run that `work` scripts on today's files, and keep the files it leaves."""
        self._day += 1
        run = session(name, day(self._day))
        run.files.update(self._files())
        run.prompt(f"Do the {name} work")
        for path in list(run.files):
            run.read(path)
        work(run)
        import_session(self.project, self._transform(run))
        self._names[run.id] = name
        for path, content in run.files.items():
            self.write(path, content)
        return run

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode())

    def replace(self, path, old, new):
        content = (self.root / path).read_text()
        assert old in content
        self.write(path, content.replace(old, new))

    def commit(self, message="Work", *options):
        self._day += 1
        at = day(self._day).isoformat()
        git("add", "--all", "--", ".", ":!.nooa")
        with patch.dict(os.environ, GIT_AUTHOR_DATE=at, GIT_COMMITTER_DATE=at):
            git("commit", "--quiet", "--message", message, *options)
        return git("rev-parse", "HEAD").strip()

    def name_of(self, step):
        return step and self._names[self.project.show(step).node.run]

    def writers(self, place, rev=None):
        """For each line: the name of its run, with the match unless that is exact; or None."""
        lines = self.project.blame_lines(place, rev=rev).lines
        named = ((self.name_of(line.step), line.match) for line in lines)
        return [name if match in ("exact", None) else f"{name} {match}" for name, match in named]

    def _files(self):
        paths = (path for path in self.root.rglob("*.py") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_text() for path in paths}


def started(project, transform=lambda run: run):
    """A team in which a person has committed `cart.py`."""
    team = Team(project, transform)
    team.write("cart.py", CART)
    team.commit("Start")
    return team


def add_rate(run):
    run.edit("cart.py", "def total(", RATE + "\n\ndef total(", why="The total needs a rate.")


def overwrite(run, path, content, *, records_the_file):
    """Script a Write of a file that exists."""
    whole_path = f"{run.records[0]['cwd']}/{path}"
    call = run.call("Write", {"file_path": whole_path, "content": content})
    facts = {"type": "update", "filePath": whole_path, "originalFile": run.files[path]}
    run.result(call, "The file has been updated.", facts=facts if records_the_file else None)
    run.files[path] = content
