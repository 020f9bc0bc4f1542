from base64 import b64encode

from tests.importers.formats.examples import export, gemini_tool_span, span, tool_span
from tests.importers.formats.support import load, outcomes, story


def test_spans_count_once_in_order_of_time_with_or_without_a_parent(project):
    raised = {"name": "exception", "attributes": {"exception.message": "No such order"}}
    status = {"code": "STATUS_CODE_ERROR"}
    failed = tool_span(2, "find", {}, "", status=status, events=[raised])
    load(project, export(tool_span(3, "ship", {}, "", parent=99), failed, failed))
    assert outcomes(project) == [("find: No such order", "error"), ("ship", "ok")]


def test_openinference_spans_give_the_question_the_calls_and_the_answer(project):
    kind = "openinference.span.kind"
    usage = {"llm.token_count.prompt": 90, "llm.token_count.completion": 10}
    answer = {"llm.output_messages.0.message.content": "Two."}
    spans = [
        span(1, {kind: "AGENT", "input.value": '{"input": "How many?"}'}),
        span(2, {kind: "RETRIEVER", "input.value": "orders"}),
        span(3, {kind: "TOOL", "tool.name": "count", "input.value": "orders", "output.value": "2"}),
        span(4, {kind: "LLM", **usage, **answer}),
        span(5, {kind: "LLM", **usage, **answer}, parent=4),
    ]
    load(project, {"batches": [{"instrumentationLibrarySpans": [{"spans": spans}]}]})
    assert story(project) == [
        ("prompt", "How many?"),
        ("other", "count orders"),
        ("message", "Two."),
    ]
    assert project.runs()[0].tokens == 100


def test_a_prompt_in_a_span_of_an_unknown_operation_costs_a_warning(project):
    asked = '[{"role": "user", "parts": [{"type": "text", "content": "How many?"}]}]'
    unknown = span(2, {"gen_ai.operation.name": "respond", "gen_ai.input.messages": asked})
    (warning,) = load(project, export(unknown, tool_span(3, "count", {}, "2"))).warnings
    assert "holds a prompt" in warning.message


def test_ids_in_base64_name_the_same_spans(project):
    call = tool_span(2, "find", {}, "")
    load(project, export(call))
    ids = {key: b64encode(bytes.fromhex(call[key])).decode() for key in ("traceId", "spanId")}
    assert load(project, export(call | ids)).steps == 0


def test_a_trace_of_something_else_is_reported(project):
    report = load(project, export(span(1, {"http.route": "/cart"})))
    assert report.steps == 0
    assert report.warnings[0].message == "Skipped 1 trace with no agent, model or tool span."


def test_a_span_of_gemini_cli_that_was_cut_has_its_call_and_no_outcome(project):
    output = "Output: " + "x" * 20_000 + "\nExit Code: 1\nProcess Group PGID: 7"
    load(project, gemini_tool_span(1, "run_shell_command", {"command": "./long"}, output))
    assert outcomes(project) == [("./long", "unknown")]
