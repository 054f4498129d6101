"""A web server in this process that a function answers for, and the proxies that are made of it."""

import http.client
import socket
import struct
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]  # with names in lower case
    body: bytes
    connection: int  # the client's port

    @property
    def path(self) -> str:
        return unquote(urlsplit(self.target).path)

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))


@dataclass
class Response:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    fault: str = ""  # "reset" or "stall" instead of the answer; "cut" or "freeze" halfway through it


def complaint(status: int, code: str, message: str = "", **headers: str) -> Response:
    body = f"<Error><Code>{code}</Code><Message>{message}</Message></Error>".encode()
    return Response(status, body, {name.replace("_", "-"): value for name, value in headers.items()})


def forward(port: int, request: Request) -> Response:
    """The answer of a server on loopback. The Host header stays, since it is signed."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        target = urlsplit(request.target)._replace(scheme="", netloc="").geturl()
        headers = {name: value for name, value in request.headers.items() if name != "expect"}
        connection.request(request.method, target, request.body or None, headers)
        answer = connection.getresponse()
        own = ("content-length", "transfer-encoding", "connection")
        kept = {name.lower(): value for name, value in answer.getheaders() if name.lower() not in own}
        return Response(answer.status, answer.read(), kept)
    finally:
        connection.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, self.path, headers, body, self.client_address[1])
        if self.server.is_routine(request):
            response = self.server.first_answer(request)
        else:
            self.server.requests.append(request)
            response = self.server.answer(request)
            self.server.sent_bytes.append(len(response.body))
        if response.fault not in ("reset", "stall"):
            self.send_response_only(response.status)
            for name, value in ({"content-length": len(response.body)} | response.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.body[: len(response.body) // 2] if response.fault else response.body)
        if response.fault in ("stall", "freeze"):
            self.connection.settimeout(60)
            self.connection.recv(1)  # until the client gives up
        if response.fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
        self.close_connection = bool(response.fault)

    do_GET = do_PUT = do_POST = do_DELETE = do_CONNECT = answer


class Stage(ThreadingHTTPServer):
    """Keeps every request. A test may replace `answer` at any time."""

    request_queue_size = 256

    def __init__(self, answer: Callable[[Request], Response]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = self.first_answer = answer
        self.is_routine: Callable[[Request], bool] = lambda _request: False
        self.requests: list[Request] = []
        self.sent_bytes: list[int] = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def forget(self) -> None:
        self.requests.clear()
        self.sent_bytes.clear()

    def overlook_checks(self, *arrays: str) -> None:
        """A handle reads its array's metadata again once a second, which a slow test must not count."""
        ends = tuple(f"{array}/zarr.json" for array in arrays)
        self.is_routine = lambda request: request.method == "GET" and request.path.endswith(ends)

    def close(self) -> None:
        """Refuses new connections, and resets the open ones at their next request."""
        self.answer = lambda _request: Response(0, fault="reset")
        self.shutdown()
        self.server_close()
