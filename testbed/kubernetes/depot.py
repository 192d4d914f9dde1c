"""The pod that holds a run's inputs and results, so that they outlive the other pods: ROOT TOKEN_FILE PORT [IDLE_S]."""

import hmac
import json
import os
import signal
import socket
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import inf
from pathlib import Path
from time import monotonic
from urllib.parse import unquote

from testbed.errors import RunError
from testbed.kubernetes.transfer import CHUNK_BYTES, Folder


class DepotServer(ThreadingHTTPServer):
    request_queue_size = 1024
    timeout = 1.0

    def __init__(self, host: str, port: int, root: Path, token_file: Path) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.folder, self.token_file, self.called_s = Folder(root), token_file, monotonic()
        super().__init__((host, port), _Handler)

    def server_bind(self) -> None:
        """HTTPServer's own looks up the host's name, which stalls where there is no DNS."""
        self.socket.bind(self.server_address)


class _Handler(BaseHTTPRequestHandler):
    server: DepotServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        token = self.server.token_file.read_bytes() if self.server.token_file.exists() else b""
        if not (token and hmac.compare_digest(self.headers.get("Authorization", "").encode(), token)):
            return self._answer(401, b"it belongs to another run")
        self.server.called_s = monotonic()
        try:
            return self._answer(200, self._serve(unquote(self.path)[1:]))
        except (OSError, ValueError, RunError) as error:
            return self._answer(400, str(error).encode())

    do_PUT = do_GET

    def _serve(self, name: str) -> bytes:
        folder = self.server.folder
        offset, stamp, size = (int(self.headers.get(key, 0)) for key in ("offset", "stamp", "Content-Length"))
        if self.command == "PUT":
            if not 0 <= size <= CHUNK_BYTES or len(data := self.rfile.read(size)) < size:
                raise ValueError(f"a chunk must arrive whole, and have up to {CHUNK_BYTES} bytes")
            folder.write(name, offset, data, stamp)
            return b""
        if name.endswith("/"):
            return json.dumps(Folder(folder.path(name)).listing()).encode()
        return folder.read(name, offset)

    def _answer(self, status: int, content: bytes) -> None:
        self.close_connection = status != 200
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


def main(root: str, token_file: str, port: str, idle_s: float | str = inf) -> None:
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))  # as a container's first process it has no default
    host = "::" if socket.has_dualstack_ipv6() else "0.0.0.0"
    server = DepotServer(host, int(port), Path(root), Path(token_file))
    while monotonic() - server.called_s < float(idle_s):
        server.handle_request()


if __name__ == "__main__":
    main(*sys.argv[1:])
