"""An HTTP server that names the tests which mention a changed module, in the folder that it starts in."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

DOCUMENT = """
openapi: 3.1.0
paths:
  /affected-tests:
    get:
      parameters:
        - {name: files, in: query, required: true, schema: {type: array}}
"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        stems = [Path(path).stem for path in parse_qs(url.query).get("files", [])]
        tests = [str(test) for test in Path().glob("tests/*.py") if any(s in test.read_text() for s in stems)]
        body = {"/openapi.yaml": DOCUMENT, "/affected-tests": json.dumps({"tests": tests})}.get(url.path)
        is_let_in = self.headers["X-Key"] == "sesame-1234"
        self.send_response(401 if not is_let_in else 200 if body else 404)
        self.end_headers()
        self.wfile.write((body or "").encode() * is_let_in)


HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
