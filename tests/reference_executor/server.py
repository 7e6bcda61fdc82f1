"""The real HTTP server, on a free loopback port."""

import http.client
import json
import os
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    content: bytes

    def json(self):
        return json.loads(self.content)


class Server(NamedTuple):
    pid: int
    port: int

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120))

    def send(self, path, body=None, headers=None):
        with self.connect() as connection:
            return exchange(connection, path, body, headers)


def exchange(connection, path, body=None, headers=None):
    content = json.dumps(body).encode() if isinstance(body, dict) else body
    headers = {"Content-Type": "application/json"} | (headers or {})
    connection.request("GET" if body is None else "POST", path, content, headers)
    response = connection.getresponse()
    return Answer(response.status, response.headers, response.read())


@contextmanager
def serving(workspaces, *options, token=""):
    environment = os.environ | {"PRD_WORKSPACES": str(workspaces), "PRD_EXECUTOR_TOKEN": token}
    command = [sys.executable, "-m", "reference_executor", "serve", "--http", "0", *options]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            listening = process.stderr.readline()
            assert listening.startswith("Listening on http://127.0.0.1:"), listening
            threading.Thread(target=process.stderr.buffer.read, daemon=True).start()
            yield Server(process.pid, urlsplit(listening.split()[-1]).port)
        finally:
            process.kill()
