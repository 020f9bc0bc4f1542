"""A model on loopback that answers each request with the next step of a script."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace


@contextmanager
def scripted_model(answers):
    """Serve each answer, a list of server-sent events, in turn. Yields `url` and `requests`."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            events = answers[len(requests)]
            requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in events:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *arguments):
            """Keep the tests' output free of a line for each request."""

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", requests=requests)
        finally:
            server.shutdown()
