"""A stand-in for your service, to try the settings on: python3 stand_in.py"""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        context = query["context"]
        answer = context if self.path == "/new/ask" else context.split(". ")[0]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"answer": answer}).encode())


ThreadingHTTPServer(("127.0.0.1", 8000), Handler).serve_forever()
