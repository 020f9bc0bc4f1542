"""One run of the agent.

LangChain would let several failures pass for an ordinary answer, so the middleware here makes each
of them explicit.
"""

from collections.abc import Callable
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from replay_tui.core.base.text import one_line
from replay_tui.rescue import prompts
from replay_tui.rescue.context import RepairContext
from replay_tui.rescue.replies import ContextTrimmer, ModelFailed, is_cut_off, refusal_in, tokens_of
from replay_tui.rescue.settings import Settings
from replay_tui.rescue.tools import Toolbox
from replay_tui.rescue.waiting import BackgroundCall

_MOST_MALFORMED_IN_A_ROW = 5
_MOST_CUT_OFF_IN_A_ROW = 3


class _OutOfSteps(Exception):
    pass


class _Supervisor(AgentMiddleware):
    """Limits the agent's steps, records them, and runs its tools on the thread that waits."""

    def __init__(
        self, context: RepairContext, toolbox: Toolbox, background: BackgroundCall, steps: int
    ) -> None:
        super().__init__()
        self._journal, self._toolbox, self._background = context.journal, toolbox, background
        self._steps_left, self._calls_left = steps, steps
        self.trimmer = ContextTrimmer(steps)
        self._malformed: dict[str, str] = {}
        self._malformed_in_a_row = 0

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> AIMessage:
        """Get a whole reply. One that was cut off is dropped, since its calls may be halves."""
        asked = request
        for _ in range(_MOST_CUT_OFF_IN_A_ROW):
            message = self._ask(asked, handler)
            if (refusal := refusal_in(message)) is not None:
                raise ModelFailed(f"it refused: {one_line(refusal, 300) or 'no reason was given'}")
            if not is_cut_off(message):
                return self._with_malformed_calls(message)
            asked = request.override(messages=[*request.messages, HumanMessage(prompts.CUT_OFF)])
        raise ModelFailed(
            f"{_MOST_CUT_OFF_IN_A_ROW} replies in a row were cut off at its limit of output"
        )

    def _ask(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> AIMessage:
        if not self._steps_left:
            raise _OutOfSteps
        self._steps_left -= 1
        calls = sum(isinstance(each, ToolMessage) for each in request.messages)
        message = self.trimmer.ask_until_it_fits(lambda: handler(request).result[0], calls)
        self._background.call_on_waiting_thread(
            lambda: self._journal.note_response(message.text, tokens_of(message))
        )
        return message

    def _with_malformed_calls(self, message: AIMessage) -> AIMessage:
        """Turn calls with unparsed arguments into ordinary ones, to be answered with an error.

        Otherwise the run would just end.
        """
        self._malformed_in_a_row = self._malformed_in_a_row + 1 if message.invalid_tool_calls else 0
        if self._malformed_in_a_row > _MOST_MALFORMED_IN_A_ROW:
            raise ModelFailed("it keeps calling tools with arguments that are not JSON")
        calls = [*message.tool_calls]
        for call in message.invalid_tool_calls:
            call_id = call["id"] or f"malformed_{self._steps_left}_{len(calls)}"
            self._malformed[call_id] = call["args"] or ""
            calls.append(
                {"type": "tool_call", "id": call_id, "name": call["name"] or "unknown", "args": {}}
            )
        for index, each in enumerate(calls):
            each["id"] = each["id"] or f"call_{self._steps_left}_{index}"
        return message.model_copy(update={"tool_calls": calls, "invalid_tool_calls": []})

    def wrap_tool_call(self, request: Any, handler: Any) -> ToolMessage:
        """Run one tool call. Calls are limited too, since one answer may hold any number."""
        if not self._calls_left:
            raise _OutOfSteps
        self._calls_left -= 1
        call = request.tool_call
        arguments = self._malformed.pop(call["id"], call["args"])
        answer, failed = self._background.call_on_waiting_thread(
            lambda: self._toolbox.call(call["name"], arguments)
        )
        return ToolMessage(answer, tool_call_id=call["id"], status="error" if failed else "success")


def run_agent(context: RepairContext, toolbox: Toolbox, settings: Settings, task: str) -> bool:
    """Run the agent on a task, and tell whether it ended by itself, within its limit of steps."""
    background, steps = BackgroundCall(context.deadline), settings.agent_max_steps
    supervisor = _Supervisor(context, toolbox, background, steps)
    agent = create_agent(
        context.model,
        list(toolbox.tools.values()),
        system_prompt=prompts.system_prompt(settings),
        middleware=[supervisor, supervisor.trimmer.middleware],
    )
    try:
        background.run(
            lambda: agent.invoke(
                {"messages": [{"role": "user", "content": task}]},
                {"recursion_limit": 4 * steps + 10, "max_concurrency": 1},
            )
        )
    except _OutOfSteps:
        return False
    finally:
        context.journal.record_last_message()
    return True
