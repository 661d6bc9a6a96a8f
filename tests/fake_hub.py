"""A stand-in for the model hub on loopback. It serves GPT-2's real files, or fails to."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from core.catalog import GPT2
from core.loading import hub


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.rpartition("/")[2]
        self.file = self.server.folder / name
        found = self.file.is_file() and f"/{GPT2.name}/" in self.path
        self.send_response(200 if found else 404)
        self.send_header("X-Repo-Commit", self.server.folder.name)
        self.send_header("ETag", hashlib.sha1(name.encode()).hexdigest())
        self.send_header("Content-Length", str(self.file.stat().st_size if found else 0))
        self.end_headers()
        return found

    def do_GET(self):
        if self.server.broken and self.server.resume.is_set():
            return self.send_error(400)
        if self.path.startswith("/api/models/"):
            files = [{"rfilename": file.name} for file in self.server.folder.iterdir()]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"id": GPT2.name, "siblings": files}).encode())
        elif self.do_HEAD():
            with self.file.open("rb") as file:
                while chunk := file.read(2**20):
                    if file.tell() > 10**8:  # hold the download here, then go on or cut it
                        self.server.resume.wait(60)
                        if self.server.broken:
                            break
                    self.wfile.write(chunk)
        return None

    def log_message(self, *_):
        pass


class FakeHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = hub.fetch_weights(GPT2.name)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.broken, self.resume = False, threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
