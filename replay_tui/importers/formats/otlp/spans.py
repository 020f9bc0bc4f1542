"""OTLP's JSON encoding, as plain spans."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.reading.fields import dig, first_text, objects_at, text_at, time_at

_BASE64_ID = re.compile(r"[A-Za-z0-9+/]{11}=|[A-Za-z0-9+/]{22}==")


@dataclass(frozen=True)
class Span:
    trace: str
    id: str
    parent: str
    name: str
    service: str
    start: datetime | None
    end: datetime | None
    attributes: Json
    raw: Json

    @property
    def has_failed(self) -> bool:
        is_error = dig(self.raw, "status", "code") in (2, "2", "STATUS_CODE_ERROR", "ERROR")
        return is_error or bool(self.text("error.type"))

    def first(self, *names: str) -> Any:
        values = (self.attributes.get(name) for name in names)
        return next((value for value in values if value not in (None, "")), None)

    def text(self, *names: str) -> str:
        return first_text(self.attributes, *names)

    def events(self) -> list[tuple[str, Json]]:
        return [(text_at(e, "name"), _attributes(e)) for e in objects_at(self.raw, "events")]


def resources_in(export: Json) -> list[Json]:
    """List an export's resources, each of which holds one service's spans.

    Tempo calls them batches, and its API and Jaeger's wrap the export.
    """
    export = next(
        (export[n] for n in ("trace", "result") if isinstance(export.get(n), dict)), export
    )
    return _listed(export, "resourceSpans", "resource_spans", "batches")


def scopes_in(resource: Json) -> list[Json]:
    return _listed(resource, "scopeSpans", "scope_spans", "instrumentationLibrarySpans")


def spans_in(export: Json) -> Iterator[Span]:
    for resource in resources_in(export):
        service = text_at(_attributes(resource.get("resource")), "service.name")
        for raw in (span for scope in scopes_in(resource) for span in objects_at(scope, "spans")):
            yield Span(
                trace=_id(raw, "traceId", "trace_id"),
                id=_id(raw, "spanId", "span_id"),
                parent=_id(raw, "parentSpanId", "parent_span_id"),
                name=text_at(raw, "name"),
                service="" if service.startswith("unknown_service") else service,
                start=time_at(raw, "startTimeUnixNano") or time_at(raw, "start_time_unix_nano"),
                end=time_at(raw, "endTimeUnixNano") or time_at(raw, "end_time_unix_nano"),
                attributes=_attributes(raw),
                raw=raw,
            )


def _listed(holder: Json, *names: str) -> list[Json]:
    return [item for name in names for item in objects_at(holder, name)]


def _id(span: Json, *names: str) -> str:
    """Read an id as hexadecimal, as the specification has it. Protobuf's JSON writes base64."""
    text = first_text(span, *names)
    return base64.b64decode(text).hex() if _BASE64_ID.fullmatch(text) else text.lower()


def _attributes(holder: Any, name: str = "attributes") -> Json:
    if isinstance(plain := dig(holder, name), dict):
        return plain
    return {text_at(pair, "key"): _value(pair.get("value")) for pair in objects_at(holder, name)}


def _value(typed: Any) -> Any:
    if not isinstance(typed, dict):
        return typed
    kind, value = next(iter(typed.items()), ("", None))
    if kind.startswith("array"):
        return [_value(item) for item in objects_at(value, "values")]
    return _attributes(value, "values") if kind.startswith("kvlist") else value
