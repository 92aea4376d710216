"""An HTTP server that speaks enough of the protocol for a worker, and misbehaves on request."""

import contextlib
import itertools
import json
import socket
import threading
import time
from dataclasses import dataclass
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

HANG_UP = "hang up"
FREEZE = "freeze"
PATIENCE = 30
TRACEPARENT = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"


def until(condition):
    """Waits for a condition, and gives its value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.005)
    return value


def task_json(id="t", state="succeeded", **fields):
    return {"id": id, "tenant": "default", "state": state, "runAt": "2040-01-01T00:00:00Z"} | fields


@dataclass
class Call:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes
    client_port: int

    @property
    def records(self):
        return [json.loads(line, parse_float=Decimal) for line in self.body.splitlines()]

    @property
    def json(self):
        return self.records[0]

    @property
    def is_poll(self):
        return self.path.endswith("/poll")

    @property
    def is_report(self):
        return self.path == "/v1/results"


class MockService:
    """`intercept(call)` may give `(status, body[, headers])`, raw bytes, HANG_UP or FREEZE."""

    def __init__(self, tls=None):
        self.intercept = lambda call: None
        self.calls = []
        self.records = []
        self.reports = []
        self.lease = "20s"
        self.elastic = False
        self.retire = False
        self.stale = set()
        self._cancelled = set()
        self._offered = []
        self._given = set()
        self._latest_poll = {}
        self._numbers = itertools.count(1)
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._sockets = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def close(self):
        with self._changing():
            self._closed.set()
        self._server.shutdown()
        self._server.server_close()
        self.drop_connections()

    def drop_connections(self):
        for each in self._sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def offer(self, type, payload=None, **fields):
        """Gives a task to the next poll with a free slot. Returns its token."""
        number = next(self._numbers)
        task = {
            "token": f"token-{number}",
            "id": f"task-{number}",
            "tenant": "default",
            "type": type,
            "payload": payload,
            "attempt": 1,
            "runAt": "2040-01-01T00:00:00.000Z",
            "deadline": "2040-01-01T01:00:00.000Z",
            **fields,
        }
        with self._changing():
            self._offered.append(task)
        return task["token"]

    def cancel(self, token):
        with self._changing():
            self._cancelled.add(token)

    def tell_to_retire(self):
        with self._changing():
            self.retire = True

    @property
    def polls(self):
        return [call.json for call in self.calls if call.is_poll]

    def ends(self, token):
        return [r for r in self.reports if r["token"] == token and r["outcome"] != "running"]

    def result(self, token):
        """Waits for an attempt's end, and gives what was reported."""
        return until(lambda: self.ends(token))[0]

    def run(self, type, payload=None, **fields):
        return self.result(self.offer(type, payload, **fields))

    def more_polls(self, count):
        """Waits for so many further polls, and gives them."""
        before = len(self.polls)
        return until(lambda: len(self.polls) >= before + count and self.polls[before:])

    def answer(self, call):
        self.calls.append(call)
        reply = self.intercept(call)
        if reply == FREEZE:
            self._closed.wait()
            return HANG_UP
        if reply is not None:
            return reply
        if call.is_poll:
            return 200, self._poll(call.json)
        if call.is_report:
            return 200, self._report(call.json["results"])
        if (call.method, call.path) == ("POST", "/v1/tasks"):
            self.records += call.records
            return 202, {"ids": [record["id"] for record in call.records]}
        return 404, {"detail": "no such thing"}

    @contextlib.contextmanager
    def _changing(self):
        with self._changed:
            yield
            self._changed.notify_all()

    def _poll(self, poll):
        def room():
            free = poll["slots"] + poll.get("ahead", 0) - len(self._given)
            return 0 if overtaken() else max(0, min(free, len(self._offered)))

        def overtaken():
            return self._latest_poll[poll["worker"]] > poll["sequence"] or self._closed.is_set()

        with self._changed:
            latest = self._latest_poll.get(poll["worker"], 0)
            self._latest_poll[poll["worker"]] = max(latest, poll["sequence"])
            self._changed.notify_all()
            # A short hold keeps the tests quick, and the protocol allows an early answer.
            self._changed.wait_for(lambda: room() or overtaken(), 0.03)
            count = room()
            tasks, self._offered = self._offered[:count], self._offered[count:]
            self._given.update(task["token"] for task in tasks)
            return {
                "tasks": tasks,
                "cancel": sorted(self._cancelled & self._given),
                "retire": self.retire,
                "lease": self.lease,
                "elastic": self.elastic,
                "addedLater": True,
            }

    def _report(self, results):
        with self._changing():
            self.reports += results
            self._given -= {each["token"] for each in results if each["outcome"] != "running"}
        tokens = [each["token"] for each in results]
        status = {token: "stale" if token in self.stale else "accepted" for token in tokens}
        return {"results": [{"token": token, "status": status[token]} for token in tokens]}


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in these tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.server.mock._sockets.append(self.connection)

    def serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        call = Call(self.command, url.path, query, dict(self.headers), body, self.client_address[1])
        reply = self.server.mock.answer(call)
        if reply == HANG_UP or isinstance(reply, bytes):
            self.wfile.write(b"" if reply == HANG_UP else reply)
            self.close_connection = True
            return
        status, content, *headers = reply
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **dict(*headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = serve  # noqa: N815

    def log_message(self, *_):
        """Keeps the tests' output clean."""
