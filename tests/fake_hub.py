"""A stand-in for the model hub on loopback. It serves the files of one model, or fails to."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from core.catalog import GPT2
from core.loading import hub


class Handler(BaseHTTPRequestHandler):
    def refuse(self):
        """Send the first of the hub's planned refusals that fits this request, if one does."""
        for planned in self.server.refusals:
            part, status, headers = planned
            if part in f"{self.command} {self.path}":
                self.server.refusals.remove(planned)
                self.send_response(status)
                for name, value in (headers | {"Content-Length": "0"}).items():
                    self.send_header(name, value)
                self.end_headers()
                return True
        return False

    def do_HEAD(self):
        if self.refuse():
            return False
        name = self.path.rpartition("/")[2]
        self.file = self.server.folder / name
        found = self.file.is_file() and f"/{self.server.name}/" in self.path
        self.send_response(200 if found else 404)
        self.send_header("X-Repo-Commit", self.server.commit)
        self.send_header("ETag", hashlib.sha1(name.encode()).hexdigest())
        self.send_header("Content-Length", str(self.file.stat().st_size if found else 0))
        self.end_headers()
        return found

    def do_GET(self):
        if self.server.broken and self.server.resume.is_set():
            self.send_error(400)
        elif not self.path.startswith("/api/models/"):
            self.send_file()
        elif not self.refuse():
            files = [{"rfilename": file.name} for file in self.server.folder.iterdir()]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"id": self.server.name, "siblings": files}).encode())

    def send_file(self):
        if not self.do_HEAD():
            return
        with self.file.open("rb") as file:
            while chunk := file.read(2**20):
                if file.tell() > self.server.hold_at:
                    self.server.holding.set()
                    self.server.resume.wait(600)
                    if self.server.broken:
                        break
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


class FakeHub(ThreadingHTTPServer):
    """Serves `folder` as the model `name`; by default, GPT-2's real files.

    A download stops after `hold_at` bytes until `resume` is set, and is then cut if `broken`.
    Each of `refusals`, (part of "METHOD path", status, headers), answers one request.
    """

    commit = "c0ffee" * 6 + "c0de"

    def __init__(self, folder=None, name=GPT2.name, hold_at=10**8):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.name, self.hold_at = folder or hub.fetch_weights(GPT2.name), name, hold_at
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.broken, self.refusals = False, []
        self.holding, self.resume = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.broken = True
        self.resume.set()
        self.shutdown()
        self.server_close()
