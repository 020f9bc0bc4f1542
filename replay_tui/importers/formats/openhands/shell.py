"""What both versions of OpenHands share: one lasting shell, and how a result tells its outcome."""

from dataclasses import dataclass, replace

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.records import Result
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import integer_at, object_at, text_at, time_at


def details_of(event: Json) -> Json:
    return object_at(event, "observation") or object_at(event, "extras")


def working_folder(event: Json) -> str:
    return text_at(details_of(event), "metadata", "working_dir")


@dataclass
class ShellConversation(Conversation):
    folder: str = ""
    """Where the last command left the shell."""

    def answer(self, key: str, event: Json, text: str, *, is_error: bool) -> Result:
        call, details = self.unanswered.pop(key, None), details_of(event)
        self.folder = working_folder(event) or self.folder
        code = integer_at(details, "exit_code")
        code = integer_at(details, "metadata", "exit_code") if code is None else code
        if code == -1:
            # The command is still running, and only this says so.
            text += text_at(details, "metadata", "suffix")
        is_tool = call is not None and call.kind != "command"
        failed = is_error or bool(code) or (is_tool and text.startswith("ERROR:"))
        at = time_at(event, "timestamp")
        result = Result(
            run=self.run, key=key, failed=failed, output=text, exit_code=code, at=at, raw=event
        )
        if failed or not call or len(call.edits) != 1:
            return result
        return _with_file(result, call.edits[0], details)


def _with_file(result: Result, edit: Edit, details: Json) -> Result:
    before, after = details.get("old_content"), details.get("new_content")
    is_new = details.get("prev_exist") is False
    if is_new and edit.action == "replace" and (edit.old or edit.new):
        # Late 0.x versions call every file new, and give the edit's own strings as its contents.
        return result
    if isinstance(after, str) and not (edit.old or edit.new):
        # An undo, or a draft that another model worked in: only the result shows the change.
        edit = replace(edit, new=after, action="write")
        result = replace(result, edits=(edit,))
    if is_new and edit.action == "write":
        return replace(result, before={edit.path: None})
    if not is_new and isinstance(before, str):
        return replace(result, before={edit.path: before})
    return result
