import json
import subprocess
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.support import COMMAND, NOW


class Served:
    """A `serve` process, and a client of it."""

    def __init__(self, process):
        self.process = process
        vars(self).update(json.loads(process.stdout.readline()))
        self.address = urlsplit(self.url)

    def send(self, method, path, body=None, **headers):
        connection = HTTPConnection(self.address.hostname, self.address.port, timeout=120)
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        data = body if isinstance(body, bytes | None) else json.dumps(body)
        connection.request(method, f"/api/loop/{path}", data, headers)
        return connection

    def __call__(self, *request, **headers):
        return self.answer_on(self.send(*request, **headers))

    def answer_on(self, connection):
        with closing(connection):
            response = connection.getresponse()
            self.text = response.read().decode()
        return response.status, json.loads(self.text)


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(*arguments):
            command = [*COMMAND, "serve", "--now", NOW, *arguments]
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            stack.callback(process.kill)
            return Served(process)

        yield start
