"""Stands in for Google Cloud Storage's XML API and its token server, after their documentation."""

import base64
import hashlib
import hmac
import json
import re
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlsplit
from xml.sax.saxutils import escape

from environment import plain_environment
from remote.servers import BUCKET
from remote.stage import Request, Response, complaint

TOKEN, HMAC_KEY, HMAC_SECRET = "a-lasting-token", "GOOG1EXAMPLE", "the/hmac+secret"
PAGE = 3  # far fewer than Google's, so that every test turns pages


@dataclass
class Blob:
    content: bytes
    generation: int
    metadata: dict[str, str]


def _unpadded(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")


def _hmac_is_right(request: Request) -> bool:
    pattern = rf"GOOG4-HMAC-SHA256 Credential={HMAC_KEY}/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)"
    if not (found := re.fullmatch(pattern, request.headers["authorization"])):
        return False
    scope, names, signature = found.groups()
    required = {name for name in request.headers if name.startswith("x-goog-")} | {"host"}
    if not scope.endswith("/storage/goog4_request") or not required <= set(names.split(";")):
        return False
    query = "&".join(f"{quote(key, '')}={quote(value, '')}" for key, value in sorted(request.query.items()))
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";"))
    body = hashlib.sha256(request.body).hexdigest()
    canonical = "\n".join([request.method, urlsplit(request.target).path, query, headers, names, body])
    digest = hashlib.sha256(canonical.encode()).hexdigest()
    key = f"GOOG4{HMAC_SECRET}".encode()
    for part in [
        *scope.split("/"),
        f"GOOG4-HMAC-SHA256\n{request.headers['x-goog-date']}\n{scope}\n{digest}",
    ]:
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex() == signature


class Google:
    def __init__(self) -> None:
        self.blobs: dict[str, Blob] = {}
        self.tokens = {TOKEN}
        self.token_seconds = 3600
        self.private_key: Path | None = None  # of the one service account
        self.is_public = False
        self._generation = 1_700_000_000_000_000
        self._lock = threading.Lock()

    def __call__(self, request: Request) -> Response:
        with self._lock:
            if request.path == "/token":
                return self._grant(request)
            bucket, _, name = request.path[1:].partition("/")
            if refusal := self._refusal(request):
                return refusal
            if bucket != BUCKET:
                return complaint(404, "NoSuchBucket")
            if any(header.startswith("x-amz-") for header in request.headers) or request.method == "POST":
                return complaint(400, "InvalidArgument")
            return self._object(request, name) if name else list_blobs(self.blobs, request.query, PAGE)

    def _refusal(self, request: Request) -> Response | None:
        authorization = request.headers.get("authorization")
        if authorization is None:
            return None if self.is_public and request.method == "GET" else complaint(403, "AccessDenied")
        if authorization.startswith("Bearer "):
            return None if authorization[7:] in self.tokens else complaint(401, "AuthenticationRequired")
        return None if _hmac_is_right(request) else complaint(403, "SignatureDoesNotMatch")

    def _grant(self, request: Request) -> Response:
        form = dict(parse_qsl(request.body.decode()))
        user = {"client_id": "id", "client_secret": "se&cret", "refresh_token": "1//refresh+token"}
        if form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer":
            is_valid = self._assertion_is_right(form["assertion"], f"http://{request.headers['host']}/token")
        else:
            is_valid = form == user | {"grant_type": "refresh_token"}
        if not is_valid:
            return Response(400, b'{"error": "invalid_grant", "error_description": "Bad Request"}')
        self._generation += 1
        self.tokens.add(token := f"granted-{self._generation}")
        return Response(200, json.dumps({"access_token": token, "expires_in": self.token_seconds}).encode())

    def _assertion_is_right(self, assertion: str, audience: str) -> bool:
        content, _, signature = assertion.rpartition(".")
        header, claims = (json.loads(_unpadded(part)) for part in content.split("."))
        command = ["openssl", "dgst", "-sha256", "-sign", str(self.private_key)]
        expected = subprocess.check_output(command, input=content.encode(), env=plain_environment())
        return (
            _unpadded(signature) == expected
            and (header["alg"], claims["aud"], claims["iss"]) == ("RS256", audience, "model@example.org")
            and "/auth/devstorage." in claims["scope"]
            and claims["iat"] <= time.time() < claims["exp"] <= claims["iat"] + 3600
        )

    def _object(self, request: Request, name: str) -> Response:
        # If-Match and If-None-Match are not looked at: Google honours them only for reading.
        blob = self.blobs.get(name)
        if blob is None and request.method != "PUT":
            return complaint(404, "NoSuchKey")
        wanted = request.headers.get("x-goog-if-generation-match")
        if wanted is not None and int(wanted) != (blob.generation if blob else 0):
            return complaint(412, "PreconditionFailed")
        if request.method == "GET":
            return read_blob(blob, request.headers.get("range"))
        if request.method == "DELETE":
            del self.blobs[name]
            return Response(204)
        self._generation += 1
        if source := request.headers.get("x-goog-copy-source"):
            original = self.blobs[unquote(source).removeprefix(f"/{BUCKET}/")]
            self.blobs[name] = Blob(original.content, self._generation, original.metadata)
            return Response(200, b"<CopyObjectResult/>")
        kept = ("x-goog-meta-", "content-encoding")
        metadata = {key: value for key, value in request.headers.items() if key.startswith(kept)}
        self.blobs[name] = Blob(request.body, self._generation, metadata)
        return Response(200, headers={"x-goog-generation": str(self._generation)})


def read_blob(blob: Blob, wanted: str | None) -> Response:
    headers = blob.metadata | {"x-goog-generation": str(blob.generation)}
    if wanted is None:
        return Response(200, blob.content, headers)
    size = len(blob.content)
    first, last = wanted.removeprefix("bytes=").split("-")
    begin, end = (int(first), min(int(last) + 1, size)) if first else (max(0, size - int(last)), size)
    if begin >= end:
        return complaint(416, "InvalidRange")
    return Response(
        206, blob.content[begin:end], headers | {"content-range": f"bytes {begin}-{end - 1}/{size}"}
    )


def list_blobs(blobs: dict[str, Blob], query: dict[str, str], most: int) -> Response:
    prefix = query.get("prefix", "")
    items = {}
    for name in (name for name in blobs if name.startswith(prefix)):
        head, slash, _ = name[len(prefix) :].partition("/")
        if slash and query.get("delimiter") == "/":
            items[f"{prefix}{head}/"] = (
                f"<CommonPrefixes><Prefix>{escape(prefix + head)}/</Prefix></CommonPrefixes>"
            )
        else:
            size = len(blobs[name].content)
            facts = f"<Size>{size}</Size><ETag>{hashlib.md5(blobs[name].content).hexdigest()}</ETag>"
            items[name] = f"<Contents><Key>{escape(name)}</Key>{facts}</Contents>"
    after = base64.b64decode(query.get("continuation-token", "")).decode()
    names = sorted(name for name in items if name > after)
    page = names[: min(most, int(query.get("max-keys", most)))]
    text = "".join(items[name] for name in page)
    if len(page) < len(names):
        token = base64.b64encode(page[-1].encode()).decode()
        text += f"<IsTruncated>true</IsTruncated><NextContinuationToken>{token}</NextContinuationToken>"
    return Response(200, f"<ListBucketResult>{text}</ListBucketResult>".encode())
