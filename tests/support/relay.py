"""Relays for tests: a real one in its own process, and one that misbehaves on request."""

import os
import socket
import socketserver
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import NamedTuple

from git_gage.core import wire
from tests.support.forked import Forked
from tests.support.people import GAGE


class Relay:
    """`git gage relay` on a free loopback port, which it keeps across restarts.

    Its store is `folder/store` unless `store` names another, and its log is `folder/relay.log`.
    With an `env`, even an empty one, Python starts afresh.
    """

    def __init__(self, folder, *extra_args, store=None, env=None):
        self.folder = Path(folder)
        self.store = store or self.folder / "store"
        self.log = self.folder / "relay.log"
        self.extra_args = [str(argument) for argument in extra_args]
        self.env = env
        self.process = None
        self.banner = ""
        # Bound but never listening: it keeps the port ours, and connections are refused while we are down.
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind(("127.0.0.1", 0))
        self.port = self._reservation.getsockname()[1]
        if sys.platform != "linux":  # Only Linux lets the relay bind beside it.
            self._reservation.close()
        self.address = f"{'https' if '--tls-cert' in self.extra_args else 'http'}://127.0.0.1:{self.port}"

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        command = ["relay", "--bind", f"127.0.0.1:{self.port}", "--store", str(self.store), *self.extra_args]
        if self.env is None:
            self.process = Forked(command, self.log)
        else:
            with self.log.open("ab") as log:
                streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": log}
                self.process = subprocess.Popen([*GAGE, *command], env=os.environ | self.env, **streams)
        self.banner = self.process.stdout.read1().decode()
        if not self.banner:
            self.stop()
            raise RuntimeError(f"the relay did not start: {self.log.read_text()}")
        return self

    def stop(self):
        """Ask it to stop, and return its exit code."""
        return self._end("terminate")

    def kill(self):
        return self._end("kill")

    def _end(self, how):
        process, self.process = self.process, None
        if process is None:
            return None
        with process:
            getattr(process, how)()
            try:
                return process.wait(30)
            finally:
                process.kill()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def __del__(self):
        self._reservation.close()


class Seen(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes


def answer(status=200, body=b"", *, length=None, **headers):
    """The bytes of an HTTP answer from a relay. A `length` beyond the body makes it a cut one."""
    fields = {wire.VERSION_HEADER: wire.VERSION, "connection": "close", "content-length": length or len(body)}
    fields |= {name.replace("_", "-"): value for name, value in headers.items()}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value is not None)
    return f"HTTP/1.1 {status} Answer\r\n{head}\r\n".encode() + body


def mail(*envelopes, end=wire.END):
    """The answer to a fetch that holds `envelopes`."""
    return answer(200, wire.frame(envelopes) + end)


class Served:
    """A handler on a free loopback port, while in a `with` block."""

    def __init__(self, handler):
        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler)
        self._server.daemon_threads = True
        self.address = f"http://127.0.0.1:{self._server.server_address[1]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class MisbehavingRelay(Served):
    """Answers each request with whatever `script(seen)` returns: bytes, or an iterable of bytes.

    A script may also be the bytes themselves. Every request is kept in `.seen`.
    """

    def __init__(self, script):
        self.seen = seen = []

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def respond(self):
                self.close_connection = True
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                seen.append(Seen(self.command, self.path, dict(self.headers), body))
                reply = script(seen[-1]) if callable(script) else script
                try:
                    for chunk in [reply] if isinstance(reply, bytes) else reply:
                        self.wfile.write(chunk)
                except ConnectionError:
                    pass

            do_GET = do_POST = do_PUT = do_CONNECT = respond

        super().__init__(Handler)
