"""Each format's example with what a run learns as it goes: titles, branches and token counts."""

from replay_tui.core.model.records import Usage
from tests.importers.formats import agents, examples
from tests.importers.formats.examples import TASK, at, export, span

# One response, as the formats whose input includes the cache give it, and as we keep it.
COUNTS = {
    "prompt_tokens": 1000,
    "completion_tokens": 20,
    "prompt_tokens_details": {"cached_tokens": 600, "cache_write_tokens": 300},
}
ONE = Usage(input=100, output=20, cache_read=600, cache_write=300)


def times(count, usage=ONE):
    return sum([usage] * count, Usage())


def claude_code():
    """Each block of a response is a line of its own, and only the last has the final output."""
    counts = {"input_tokens": 100, "cache_read_input_tokens": 600}
    counts |= {"cache_creation_input_tokens": 300}
    counts |= {"cache_creation": {"ephemeral_1h_input_tokens": 200}}
    records = []
    for number, record in enumerate(examples.claude_code()):
        record["gitBranch"] = "main" if number < 5 else "rounding"
        if record["type"] != "assistant":
            records.append(record)
            continue
        blocks = [{"type": "thinking", "thinking": "Hm."}, *record["message"]["content"]]
        for index, block in enumerate(blocks, 1):
            usage = counts | {"output_tokens": 20 if index == len(blocks) else index}
            message = {"id": f"msg_{number}", "model": "model-1", "usage": usage}
            line = {"uuid": f"{record['uuid']}-{index}", "message": message | {"content": [block]}}
            records.append(record | line)
    named = {"sessionId": records[0]["sessionId"]}
    records.insert(4, named | {"type": "ai-title", "aiTitle": "Look at the cart"})
    return [
        *records,
        named | {"type": "custom-title", "customTitle": "Rounding"},
        named | {"type": "custom-title", "customTitle": "Round it"},
        named | {"type": "ai-title", "aiTitle": "Cart totals"},
    ]


def codex():
    records = examples.codex()
    records[0]["payload"]["git"] = {"branch": "rounding", "commit_hash": "c0ffee"}
    last = {"input_tokens": 1000, "cached_input_tokens": 600, "cache_write_input_tokens": 300}
    info = {"last_token_usage": last | {"output_tokens": 20}}
    events = [
        {"type": "token_count", "info": info},
        {"type": "thread_name_updated", "thread_name": "Rounding"},
        {"type": "thread_name_updated", "thread_name": "Round it"},
    ]
    return records + examples.rollout(*(("event_msg", event) for event in events), start=50)


def gemini_cli():
    counts = {"tokens": {"input": 700, "cached": 600, "output": 15, "thoughts": 5}}
    records = [r | counts if r.get("type") == "gemini" else r for r in examples.gemini_cli()]
    return [*records, {"$set": {"summary": "Rounding"}}, {"$set": {"summary": "Round it"}}]


def atif():
    whole = examples.atif()
    whole["agent"]["extra"]["git"] = {"branch": "rounding", "commit_hash": "c0ffee"}
    for step in whole["steps"][2:]:
        step["metrics"] = COUNTS
    return [whole]


def swe_agent():
    totals = {"tokens_sent": 900, "tokens_received": 40}
    return [examples.swe_agent() | {"info": {"exit_status": "submitted", "model_stats": totals}}]


def mini_swe_agent():
    records = examples.mini_swe_agent()
    for number, record in enumerate(records):
        if record["role"] == "assistant":
            record["extra"] = {
                "response": {"id": f"r{number}", "model": "model-1", "usage": COUNTS}
            }
    return records


def openhands():
    events = [event | {"llm_response_id": event["id"][:2]} for event in examples.openhands()]
    counts = {"prompt_tokens": 1000, "completion_tokens": 20, "model": "model-1"}
    counts |= {"cache_read_tokens": 600, "cache_write_tokens": 300}
    usages = [counts | {"response_id": name} for name in ("e1", "e2", "e3")]
    stats = {"usage_to_metrics": {"agent": {"token_usages": usages}}}
    return [*events, {"agent": {"llm": {"model": "model-1"}}, "stats": stats}]


def otlp():
    """A framework's span, exported first, counts the tokens of the one inside it again."""
    counted = {
        "gen_ai.operation.name": "chat",
        "gen_ai.usage.input_tokens": 1000,
        "gen_ai.usage.output_tokens": 20,
        "gen_ai.usage.cache_read.input_tokens": 600,
        "gen_ai.usage.cache_creation.input_tokens": 300,
    }
    return [export(span(8, counted)), *examples.otlp(), export(span(9, counted, parent=8))]


def nova():
    start, *rest = examples.nova()
    return [start, *rest, {"ts": at(9), "event": "run_start", "data": {"model": "model-1"}}]


# For each format: its transcript, and then the title, model, branch and usage that it comes to.
def copilot_cli():
    records = agents.copilot_cli()
    records[0]["data"]["context"]["branch"] = "rounding"
    counts = {"inputTokens": 2000, "outputTokens": 40, "cacheReadTokens": 1200}
    total = {"requests": {"count": 2}, "usage": counts | {"cacheWriteTokens": 600}}
    shutdown = {"type": "session.shutdown", "data": {"modelMetrics": {"model-1": total}}}
    return [*records, shutdown | {"id": "last", "timestamp": at(30)}]


def copilot_chat():
    records = agents.copilot_chat()
    records[1]["v"][0]["modelId"] = "copilot/model-1"
    records[-1]["v"]["usage"] = {"promptTokens": 100, "completionTokens": 20}
    return [*records, {"kind": 1, "k": ["customTitle"], "v": "Round it"}]


def qwen_code():
    counts = {"promptTokenCount": 700, "cachedContentTokenCount": 600, "candidatesTokenCount": 20}
    return [r | {"gitBranch": "rounding", "usageMetadata": counts} for r in agents.qwen_code()]


LEARNING = {
    "opencode": (lambda: [agents.opencode()], TASK, "model-1", "", Usage(400, 40, 200)),
    "copilot-cli": (copilot_cli, TASK, "model-1", "rounding", times(2)),
    "copilot-chat": (copilot_chat, "Round it", "model-1", "", Usage(100, 20)),
    "cursor": (agents.cursor, TASK, "", "", None),
    "cline": (lambda: [agents.cline()], TASK, "model-1", "", Usage(400, 40)),
    "pi": (agents.pi, TASK, "model-1", "", Usage(400, 40, 200)),
    "qwen-code": (qwen_code, TASK, "model-1", "rounding", Usage(400, 80, 2400)),
    "claude-code": (
        claude_code,
        "Round it",
        "model-1",
        "rounding",
        times(5, Usage(100, 20, 600, 300, 200)),
    ),
    "codex": (codex, "Round it", "model-1", "rounding", ONE + Usage(400, 20, 500)),
    "gemini-cli": (gemini_cli, "Round it", "model-1", "", times(4, Usage(100, 20, 600))),
    "atif": (atif, TASK, "model-1", "rounding", times(4)),
    "swe-agent": (swe_agent, TASK, "", "", Usage(900, 40)),
    "mini-swe-agent": (mini_swe_agent, TASK, "model-1", "", times(4)),
    "openhands": (openhands, TASK, "model-1", "", times(3)),
    "otlp": (otlp, TASK, "model-1", "", ONE),
    "nova": (nova, "Fix the failing tests", "model-1", "", None),
}
