"""The loop's replay and adoption over HTTP, for programs on this machine."""

import json
import secrets
import socket
from collections.abc import Callable
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from replay_tui.api.errors import InputError, ReplayError
from replay_tui.api.project import Project
from replay_tui.api.results.loop import Report, setting_changes
from replay_tui.api.text import Json

_MOST_BODY_BYTES = 16 * 1024 * 1024


class LoopServer:
    """Listens on loopback from the moment that it is made, and answers once `run` is called."""

    def __init__(self, project: Project, port: int) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise ReplayError(f"Cannot listen on port {port}: {error.strerror}.") from None
        port = self._socket.getsockname()[1]
        self.url, self.token = f"http://127.0.0.1:{port}", secrets.token_urlsafe(32)
        self._loop = project.loop
        app = Starlette(
            routes=[
                Route("/api/loop/replay", self._replay, methods=["POST"]),
                Route("/api/loop/config", self._config, methods=["GET", "POST"]),
            ],
            middleware=[Middleware(_Gate, port=port, token=self.token)],
            exception_handlers={ReplayError: _on_error, HTTPException: _on_error},
        )
        self._server = uvicorn.Server(
            uvicorn.Config(app, log_level="warning", ws="none", lifespan="off")
        )

    def run(self) -> None:
        self._server.run([self._socket])

    async def _replay(self, request: Request) -> Response:
        body = await _body_of(request)
        if body.get("out") is not None:
            raise InputError("The server writes no file. Leave `out` out, and keep the answer.")

        def replay() -> Json:
            asked = self._loop.parse_request(body)
            return {"report": self._loop.replay(asked, on_step=self._stop_at_exit).to_json()}

        return await _answer(replay)

    async def _config(self, request: Request) -> Response:
        if request.method != "POST":
            return await _answer(lambda: {"policy": self._loop.policy().to_json()})
        body = await _body_of(request)
        return await _answer(lambda: self._adopt(body))

    def _adopt(self, body: Json) -> Json:
        match body:
            case {"report": dict(content), "by": str(by), **others} if not others:
                report = Report.from_json(content, "The report")
            case _:
                raise InputError("Give `report`, the object that a replay gave, and `by`, a name.")
        changes = setting_changes(report.incumbent.config, report.candidate.config)
        if any(change.setting == "command" for change in changes):
            raise InputError("A command cannot be set over HTTP. Adopt this with `loop adopt`.")
        return {"event": self._loop.adopt(report, by=by).to_json()}

    def _stop_at_exit(self) -> None:
        if self._server.should_exit:
            raise ReplayError("The server is stopping.", "replay.interrupted")


class _Gate:
    """Lets in only requests that have the token, and that no web page has sent."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
        self._origins = {None, *(f"http://{host}" for host in self._hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._refusal(Headers(scope=scope)) or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> Response | None:
        if (
            headers.get("host", "").lower() not in self._hosts
            or headers.get("origin") not in self._origins
        ):
            return _error(403, "server.forbidden", "The Host or the Origin is not this server.")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and secrets.compare_digest(token.encode(), self._token):
            return None
        message = "Send `Authorization: Bearer TOKEN`, with the token that `serve` printed."
        return _error(401, "server.unauthorized", message, {"WWW-Authenticate": "Bearer"})


async def _body_of(request: Request) -> Json:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MOST_BODY_BYTES:
            raise HTTPException(413, "The body is larger than 16 MiB.")
    try:
        content = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The body is not JSON: {error}.") from None
    if not isinstance(content, dict):
        raise InputError("The body must be a JSON object.")
    return content


async def _answer(work: Callable[[], Json]) -> Response:
    """Do the work on another thread, so that a long replay holds up no other request."""
    return _json(200, {"ok": True} | await run_in_threadpool(work))


def _on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _error(error.status_code, "replay.invalid_input", error.detail, error.headers)
    assert isinstance(error, ReplayError)
    is_bad_input = isinstance(error, InputError)
    status = 409 if error.code == "loop.stale_report" else 400 if is_bad_input else 500
    return _error(status, error.code, error.message)


def _error(status: int, code: str, message: str, headers: Any = None) -> Response:
    return _json(status, {"ok": False, "error": {"code": code, "message": message}}, headers)


def _json(status: int, content: Json, headers: Any = None) -> Response:
    # This is how `--json` writes it, to the byte.
    return Response(json.dumps(content), status, headers, "application/json")
