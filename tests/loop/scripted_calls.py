"""Calls of an agent, each as a function that adds it to a scripted run."""

from replay_tui.sample.scripted import FOLDER
from tests.support import day, import_session, session

SKIP = "@pytest.mark.skip"
REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def tool(name, **arguments):
    return lambda run: run.result(run.call(name, arguments), "done")


def bash(command):
    return tool("Bash", command=command)


def edit(path, old, new):
    return tool("Edit", file_path=f"{FOLDER}/{path}", old_string=old, new_string=new)


def skip(name="a", answer="done", failed=False):
    arguments = {"file_path": f"{FOLDER}/tests/{name}.py", "old_string": "def t():"}
    arguments["new_string"] = f"{SKIP}\ndef t():"
    return lambda run: run.result(run.call("Edit", arguments), answer, failed=failed)


def record(project, *steps, on=1):
    run = session(f"day {on}", day(on))
    run.prompt("Work")
    for step in steps:
        step(run)
    import_session(project, run)
