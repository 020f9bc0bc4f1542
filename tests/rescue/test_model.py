"""What is sent to the model, and replies that are no ordinary answer."""

import pytest

from tests.rescue.support import RIGHT, Stopped, call, write

PROVIDERS = pytest.mark.parametrize("provider", ["openai", "anthropic"])


@pytest.mark.parametrize(
    ("name", "settings", "sent"),
    [("anthropic:claude-sonnet-5-5", {}, "none"), ("openai:m", {"agent_temperature": 0}, 0)],
)
def test_a_temperature_is_sent_only_if_it_is_set(repository, model, rescue, name, settings, sent):
    repository(model=name, **settings)
    rescue()
    assert [request.get("temperature", "none") for request in model.requests] == [sent]


@PROVIDERS
def test_a_refusal_ends_the_rescue_at_once(repository, model, rescue, provider):
    repository(model=f"{provider}:m", max_iterations=6)
    model.agent = [Stopped("refusal", "I will not.")]
    result = rescue()
    assert (result.outcome, len(model.requests)) == ("model_error", 1)
    assert "refused: I will not." in result.reason


@PROVIDERS
def test_a_cut_off_reply_is_not_acted_on_and_is_asked_for_again(
    repository, model, rescue, project, provider
):
    repository(model=f"{provider}:m", max_iterations=6)
    cut_off = Stopped("length", write(RIGHT[:20]))
    model.agent = [cut_off, call("open_file", path="calc.py"), cut_off]
    result = rescue()
    assert (result.outcome, "cut off" in result.reason) == ("model_error", True)
    assert ["cut off" in str(each) for each in model.requests] == [False, True, False, True, True]
    assert [node.tool for node in project.nodes() if node.tool] == ["run_tests", "open_file"]


@pytest.mark.parametrize(
    ("provider", "overflow"),
    [
        ("anthropic", "prompt is too long: 9 tokens > 8 maximum"),
        ("openai", "the request exceeds the available context size, try increasing it"),
    ],
)
def test_old_turns_are_cleared_when_the_context_overflows(
    repository, model, rescue, provider, overflow
):
    notes = {f"{n}.txt": f"note {n}\n" * 1000 for n in range(4)}
    repository(notes, model=f"{provider}:m")
    model.window, model.overflow = 25_000, overflow
    model.agent = [write("#" * 12_000), *(call("open_file", path=path) for path in notes)]
    model.agent += [write(RIGHT), "Done."]
    assert rescue().outcome == "fixed"
    last = str(model.requests[-2])
    assert [text in last for text in ("test_add", "####", "note 0")] == [True, False, False]
    assert all(f"note {n}" in str(model.requests) for n in range(4))


def test_a_task_that_never_fits_is_reported_as_that(repository, model, rescue):
    repository(max_iterations=6)
    model.window = 100
    result = rescue()
    assert (result.outcome, len(model.requests)) == ("model_error", 1)
    assert "context window is too small" in result.reason
