"""Sessions with the records that `ScriptedRun` does not write."""

from replay_tui.core.base.times import format_time
from replay_tui.sample.scripted import ScriptedRun
from tests.support import START


class Session(ScriptedRun):
    def __init__(self, name="one"):
        super().__init__(name, START, {})

    def amend(self, **fields):
        self.records[-1].update(fields)

    def amend_message(self, **fields):
        self.records[-1]["message"].update(fields)

    def answer(self, text):
        self.say(text)
        self.amend_message(stop_reason="end_turn")

    def other(self, kind, **fields):
        """Add a record that has its place in the conversation, but no message."""
        self.prompt("")
        del self.records[-1]["message"]
        self.amend(type=kind, **fields)

    def attach(self, kind, **fields):
        self.other("attachment", attachment={"type": kind, **fields})

    def queue(self, operation, content=None):
        record = {"type": "queue-operation", "operation": operation, "sessionId": self.id}
        record["timestamp"] = format_time(self._time)
        self.records.append(record | ({"content": content} if content else {}))

    def background(self, command, task):
        call = self.call("Bash", {"command": command, "run_in_background": True})
        output = f"Command running in background with ID: {task}. Output goes to /tmp/{task}"
        self.result(call, output, facts={"stdout": "", "backgroundTaskId": task})
        return call

    def split(self):
        """Give the session's own records and its sub-agents'."""
        side = [record for record in self.records if record.get("isSidechain")]
        return [record for record in self.records if record not in side], side

    def with_progress(self):
        """Give the session with its sub-agents' records as progress records, which lack words."""
        records, call = [], None
        for record in self.records:
            content = record["message"]["content"]
            if not record.get("isSidechain"):
                records.append(record)
                call = content[-1].get("id") if record["type"] == "assistant" else call
            elif record["type"] == "user":
                records.append(progress(record, call))
            elif calls := [block for block in content if block["type"] == "tool_use"]:
                abridged = record | {"message": record["message"] | {"content": calls}}
                records.append(progress(abridged, call))
        return records


def progress(record, call):
    inner = {name: record[name] for name in ("type", "uuid", "timestamp", "message")}
    return {name: record[name] for name in ("sessionId", "cwd", "timestamp")} | {
        "type": "progress",
        "uuid": f"progress-{record['uuid']}",
        "parentUuid": None,
        "parentToolUseID": call,
        "data": {"type": "agent_progress", "agentId": record["agentId"], "message": inner},
    }


def notification(task, status, summary):
    tags = {"task-id": task, "status": status, "summary": summary}
    lines = (f"<{tag}>{text}</{tag}>\n" for tag, text in tags.items())
    return f"<task-notification>\n{''.join(lines)}</task-notification>"


def answers(project):
    """What a user can learn of the steps and the runs, for comparing two projects."""
    steps = {
        node.id: (
            (node.label, node.kind, node.status, project.detail(node.id).said),
            sorted(project.show(node.id).downstream),
        )
        for node in project.nodes()
    }
    runs = {run.id: (run.title, run.parent, run.steps, run.tokens) for run in project.runs()}
    return steps, runs
