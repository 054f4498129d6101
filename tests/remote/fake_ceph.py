"""Stands in for Ceph's gateway, with the quirks that its users report. It checks no signature."""

import hashlib
import itertools
import threading
from urllib.parse import unquote

from remote.fake_google import Blob, list_blobs, read_blob
from remote.servers import BUCKET
from remote.stage import Request, Response, complaint

TENANT_BUCKET = f"lab:{BUCKET}"


class Ceph:
    def __init__(self) -> None:
        self.blobs: dict[str, Blob] = {}
        self.uploads: dict[str, tuple[dict[str, str], dict[int, bytes]]] = {}
        # How each kind of write treats a condition: it wants an ETag "quoted" or "unquoted", or it
        # "ignores" all conditions, or "fails" every If-Match.
        self.manners = {"PUT": "unquoted", "POST": "ignores", "DELETE": "ignores"}
        self._ids = itertools.count()
        self._lock = threading.Lock()

    def __call__(self, request: Request) -> Response:
        bucket, _, name = request.path[1:].partition("/")
        if bucket != TENANT_BUCKET:
            return complaint(404, "NoSuchBucket")
        with self._lock:
            if not name:
                is_listing = request.method == "GET"
                return list_blobs(self.blobs, request.query, 1000) if is_listing else complaint(501, "No")
            if "uploads" in request.query or "uploadId" in request.query:
                return self._upload(request, name)
            return self._object(request, name)

    def _holds(self, request: Request, name: str) -> bool:
        manner, blob = self.manners.get(request.method, "unquoted"), self.blobs.get(name)
        if manner == "ignores":
            return True
        if "if-match" not in request.headers:
            return blob is None or "if-none-match" not in request.headers
        tag = blob.metadata["etag"] if blob else ""
        return request.headers["if-match"] == {"quoted": tag, "unquoted": tag.strip('"')}.get(manner)

    def _store(self, name: str, content: bytes, headers: dict[str, str]) -> str:
        tag = f'"{hashlib.md5(content).hexdigest()}"'
        kept = {key: value for key, value in headers.items() if key.startswith("x-amz-meta-")}
        self.blobs[name] = Blob(content, 0, kept | {"etag": tag})
        return tag

    def _object(self, request: Request, name: str) -> Response:
        if name not in self.blobs and request.method == "GET":
            return complaint(404, "NoSuchKey")
        if not self._holds(request, name):
            return complaint(412, "PreconditionFailed")
        if request.method == "GET":
            return read_blob(self.blobs[name], request.headers.get("range"))
        if request.method == "DELETE":
            self.blobs.pop(name, None)
            return Response(204)
        if source := request.headers.get("x-amz-copy-source"):
            self.blobs[name] = self.blobs[unquote(source).removeprefix(f"/{TENANT_BUCKET}/")]
            return Response(200, b"<CopyObjectResult/>")
        return Response(200, headers={"etag": self._store(name, request.body, request.headers)})

    def _upload(self, request: Request, name: str) -> Response:
        if "uploads" in request.query:
            self.uploads[number := str(next(self._ids))] = (request.headers, {})
            root = "InitiateMultipartUploadResult"
            return Response(200, f"<{root}><UploadId>{number}</UploadId></{root}>".encode())
        if (number := request.query["uploadId"]) not in self.uploads:
            return complaint(404, "NoSuchUpload")
        if request.method == "PUT":
            self.uploads[number][1][int(request.query["partNumber"])] = request.body
            return Response(200, headers={"etag": '"part"'})
        if request.method == "POST" and not self._holds(request, name):
            return complaint(412, "PreconditionFailed")
        headers, parts = self.uploads.pop(number)
        if request.method == "DELETE":
            return Response(204)
        self._store(name, b"".join(part for _, part in sorted(parts.items())), headers)
        return Response(200, b"<CompleteMultipartUploadResult/>")
